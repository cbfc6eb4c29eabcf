import { describe, expect, test } from 'vitest';
import { readSnapshot } from '../../../../shared/compare/snapshot';

const read = (value) => readSnapshot(JSON.stringify(value), 'tools.json');

const tool = (name, description, ...parameters) => ({
  name,
  description,
  inputSchema: {
    type: 'object',
    properties: Object.fromEntries(parameters.map((one) => [one, { type: 'string' }])),
  },
});

describe('snapshots', () => {
  const tools = [tool('a', 'A')];
  test.each([[tools], [{ tools }], [{ jsonrpc: '2.0', id: 1, result: { tools } }]])(
    '%# has its tools read',
    (snapshot) => {
      expect(read(snapshot).lists).toMatchObject({
        tools: { items: tools, coverage: 'complete' },
        prompts: { coverage: 'unseen' },
      });
    },
  );

  test('a byte order mark and Windows line ends are read', () => {
    expect(readSnapshot('\uFEFF{\r\n"tools": []\r\n}\r\n', 'f').lists.tools.coverage).toBe('complete');
  });

  test.each([
    ['{"tools": [', 'tools.json is not JSON'],
    ['{"tools": {}}', '"tools" is not an array'],
    ['null', 'has no "tools" array'],
    ['{"error": {"code": -32601}}', 'has no "tools" array'],
  ])('%s is refused', (text, message) => {
    expect(() => readSnapshot(text, 'tools.json')).toThrow(message);
  });
});
