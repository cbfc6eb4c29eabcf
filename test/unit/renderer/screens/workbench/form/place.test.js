import { expect, test } from 'vitest';
import { within } from '../../../../../../renderer/screens/workbench/form/place';

test('a field gets only the violations at it or inside it', () => {
  const violations = ['', '/list', '/list/0/name', '/list/10', '/lists'].map((pointer) => ({ pointer }));
  const list = within({ steps: [], violations }, 'list');
  expect(list.violations.map(({ pointer }) => pointer)).toEqual(['/list', '/list/0/name', '/list/10']);
  expect(within(list, 0)).toEqual({ steps: ['list', 0], violations: [{ pointer: '/list/0/name' }] });
});
