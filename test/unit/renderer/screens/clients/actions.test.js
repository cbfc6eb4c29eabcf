import { expect, test, vi } from 'vitest';
import '../../page.svelte.js';
import { entriesToChange, withTrust } from '../../../../../renderer/screens/clients/actions';
import { dialogs } from '../../../../../renderer/state/dialogs.svelte';

test('an untrusted entry runs only from the dialog', () => {
  const run = vi.fn();
  withTrust({ needsTrust: true }, run);
  expect(run).not.toHaveBeenCalled();
  expect(dialogs.open).toMatchObject({ kind: 'trust', run });
  withTrust({ needsTrust: false }, run);
  expect(run).toHaveBeenCalledOnce();
});

test('"attach all" is offered only while a command is left to attach', () => {
  const plain = { command: 'node', scope: 'user', attached: false };
  const attached = { ...plain, attached: true };
  expect(entriesToChange('attach', [plain, attached])).toEqual([plain]);
  expect(entriesToChange('attach', [attached, { url: 'https://example.com', scope: 'user' }])).toEqual([]);
  expect(entriesToChange('detach', [plain, attached])).toEqual([attached]);
});
