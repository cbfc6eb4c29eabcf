<script lang="ts">
  import { attempt } from '../app/deck.svelte';
  import Row from './Row.svelte';

  interface Props {
    label: string;
    note?: string;
    checked: boolean;
    disabled?: boolean;
    save: (isOn: boolean) => Promise<void>;
  }

  const { label, note, checked, disabled = false, save }: Props = $props();

  function onchange({ currentTarget: box }: { currentTarget: HTMLInputElement }) {
    const saving = save(box.checked);
    saving.catch(() => (box.checked = checked));
    return attempt(saving);
  }
</script>

<label>
  <Row {label} {note}><input type="checkbox" aria-label={label} {checked} {disabled} {onchange} /></Row>
</label>

<style>
  label {
    display: block;
  }

  label:not(:last-child) {
    border-bottom: 1px solid var(--faint-line);
  }

  input {
    width: 15px;
    height: 15px;
  }
</style>
