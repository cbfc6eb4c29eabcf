import { expect, test } from 'vitest';
import { readsAsError, signOfCut } from '../../../../shared/session/result-text';

test('errors are told from text about errors', () => {
  const errors = [
    'Error: no',
    'TypeError: no',
    '❌ Failed to fetch',
    'Error fetching the page: 404',
    'API Error: 500',
    '{"error": "no"}',
    '[ERROR] no',
    'Traceback (most recent call last):',
  ];
  const others = [
    'Error handling in Go',
    'Errors: 0',
    'No error: all is well',
    '{"error": null}',
    '{"error": ""}',
    'Failed tests: 0',
    `Error: ${'log '.repeat(2000)}`,
  ];
  expect([...errors, ...others].filter(readsAsError)).toEqual(errors);
});

test('a cut is told from an ending', () => {
  const prose = 'lorem ipsum '.repeat(500);
  const json = JSON.stringify({ prose: `${prose}}` });
  const cut = [prose.slice(0, 2000), prose.slice(0, 4096), json.slice(0, 777)];
  const whole = [
    prose.slice(0, 2001),
    `${prose.slice(0, 1999)}.`,
    `${prose.slice(0, 1997)}...`,
    json,
    `${json}\nFound 1`,
  ];
  expect([...cut, ...whole].filter(signOfCut)).toEqual(cut);
});
