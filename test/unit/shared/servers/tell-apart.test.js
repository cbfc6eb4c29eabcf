import { expect, test } from 'vitest';
import { tellApart } from '../../../../shared/servers/tell-apart';

test('only namesakes are told apart, by as little of their origin as it takes', () => {
  const ids = [
    'db </a/shop>',
    'db </a/shop>',
    'db </a/blog>',
    'db',
    'web </a/x/mcp>',
    'web <C:\\y\\mcp>',
    'one </a>',
  ];
  expect(Object.fromEntries(tellApart(ids))).toEqual({
    'db </a/shop>': 'shop',
    'db </a/blog>': 'blog',
    'web </a/x/mcp>': 'x/mcp',
    'web <C:\\y\\mcp>': 'y/mcp',
  });
});
