import { expect, test } from 'vitest';
import { samplingWishes } from '../../../../shared/workbench/sampling';

test('a sampling request is described whatever its fields hold', () => {
  const modelPreferences = { hints: [{ name: 'small' }, 3], costPriority: 0 };
  expect(samplingWishes({ modelPreferences, maxTokens: 2000, temperature: 0, toolChoice: null })).toEqual([
    { label: 'Models preferred', text: 'small' },
    { label: 'Priorities', text: 'cost 0' },
    { label: 'Most tokens', text: '2,000' },
    { label: 'Temperature', text: '0' },
  ]);
});
