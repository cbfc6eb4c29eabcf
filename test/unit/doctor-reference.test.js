import { format, resolveConfig } from 'prettier';
import { expect, test } from 'vitest';
import { stepResultsOf } from '../../shared/doctor/examination';
import { rootCauses } from '../../shared/doctor/finding';
import { RULE_GROUPS, ruleReference } from '../../shared/health/rule-reference';
import { annotationOf } from '../../shared/doctor/report';

test('docs/rules.md is what the rules say of themselves', async () => {
  const options = { ...(await resolveConfig('docs/rules.md')), parser: 'markdown' };
  await expect(await format(ruleReference(), options)).toMatchFileSnapshot('../../docs/rules.md');
});

test('two rules share an id only where an experiment confirms what a recording shows', () => {
  const ids = Object.values(RULE_GROUPS).flatMap((rules) => rules.map(({ id }) => id));
  expect(ids.filter((id, at) => ids.indexOf(id) !== at).sort()).toEqual([
    'buffered-output',
    'id-zero-ignored',
    'length-headers',
  ]);
});

test('a cause hides its symptom and takes on its severity', () => {
  const findings = [
    { rule: 'other', severity: 'warning' },
    { rule: 'crashed', severity: 'error' },
    { rule: 'cause', severity: 'hint', explains: ['crashed'] },
  ];
  expect(rootCauses(findings).map(({ rule, severity }) => `${rule} ${severity}`)).toEqual([
    'cause error',
    'other warning',
  ]);
});

test('the ladder stops at the first broken step', () => {
  const done = { config: {}, command: {}, process: {}, stdout: {}, handshake: {} };
  const faults = [
    { step: 'handshake', severity: 'error' },
    { step: 'stdout', severity: 'error' },
    { step: 'config', severity: 'warning' },
    { step: 'command', severity: 'hint' },
  ];
  expect(stepResultsOf(done, faults).map(({ outcome }) => outcome)).toEqual([
    ...['warning', 'passed', 'passed', 'broken'],
    ...Array(4).fill('not reached'),
  ]);
});

test("a server's text cannot leave its annotation", () => {
  const location = { file: 'a,b.js', line: 3 };
  const finding = {
    severity: 'hint',
    server: 's',
    title: 'a::b',
    cause: '100%\r\n::error::x',
    fix: 'f',
    location,
  };
  expect(annotationOf(finding)).toBe(
    '::notice file=a%2Cb.js,line=3,title=s%3A a%3A%3Ab::100%25%0D%0A::error::x%0AFix: f',
  );
});
