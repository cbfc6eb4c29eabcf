import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { bySeverity, SEVERITIES } from '../../shared/compare/change';
import { describeCounts, footnotes, toMarkdown, type Report } from '../../shared/compare/report';
import { readSnapshot } from '../../shared/compare/snapshot';
import { DeckError } from '../../shared/errors';
import { looksLikeUrl } from '../../shared/servers/address';
import { commandOfWords, splitWords } from '../../shared/servers/command-line';
import { attempt } from '../core/attempt';
import { requestsToReplay } from '../core/compare/read-calls';
import { SessionDiff } from '../core/compare/session-diff';
import { compareSides, historySide, sessionSide, type Side } from '../core/compare/sides';
import { readConfig } from '../core/configs/read-config';
import { dataPaths } from '../core/paths';
import { SessionCatalogue } from '../core/sessions/catalogue';
import { IndexedSession } from '../core/sessions/indexed-session';
import type { Invocation, Options } from './command';
import { print, printJson, printTable, type Style } from './output';
import { findJournal, journalOfFile, journalsOf, noSuchSession } from './sessions';
import { resolveTarget } from './target';

const STYLES: Record<string, Style> = { breaking: 'red', review: 'yellow', compatible: 'green' };

const LOOKS_LIKE_FILE = /\.(nd)?json$|^\.{0,2}[\\/]/;

/** Comparing two files starts no server, so it need not load what does. */
const loadReplay = () => import('../core/compare/replay');

/** A lone reply is both a snapshot and a line of JSON-RPC, and says more as a snapshot. */
async function isSessionFile(file: string): Promise<boolean> {
  const [{ SourceFile }, { formatOf }] = await Promise.all([
    import('../core/transfer/source-file'),
    import('../../shared/transfer/formats'),
  ]);
  const sample = attempt(() => new SourceFile(file).sample);
  const format = sample && formatOf(sample);
  if (sample?.length === 1 && format?.readPair) return false;
  // A file that is named like a log is refused as one, with the formats that we know.
  return format !== undefined || /\.(log|jsonl|ndjson)$/.test(file);
}

function splitRun(word: string): [session: string, run?: number] {
  const [, session = word, run] = /^([\w-]+)\.(\d+)$/.exec(word) ?? [];
  return [session, run === undefined ? undefined : Number(run)];
}

async function journalSide(file: string, run?: number, id = basename(file, '.ndjson')): Promise<Side> {
  const indexed = new IndexedSession(dataPaths(), id, file);
  await indexed.tail.catchUp();
  return sessionSide(indexed, run);
}

/** A recorded side: a snapshot file, or a session with or without `.RUN`. */
async function storedSide(word: string, options: Options): Promise<Side | undefined> {
  if (looksLikeUrl(word)) return undefined;
  const stats = attempt(() => statSync(word));
  const isFile = stats?.isFile() === true;
  if (!isFile && LOOKS_LIKE_FILE.test(word))
    throw new DeckError('not-found', stats ? `${word} is not a regular file` : `There is no file ${word}`);
  if (isFile && !(await isSessionFile(word)))
    return { label: word, inventory: readSnapshot(readConfig(word).text, word) };
  if (isFile) return journalSide(await journalOfFile(word, options), undefined, word);
  const [session, run] = splitRun(word);
  const file = findJournal(dataPaths(), session, false);
  if (!file && session === 'latest') throw noSuchSession(session);
  return file === undefined ? undefined : journalSide(file, run);
}

function targetOf(word: string, options: Options): Invocation {
  if (!word.startsWith('cmd:')) return { operands: [word], options };
  const { command, args, env } = commandOfWords(splitWords(word.slice('cmd:'.length)));
  return {
    operands: [],
    command: [command, ...args],
    options: { ...options, env: { ...options.env, ...env } },
  };
}

/** Listing or examining a server records a session too, so its name stands for its newest one with calls. */
async function sideToReplay(word: string, options: Options): Promise<Side> {
  const named = await storedSide(word, options);
  if (named) return named;
  let newest: Side | undefined;
  const [name, run] = splitRun(word);
  for (const file of journalsOf(dataPaths(), name)) {
    const side = await journalSide(file, run);
    if (side.recording && (run !== undefined || (await requestsToReplay(side.recording)).length > 0))
      return side;
    newest ??= side;
  }
  if (!newest) throw noSuchSession(word);
  return newest;
}

async function liveSide(invocation: Invocation, catalogue: SessionCatalogue): Promise<Side> {
  const { recordInventory } = await loadReplay();
  const side = sessionSide(
    await catalogue.open(await recordInventory(await resolveTarget(invocation, true))),
  );
  // It was only listed, so it has no calls to compare.
  return { ...side, recording: undefined };
}

async function previousSide(name: string, catalogue: SessionCatalogue): Promise<Side> {
  await catalogue.list(new Set());
  const entry = catalogue.history.previous(name);
  if (!entry)
    throw new DeckError(
      'not-found',
      `${name} has ${catalogue.history.of(name).entries.length > 0 ? 'only one inventory' : 'no inventory'} in its history`,
    );
  return historySide(catalogue.history, name, entry);
}

function finish(report: Report, { json, markdown, showHidden, failOn = 'breaking' }: Options): number {
  const { changes, hidden, impacts, notes, tokens, labels, skipped } = report;
  changes.sort(bySeverity);
  if (json) {
    printJson({
      before: labels[0],
      after: labels[1],
      changes,
      hidden,
      recordedCalls: impacts,
      tokens: tokens ? { before: tokens[0], after: tokens[1] } : null,
      notes,
      skipped,
    });
  } else if (markdown) {
    print(toMarkdown(report));
  } else {
    print(labels.join(' → '), 'bold');
    const shown = [
      ...changes,
      ...(showHidden ? hidden.map((change) => ({ ...change, severity: 'spelling' })) : []),
    ];
    printTable(
      shown.map(({ severity, kind, name, message }) => [
        { text: severity, style: STYLES[severity] ?? 'dim' },
        `${kind} ${name}`,
        message,
      ]),
    );
    print(`${shown.length > 0 ? '\n' : ''}${describeCounts(changes)}.`, 'bold');
    for (const line of footnotes(report)) print(line, 'dim');
  }
  const threshold = failOn === 'any' ? SEVERITIES.length : (SEVERITIES as readonly string[]).indexOf(failOn);
  return changes.some(({ severity }) => SEVERITIES.indexOf(severity) <= threshold) ? 1 : 0;
}

export async function runDiff({ operands, command, options }: Invocation): Promise<number> {
  if (operands.length !== (command ? 1 : 2))
    throw new DeckError('usage', "Give two sides. Write a command as 'cmd:COMMAND LINE', or last after --");
  const catalogue = new SessionCatalogue(dataPaths());
  // `latest` is settled before we record anything, and `@prev` after, so that each means what was meant.
  const stored = await Promise.all(
    operands.map(async (word) => (word.startsWith('cmd:') ? undefined : storedSide(word, options))),
  );
  const sides: (Side | undefined)[] = [];
  for (const [at, word] of operands.entries())
    sides.push(
      stored[at] ??
        (word.endsWith('@prev') && !word.startsWith('cmd:')
          ? undefined
          : await liveSide(targetOf(word, options), catalogue)),
    );
  const last = command && (await liveSide({ operands: [], command, options }, catalogue));
  const named = await Promise.all(
    operands.map(async (word, at) => sides[at] ?? previousSide(word.slice(0, -'@prev'.length), catalogue)),
  );
  const [before, after] = (last ? [...named, last] : named) as [Side, Side];

  const report = await compareSides(before, after, catalogue);
  const calls =
    before.recording && after.recording
      ? (await SessionDiff.of(before.recording, after.recording, options.mute ?? [])).changes()
      : [];
  return finish({ ...report, changes: report.changes.concat(calls) }, options);
}

export async function runReplay({
  operands: [word, ...rest],
  command,
  options,
}: Invocation): Promise<number> {
  if (word === undefined) throw new DeckError('usage', 'Give a session, and the server to send its calls to');
  const before = await sideToReplay(word, options);
  const { recording } = before;
  if (!recording)
    throw new DeckError('no-calls', `${word} is a snapshot, which holds no calls. Give a session`);
  const target = await resolveTarget({ operands: rest, command, options });
  const requests = await requestsToReplay(recording);
  // Without this, a typing mistake or the wrong `latest` would pass for a clean replay.
  if (requests.length === 0)
    throw new DeckError('no-calls', `Session ${word} (${before.label}) has no calls. See mcpdeck sessions`);
  const stranger = options.allow?.find(
    (name) => !requests.some(({ label, method }) => [label, method].includes(name)),
  );
  if (stranger !== undefined)
    throw new DeckError('usage', `--allow ${stranger}: the session has no call of that name`);
  const showProgress = (done: number, total: number) =>
    process.stderr.isTTY &&
    process.stderr.write(`\r\x1b[K${done < total ? `Call ${done + 1} of ${total}` : ''}`);

  const replay = {
    requests,
    tools: before.inventory.lists.tools.items,
    choices: { allowed: options.all || (options.allow ?? []), values: options.set ?? {} },
    onProgress: showProgress,
  };
  const { replayCalls } = await loadReplay();
  const { session, skipped } = await replayCalls(target, replay).finally(() => showProgress(0, 0));
  const catalogue = new SessionCatalogue(dataPaths());
  const after = sessionSide(await catalogue.open(session));
  const calls = await SessionDiff.of(
    recording,
    after.recording ?? recording,
    options.mute ?? [],
    skipped.map(({ index }) => index),
  );
  const report = await compareSides(before, after, catalogue);
  const notes = [
    ...report.notes,
    `${requests.length - skipped.length} of ${requests.length} calls were sent, and recorded as session ${session}.`,
    ...(skipped.length > 0
      ? [
          '`--allow TOOL` sends a tool that is not read-only, and `--set FIELD=VALUE` fills in a masked argument.',
        ]
      : []),
  ];
  return finish({ ...report, changes: report.changes.concat(calls.changes()), notes, skipped }, options);
}
