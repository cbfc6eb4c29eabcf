import { format, resolveConfig } from 'prettier';
import { expect, test } from 'vitest';
import { RULE_GROUPS } from '../../../../shared/health/rule-reference';

function ruleReference() {
  const sections = Object.entries(RULE_GROUPS).map(([heading, rules]) => {
    const rows = rules.map(
      ({ id, severities, when }) =>
        `| \`${id}\` | ${severities.join(', ')} | ${when.replaceAll('|', '\\|')} |`,
    );
    return [`## ${heading}`, '', '| Rule | Severity | When |', '| --- | --- | --- |', ...rows].join('\n');
  });
  const lead =
    'Every rule of the [doctor](doctor.md). Where several severities are given, the client or the evidence decides.\nA rule under "Found by experiment" that is also listed elsewhere is confirmed there on further copies.\n\n<!-- Generated from shared/doctor by: npm test -- unit rule-reference --update -->';
  return `${['# Rules', lead, ...sections].join('\n\n')}\n`;
}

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
