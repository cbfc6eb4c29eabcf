import { mount, unmount } from 'svelte';
import type { InstanceView } from '../../../shared/api';
import VariablesDialog from './VariablesDialog.svelte';

/** The dialog stands outside what opened it, because a restart moves rows and removes badges. */
export function openVariables({ key, name }: InstanceView): void {
  const dialog = mount(VariablesDialog, {
    target: document.body,
    props: { key, name, onclose: () => void unmount(dialog) },
  });
}
