import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isContainer, membersOf, nodeAt, pathTo, textOfNode } from '../../../../shared/common/json-outline';

function valueOf(json, node) {
  if (json[node.start] === '"') return textOfNode(json, node);
  if (!isContainer(json, node)) return JSON.parse(textOfNode(json, node));
  const entries = membersOf(json, node).map((member) => [member.key, valueOf(json, member)]);
  return json[node.start] === '[' ? entries.map(([, value]) => value) : Object.fromEntries(entries);
}

function expectNested(json, parent) {
  let from = parent.start + 1;
  for (const member of membersOf(json, parent)) {
    expect(member.start).toBeGreaterThanOrEqual(from);
    expect(typeof textOfNode(json, member)).toBe('string');
    expect((from = member.end)).toBeLessThanOrEqual(parent.end);
    expectNested(json, member);
  }
}

const texts = fc
  .tuple(fc.jsonValue(), fc.nat(2))
  .map(([value, indent]) => JSON.stringify(value, null, indent));

test('an outline has what JSON.parse finds', () => {
  fc.assert(fc.property(texts, (json) => void expect(valueOf(json, nodeAt(json))).toEqual(JSON.parse(json))));
});

test('text that is cut anywhere still has an outline', () => {
  fc.assert(
    fc.property(texts, fc.nat(), (whole, cut) => {
      const json = whole.slice(0, cut % (whole.length + 1));
      expectNested(json, nodeAt(json));
    }),
  );
});

test('large integers, repeated keys and any depth are kept', () => {
  const deep = '['.repeat(100_000) + ']'.repeat(100_000);
  const json = `{"id":12345678901234567891,"id":1.10,"deep":${deep}}`;
  expect(membersOf(json, nodeAt(json)).map((member) => [member.key, textOfNode(json, member)])).toEqual([
    ['id', '12345678901234567891'],
    ['id', '1.10'],
    ['deep', deep],
  ]);
});

test('a path quotes the keys that need it', () => {
  expect(['result', 'content', 0, 'a "b"'].reduce(pathTo, '')).toBe('result.content[0]["a \\"b\\""]');
});
