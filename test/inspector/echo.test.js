import { delimiter, dirname } from 'node:path';
import { expect } from 'vitest';
import { installTool, newerNode } from '../../build/newer-node.js';
import { ECHO, ECHO_TOOLS, reportOf, startEcho } from '../support/echo.js';
import { test } from '../support/test.js';

const node = newerNode();
if (!node) throw new Error('Inspector needs Node 22 or later, or micromamba to fetch it');
const inspector = installTool(node, '@modelcontextprotocol/inspector@2.19', 'mcp-inspector');

test.for([
  ['over HTTP', async (box) => [(await startEcho(box)).url]],
  ['on stdio', () => ECHO],
])(
  "Inspector's CLI lists and calls the echo server three times in a row %s",
  async ([what, targetOf], { box }) => {
    const target = await targetOf(box);
    async function inspect(...args) {
      const env = { PATH: dirname(node) + delimiter + box.env.PATH };
      const { code, stdout, stderr } = await box.spawn([node, inspector, '--cli', ...target, ...args], {
        env,
      }).done;
      expect(code, stderr).toBe(0);
      return JSON.parse(stdout);
    }

    const sessions = new Set();
    for (const message of ['one', 'two', 'three']) {
      expect((await inspect('--method', 'tools/list')).tools.map(({ name }) => name)).toEqual(ECHO_TOOLS);
      const call = [
        '--method',
        'tools/call',
        '--tool-name',
        'debug_echo',
        '--tool-arg',
        `message=${message}`,
      ];
      const { params, sessionId } = reportOf(await inspect(...call));
      expect(params).toEqual({ message });
      sessions.add(sessionId);
    }
    expect(sessions.size).toBe(what === 'over HTTP' ? 3 : 1);
    const recorded = (await box.json(['sessions'])).map(({ client }) => client);
    expect(recorded).toEqual(Array(6).fill(expect.stringMatching(/inspector/i)));
  },
);
