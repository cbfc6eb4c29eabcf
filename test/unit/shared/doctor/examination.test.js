import { expect, test } from 'vitest';
import { stepResultsOf } from '../../../../shared/doctor/examination';

test('an examination stops at the first broken step', () => {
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
