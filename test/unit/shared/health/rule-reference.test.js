import { format, resolveConfig } from 'prettier';
import { expect, test } from 'vitest';
import { RULE_GROUPS, ruleReference } from '../../../../shared/health/rule-reference';

test('docs/rules.md is what the rules say of themselves', async () => {
  const options = { ...(await resolveConfig('docs/rules.md')), parser: 'markdown' };
  await expect(await format(ruleReference(), options)).toMatchFileSnapshot('../../../../docs/rules.md');
});

test('two rules share an id only where an experiment confirms what a recording shows', () => {
  const ids = Object.values(RULE_GROUPS).flatMap((rules) => rules.map(({ id }) => id));
  expect(ids.filter((id, at) => ids.indexOf(id) !== at).sort()).toEqual([
    'buffered-output',
    'id-zero-ignored',
    'length-headers',
  ]);
});
