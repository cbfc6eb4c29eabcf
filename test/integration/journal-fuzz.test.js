import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { FORMS } from '../../electron/cli/commands/log/forms';
import { dataPaths } from '../../electron/core/os/paths';
import { IndexedSession } from '../../electron/core/sessions/indexed-session';
import { SessionLimit } from '../../electron/core/sessions/session-limit';
import { StreamEncoder } from '../../electron/core/sessions/stream-encoder';
import { createTraffic } from '../../electron/core/traffic/traffic';
import { Masker } from '../../shared/masking/masker';
import { parseRecord } from '../../shared/session/journal';
import { PayloadFilter } from '../../shared/session/omit-payloads';
import { ROOT } from '../support/sandbox.js';
import { test } from '../support/test.js';

const WHOLE = readFileSync(join(ROOT, 'test/fixtures/session-format-1-every-event.ndjson'));
const [HEADER, ...LINES] = WHOLE.toString().trimEnd().split('\n');
const RECORDS = LINES.map((line) => JSON.parse(line));

/** Reads a journal in every way that the app does. */
async function open(box, contents) {
  box.write('.mcpdeck/sessions/x.ndjson', contents);
  const paths = dataPaths(box.data);
  const session = new IndexedSession(paths, 'x');
  await session.catchUp();
  session.findings(false);
  const traffic = createTraffic(paths, () => new Set());
  let page;
  do page = await traffic.traffic({ scope: ['x'], filter: '', folds: false }, 0, 500);
  while (page.indexed < 1);
  for (const { index } of page.rows) await traffic.trafficDetail('x', index);
  for (const line of String(contents).split('\n').slice(1, -1)) {
    FORMS.compact.print({ record: parseRecord(line), line, seq: 1 });
    JSON.parse(FORMS.json.print({ record: parseRecord(line), line, seq: 1 }));
  }
  return { summary: session.summary(false), rows: page.rows };
}

test('the fixture has every event, and the format document names each', () => {
  const read = (file) => readFileSync(join(ROOT, file), 'utf8');
  const declared = ['journal', 'http'].flatMap((name) =>
    Array.from(
      read(`shared/session/${name}.ts`).matchAll(/\btype: '([\w-]+)';|\btype: '([\w-]+)' \}/g),
      (found) => found[1] ?? found[2],
    ),
  );
  expect(new Set(RECORDS.flatMap(({ event }) => event?.type ?? []))).toEqual(new Set(declared));
  const names = [...declared, ...RECORDS.flatMap(Object.keys)];
  expect(names.filter((name) => !read('docs/recordings.md').includes(`\`${name}\``))).toEqual([]);
});

test('a journal cut at any byte reads as its whole lines do', async ({ box }) => {
  const seen = async (bytes) => {
    const { summary, rows } = await open(box, bytes);
    return { ...summary, bytes: 0, rows };
  };
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: HEADER.length + 1, max: WHOLE.length }), async (length) => {
      const cut = WHOLE.subarray(0, length);
      expect(await seen(cut)).toEqual(await seen(cut.subarray(0, cut.lastIndexOf('\n') + 1)));
    }),
    { numRuns: 60 },
  );
});

test('log prints every whole record of a cut journal', async ({ box }) => {
  for (const length of fc.sample(fc.integer({ min: HEADER.length + 1, max: WHOLE.length }), 3)) {
    const cut = WHOLE.subarray(0, length);
    box.write('.mcpdeck/sessions/x.ndjson', cut);
    expect(await box.log('x')).toHaveLength(String(cut).split('\n').length - 2);
  }
});

const pathsIn = (value, path = []) =>
  typeof value === 'object' && value !== null
    ? Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])])
    : [];
const odd = fc.oneof(
  fc.constantFrom(undefined, null, -1, 1e300, '', '__proto__', [], {}, [null]),
  fc.jsonValue({ maxDepth: 2 }),
);

/** The fixture's records, some of whose fields hold something else. */
const mutated = (isOpen) =>
  fc
    .array(fc.tuple(fc.constantFrom(...pathsIn(RECORDS).filter(isOpen)), odd), { maxLength: 12 })
    .map((edits) => {
      const records = structuredClone(RECORDS);
      for (const [path, value] of edits) {
        const parent = path.slice(0, -1).reduce((inner, key) => inner?.[key], records);
        if (typeof parent === 'object' && parent !== null) parent[path.at(-1)] = structuredClone(value);
      }
      return records;
    });

test('no bytes on the wire, however they are split, crash the encoder or a reader', async ({ box }) => {
  const noise = fc.oneof(
    fc.uint8Array({ maxLength: 20 }),
    fc.constantFrom(
      '\n',
      '\r\n',
      '\ufeff',
      '{',
      '[',
      '"',
      '\\',
      '\x1b[3',
      '"password":"',
      '[]\n',
      '['.repeat(5000) + ']'.repeat(5000) + '\n',
    ),
  );
  const inMessage = (path) => path[1] === 'message' && path.length > 2;
  const intrusions = fc.array(fc.tuple(fc.nat(RECORDS.length - 1), fc.nat(200), noise), { maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(mutated(inMessage), intrusions, fc.boolean(), async (records, extra, omits) => {
      let text = '';
      const context = { masker: new Masker(), limit: new SessionLimit(), emit: (record) => (text += record) };
      const encoders = new Map(
        ['client', 'server', 'stderr'].map((from) => [from, new StreamEncoder(from, 1, context)]),
      );
      records.forEach(({ from, time, message, text: own }, at) => {
        const bytes = Buffer.from(`${own ?? JSON.stringify(message)}\n`);
        const [, cut = 0, inserted = ''] = extra.find(([index]) => index === at) ?? [];
        for (const chunk of [bytes.subarray(0, cut), Buffer.from(inserted), bytes.subarray(cut)])
          encoders.get(from)?.push(time, chunk);
      });
      for (const encoder of encoders.values()) encoder.end(RECORDS.at(-1).time);
      if (omits) text = new PayloadFilter(false).apply(text, Buffer.byteLength);
      expect(
        text
          .trimEnd()
          .split('\n')
          .map(parseRecord)
          .filter(({ from }) => from === 'deck'),
      ).toEqual([]);
      await open(box, `${HEADER}\n${text}`);
    }),
    { numRuns: 100 },
  );
});

test('a record with a damaged field hides none of the others', async ({ box }) => {
  const last = { time: RECORDS.at(-1).time, from: 'stderr', run: 5, text: 'the last line' };
  await fc.assert(
    fc.asyncProperty(
      mutated((path) => path.length > 1),
      async (records) => {
        const lines = [...records, last].map((record) => JSON.stringify(record));
        const { rows } = await open(box, `${HEADER}\n${lines.join('\n')}\n`);
        expect(rows.map(({ detail }) => detail)).toContain(last.text);
      },
    ),
    { numRuns: 100 },
  );
});

test('a build whose list of rewritten files is damaged hides no other record', async ({ box }) => {
  const build = {
    time: RECORDS.at(-1).time,
    from: 'deck',
    event: { type: 'build', took: 1, rewritten: null },
  };
  const { rows } = await open(box, `${HEADER}\n${JSON.stringify(build)}\n`);
  expect(rows.map(({ label }) => label)).toEqual(['A damaged line of the recording']);
});
