import { expect, test } from 'vitest';
import { sessionFindings } from '../../../../../shared/doctor/session';
import { emptySessionState } from '../../../../../shared/session/state';
import { foldRecord } from '../../../../../shared/session/fold';

const URL = 'https://mcp.example.test/mcp';

test.for([
  ['ENOTFOUND', 'host-not-found', 'Host not found: mcp.example.test'],
  ['EAI_AGAIN', 'host-not-found', 'Host not found'],
  ['UND_ERR_CONNECT_TIMEOUT', 'host-unreachable', 'Cannot reach'],
  ['CERT_HAS_EXPIRED', 'certificate-rejected', 'has expired'],
  ['ERR_TLS_CERT_ALTNAME_INVALID', 'certificate-rejected', 'is not for mcp.example.test'],
  ['UNABLE_TO_VERIFY_LEAF_SIGNATURE', 'certificate-rejected', 'is not trusted'],
])('%s is diagnosed as %s, and as nothing else', ([code, rule, title]) => {
  const state = emptySessionState();
  const exchange = {
    method: 'POST',
    url: URL,
    purpose: 'initialize',
    sent: {},
    received: {},
    error: { code, message: code },
  };
  for (const event of [
    { type: 'connect', url: URL, headerNames: [] },
    { type: 'http-failed', reason: code, exchange },
    { type: 'disconnect', reason: code },
  ])
    foldRecord(state, { time: 1, from: 'deck', event: { run: 1, ...event } }, { offset: 0, length: 1 });
  expect(sessionFindings({ state, now: 1, live: true })).toMatchObject([
    { rule, severity: 'error', title: expect.stringContaining(title) },
  ]);
});
