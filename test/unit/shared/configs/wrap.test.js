import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { readEntry } from '../../../../shared/configs/entry-shapes';
import { valueAt } from '../../../../shared/common/json';
import { formatOf } from '../../../../shared/configs/formats';
import { unwrapEntry, wrapEntry } from '../../../../shared/configs/wrap';
import { FILES } from '../../../support/config-texts.js';

const prefixOf = (name) => ['/home/é "x"/mcpdeck-launcher', `--name=${name}`, '--'];

describe.for(Object.keys(FILES))('%s', (file) => {
  const format = formatOf(file);
  const wordsAt = (text, path) => {
    const { command, args } = readEntry(valueAt(format.parse(text), path));
    return [command, ...args];
  };

  test('attach then detach gives the same bytes, in either order', () => {
    fc.assert(
      fc.property(FILES[file], fc.boolean(), fc.boolean(), ([written, paths], crlf, sameOrder) => {
        const original = crlf ? written.replaceAll('\n', '\r\n') : written;
        let text = original;
        const undos = paths.map((path) => {
          const edit = wrapEntry(format, text, path, prefixOf(path[1]));
          text = edit.text;
          return [path, edit.undo];
        });
        for (const path of paths)
          expect(wordsAt(text, path)).toEqual([...prefixOf(path[1]), ...wordsAt(original, path)]);
        if (crlf && original.includes('\n')) expect(text).not.toMatch(/(?<!\r)\n/);

        let forgetful = text;
        for (const [path, undo] of sameOrder ? undos : undos.toReversed()) {
          text = unwrapEntry(format, text, path, undo).text;
          forgetful = unwrapEntry(format, forgetful, path).text;
        }
        expect(text).toBe(original);
        for (const path of paths) expect(wordsAt(forgetful, path)).toEqual(wordsAt(original, path));
      }),
      { numRuns: 250 },
    );
  });
});

test('an entry is detached after its client has rewritten the file in its own style', () => {
  const entry = {
    servers: { a: { command: 'mcpdeck-launcher', args: ['--name=a', '--', 'node'], later: 1 } },
  };
  const undo = { command: 'node', literal: '"node"', addedField: ', "args": []' };
  for (const [file, text] of [
    ['x.json', JSON.stringify(entry, null, 2)],
    ['x.yaml', stringify(entry)],
    ['x.yaml', stringify(entry, { indentSeq: false })],
  ]) {
    const format = formatOf(file);
    expect(format.parse(unwrapEntry(format, text, ['servers', 'a'], undo).text)).toEqual({
      servers: { a: { command: 'node', args: [], later: 1 } },
    });
  }
});

test('an edit that would reach a second entry through a YAML alias is refused', () => {
  for (const text of [
    's:\n  a: &x {cmd: n, args: [1]}\n  b: *x\n',
    's:\n  a: {cmd: n, args: &x [1]}\n  b: {cmd: m, args: *x}\n',
  ]) {
    expect(() => wrapEntry(formatOf('x.yaml'), text, ['s', 'a'], prefixOf('a'))).toThrow(
      /cannot edit safely/,
    );
  }
});

test('of two equal keys, the one that clients use is edited', () => {
  const { text } = wrapEntry(
    formatOf('x.json'),
    '{"a": {"command": "old"}, "a": {"command": "new"}}',
    ['a'],
    ['L', '--'],
  );
  expect(text).toBe('{"a": {"command": "old"}, "a": {"command": "L", "args": ["--", "new"]}}');
});
