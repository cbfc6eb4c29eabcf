import fc from 'fast-check';
import { expect, test } from 'vitest';
import { eventsOf } from '../../../../electron/core/http/body';

test('events read the same wherever their bytes are cut', async () => {
  const bytes = Buffer.from('\ufeffid: 1\r\ndata: né\r\ndata: 😀\r\n\r\n: comment\n\nretry: 5\ndata: b\n\n');
  await fc.assert(
    fc.asyncProperty(fc.nat(bytes.length), async (cut) => {
      const [found, resumption] = [[], {}];
      const response = new Response(ReadableStream.from([bytes.subarray(0, cut), bytes.subarray(cut)]));
      for await (const { data } of eventsOf(response, resumption)) found.push(data);
      expect([found, resumption]).toEqual([['né\n😀', 'b'], { lastEventId: '1', retryMs: 5 }]);
    }),
  );
});
