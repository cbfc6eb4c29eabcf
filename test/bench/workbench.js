import { script } from '../support/sandbox.js';
import { loadShared, startWatchedDeck } from './deck.js';
import { interleaved, report } from './measure.js';

const [command, ...args] = script(`
  const RESULTS = {
    text: () => ({ content: [{ type: 'text', text: 'A line of a long report.\\n'.repeat(770000) }] }),
    image: () => ({ content: [{ type: 'image', mimeType: 'image/png', data: require('crypto').randomBytes(15e6).toString('base64') }] }),
    rows: () => ({ content: [], structuredContent: { rows: Array.from({ length: 5.3e5 }, (_, id) => ({ id, state: 'shipped', n: 3 })) } }),
  };
  require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method, params } = JSON.parse(line);
    const hello = { protocolVersion: '2025-11-25', capabilities: {}, serverInfo: { name: 'large', version: '1' } };
    if (id !== undefined)
      console.log(JSON.stringify({ jsonrpc: '2.0', id, result: method === 'tools/call' ? RESULTS[params.name]() : hello }));
  });`);

export default async function workbench(box) {
  const { api, longestPause } = await startWatchedDeck(box, await loadShared(box));
  await api.addServers([{ name: 'large', command, args }]);
  const pauseFor = (name) => () =>
    longestPause(async () => {
      const options = { id: name, timeoutMs: 60_000, asTask: false };
      const { bytes } = await api.send(
        { instance: 'server:large' },
        { method: 'tools/call', name, arguments: '{}' },
        options,
      );
      if (bytes < 19e6) throw new Error(`${name} gave ${bytes} bytes`);
    });
  const figures = await interleaved(5, {
    text: pauseFor('text'),
    image: pauseFor('image'),
    rows: pauseFor('rows'),
  });
  report('Longest pause of the deck for a 20 MB result', figures, 'ms', '', [
    '≤ 100 ms',
    Math.max(...Object.values(figures)) <= 100,
  ]);
}
