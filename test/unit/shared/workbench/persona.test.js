import { expect, test } from 'vitest';
import { identifyClient } from '../../../../shared/clients/identity';
import { PRESETS } from '../../../../shared/workbench/persona';

test('a client that the workbench imitates is recognised by the name that it then gives', () => {
  const presets = Object.entries(PRESETS).map(([id, { name }]) => [id, identifyClient({ name }).id]);
  expect(presets).toContainEqual(['cursor', 'cursor']);
  expect(presets.filter(([id, recognised]) => id !== recognised)).toEqual([]);
});
