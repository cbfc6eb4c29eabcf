import { expect, test } from 'vitest';
import { describeReach } from '../../../../shared/servers/reach';

test.for([
  [{ command: 'node', args: ['a b.js'] }, 'command', "node 'a b.js'"],
  [{ url: 'https://a.example', args: [] }, 'url', 'https://a.example'],
  [{ command: 'node', url: 'https://a.example' }, 'command', 'node'],
  [{ args: [] }, 'command', ''],
])('%j is a %s', ([written, kind, text]) => {
  expect(describeReach(written)).toEqual({ kind, text });
});
