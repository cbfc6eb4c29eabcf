<script lang="ts">
  import { tryParseExact } from '../../../shared/common/exact-json';
  import { asObject, asString } from '../../../shared/common/json';
  import { askOf } from '../../../shared/workbench/asks';
  import { editAndResend } from './resend';

  /** `message` is any recorded text. Only a request that the workbench can send gets the button. */
  const { session, message = '' }: { session: string; message?: string } = $props();
  const ask = $derived.by(() => {
    const { method, params } = asObject(tryParseExact(message));
    return askOf(asString(method) ?? '', asObject(params));
  });
</script>

{#if ask}
  <button class="small" onclick={() => editAndResend({ instance: session }, ask)}>Edit and resend</button>
{/if}
