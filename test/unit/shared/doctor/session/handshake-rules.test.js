import * as v1 from '@modelcontextprotocol/sdk/types.js';
import { expect, test } from 'vitest';
import { LEGACY_VERSIONS } from '../../../../../shared/doctor/session/handshake-rules';

test("the known versions are the SDK's", () => {
  expect(LEGACY_VERSIONS).toEqual(v1.SUPPORTED_PROTOCOL_VERSIONS);
});
