import { attempt } from '../state/deck.svelte';

/** Saves what a checkbox was just set to, and sets it back if that fails. */
export function saveCheckbox(
  box: HTMLInputElement,
  save: (isOn: boolean) => Promise<unknown>,
): Promise<void> {
  const isOn = box.checked;
  const saving = save(isOn);
  saving.catch(() => (box.checked = !isOn));
  return attempt(saving);
}
