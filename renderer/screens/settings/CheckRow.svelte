<script lang="ts">
  import { saveCheckbox } from '../../common/save-checkbox';
  import Row from './Row.svelte';

  interface Props {
    label: string;
    note?: string;
    checked: boolean;
    disabled?: boolean;
    save: (isOn: boolean) => Promise<void>;
  }

  const { label, note, checked, disabled = false, save }: Props = $props();
</script>

<label>
  <Row {label} {note}>
    <input
      type="checkbox"
      aria-label={label}
      {checked}
      {disabled}
      onchange={({ currentTarget }) => saveCheckbox(currentTarget, save)}
    />
  </Row>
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
