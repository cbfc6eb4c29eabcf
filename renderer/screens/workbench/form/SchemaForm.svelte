<script lang="ts">
  import { asObject, limitDepth, MAX_JSON_DEPTH, type JsonObject } from '../../../../shared/common/json';
  import type { Violation } from '../../../../shared/workbench/api';
  import { fillDefaults, maskedPlaces, readForm, writeForm } from '../../../../shared/workbench/form';
  import { rootField } from '../../../../shared/workbench/form-fields';
  import FieldEditor from './FieldEditor.svelte';
  import type { Suggest } from './place';

  interface Props {
    schema: JsonObject;
    json: string;
    violations?: Violation[];
    suggest?: Suggest;
  }

  let { schema, json = $bindable(), violations = [], suggest }: Props = $props();
  const root = $derived(asObject(limitDepth(schema)));
  const field = $derived(rootField(root));
  const value = $derived(readForm(json));
  const filled = $derived(fillDefaults(root, json));
</script>

<div>
  {#if value}
    <FieldEditor
      {field}
      {value}
      place={{ root, steps: [], violations: [...maskedPlaces(value), ...violations], suggest }}
      onchange={(next) => (json = writeForm(next ?? {}))}
    />
    {#if filled !== json}
      <button class="small" type="button" onclick={() => (json = filled)}>Fill in defaults</button>
    {/if}
  {:else}
    <p class="warning">The form can show only a JSON object, of up to {MAX_JSON_DEPTH} levels.</p>
  {/if}
</div>

<style>
  button {
    margin-top: 10px;
  }
</style>
