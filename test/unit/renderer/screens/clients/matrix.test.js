import { expect, test } from 'vitest';
import { matrixOf } from '../../../../../renderer/screens/clients/matrix';

const server = (fields) => ({
  name: 'db',
  command: 'node',
  args: [],
  envNames: ['A', 'B'],
  fingerprint: '1',
  ...fields,
});

test('entries are grouped and sorted by name', () => {
  const rows = matrixOf([server({ name: 'web' }), server(), server({ name: 'web' })]);
  expect(rows.map(({ name, servers }) => [name, servers.length])).toEqual([
    ['db', 1],
    ['web', 2],
  ]);
});

test.each([
  [{ envNames: ['B', 'A'] }, []],
  [{ command: 'bun', cwd: '/', fingerprint: '2' }, ['command', 'working directory']],
  [{ fingerprint: '2' }, ["a variable's value or a masked argument"]],
])('an entry with %j differs in %j', (fields, differences) => {
  expect(matrixOf([server(), server(fields)])[0].differences).toEqual(differences);
});
