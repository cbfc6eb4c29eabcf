import { expect, test } from 'vitest';
import { rootCauses } from '../../../../shared/doctor/finding';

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
