import { expect, test } from 'vitest';
import {
  termsOf,
  usablePart,
  withoutRegexes,
  withTerm,
} from '../../../../../renderer/screens/traffic/filtering';

test('a wrong term is reported, and the others still apply', () => {
  expect(usablePart('tool:a /(/ status:error')).toEqual({
    filter: 'tool:a status:error',
    problem: expect.any(String),
  });
  expect(usablePart('tool:a')).toEqual({ filter: 'tool:a' });
});

test('regular expressions can be left out', () => {
  expect(withoutRegexes('/a+/ tool:a -/b/')).toBe('tool:a');
});

test('a term replaces itself or its opposite', () => {
  expect(withTerm('tool:a text', '-tool:a')).toBe('text -tool:a');
  expect(withTerm('tool:a', 'tool:a')).toBe('tool:a');
});

test("a row's terms are usable, and name its server only in a merged timeline", () => {
  const row = { tool: 'add', method: 'tools/call', status: 'tool error', server: 'my db', client: 'Cursor' };
  expect(termsOf(row, false)).toEqual(['tool:add', 'method:tools/call', 'status:tool-error']);
  const merged = termsOf(row, true).join(' ');
  expect(merged).toContain('server:"my db"');
  expect(usablePart(merged)).toEqual({ filter: merged });
});
