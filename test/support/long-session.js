import { appendFileSync, readFileSync } from 'node:fs';
import { fixture, wire } from './sandbox.js';

const BATCH = 10_000;

/**
 * Records a short session, then lengthens its journal, which is far quicker than relaying as much.
 * `messagesOf(number)` gives `[from, message]` pairs for each number from 1 to `count`.
 */
export async function longSession(box, name, count, messagesOf) {
  const tap = box.tap(fixture(), { flags: ['--name', name] });
  await wire(tap).initialize();
  tap.stdin.end();
  await tap.done;
  const { id, file } = (await box.json(['sessions'])).find((session) => session.name === name);
  const { time, run = 1 } = JSON.parse(readFileSync(file, 'utf8').trimEnd().split('\n').at(-1));
  for (let done = 0; done < count; done += BATCH) {
    const lines = Array.from({ length: Math.min(BATCH, count - done) }, (_, at) => done + at + 1).flatMap(
      (number) =>
        messagesOf(number).map(
          ([from, message]) =>
            `{"time":${time + (number >> 6)},"run":${run},"from":"${from}","message":{"jsonrpc":"2.0",${JSON.stringify(message).slice(1)}}\n`,
        ),
    );
    appendFileSync(file, lines.join(''));
  }
  return { id, file };
}
