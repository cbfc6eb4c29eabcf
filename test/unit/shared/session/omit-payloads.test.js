import { expect, test } from 'vitest';
import { PayloadFilter } from '../../../../shared/session/omit-payloads';
import { happened } from '../../../support/recording.js';

test('without payloads, the start of a first call that pauses is left out, and a prompt at start-up kept', () => {
  const kept = (from, start) =>
    new PayloadFilter(false).apply(
      JSON.stringify(happened(0, { type: 'unfinished-line', from, bytes: 99, start })),
      Buffer.byteLength,
    );
  expect(kept('client', '{"method":"tools/call","params":{"arguments":{"patient":"Ada",')).not.toContain(
    'Ada',
  );
  expect(kept('stderr', 'Ok to proceed?')).toContain('Ok to proceed?');
});
