import type { DeckApi } from '../../../shared/api';
import { clientLabel } from '../../../shared/clients/identity';
import { DeckError } from '../../../shared/common/errors';
import type { SessionSummary } from '../../../shared/health/session-summary';
import type {
  BROWSING_ARGUMENTS,
  SessionPage,
  SessionQuery,
  SessionRow,
} from '../../../shared/health/sessions-api';
import { PATIENCE_MS, type SessionCatalogue } from '../sessions/catalogue';
import { sessionIds } from '../sessions/files';
import { readLabels, setLabel, setPinned } from '../sessions/labels';
import { dismissPruned, readPruned } from '../sessions/prune';
import { deleteSessions } from '../sessions/remove';
import { totalBytes, type SessionStore, type StoredSession } from '../sessions/store';

const READ_TOGETHER = 50;

export type BrowsingApi = Pick<DeckApi, keyof typeof BROWSING_ARGUMENTS>;

const KINDS: Record<keyof SessionPage['kinds'], (row: SessionRow) => boolean> = {
  pinned: ({ pinned }) => pinned,
  imported: ({ imported }) => imported,
  unreadable: ({ problem }) => problem !== undefined,
};

function factsOf(summary: SessionSummary): SessionRow['facts'] {
  const { client, server, health, lastTime, startedAt, messages } = summary;
  return {
    ...{ client, messages, version: server?.version },
    health: { ...health, evidence: undefined },
    lasted: Math.max(0, lastTime - startedAt),
  };
}

function matching(rows: SessionRow[], { text, server, client, kind }: SessionQuery): SessionRow[] {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const textOf = ({ id, name, label, facts }: SessionRow) =>
    [id, name, label, facts?.version, facts && clientLabel(facts.client)].join(' ').toLowerCase();
  return rows.filter(
    (row) =>
      (server === undefined || row.name === server) &&
      (client === undefined || row.facts?.client.id === client) &&
      (kind === undefined || KINDS[kind](row)) &&
      words.every((word) => textOf(row).includes(word)),
  );
}

function usageOf(rows: SessionRow[]): Pick<SessionPage, 'servers' | 'clients' | 'kinds'> {
  const servers = new Map<string, SessionPage['servers'][number]>();
  const clients = new Map<string, string>();
  for (const { name, bytes, pinned, imported, problem, facts } of rows) {
    if (problem !== undefined) continue;
    const usage = servers.get(name) ?? { name, count: 0, bytes: 0 };
    servers.set(name, usage);
    usage.count++;
    if (!pinned && !imported) usage.bytes += bytes;
    if (facts) clients.set(facts.client.id, facts.client.label);
  }
  const of = (kind: keyof typeof KINDS) => {
    const some = rows.filter(KINDS[kind]);
    return { count: some.length, bytes: totalBytes(some) };
  };
  return {
    servers: [...servers.values()].sort((a, b) => b.bytes - a.bytes),
    clients: Array.from(clients, ([id, label]) => ({ id, label })).sort((a, b) =>
      a.label.localeCompare(b.label),
    ),
    kinds: { pinned: of('pinned'), imported: of('imported'), unreadable: of('unreadable') },
  };
}

/** Answers the Sessions screen, a few rows at a time. */
export function createBrowser(
  catalogue: SessionCatalogue,
  store: SessionStore,
  onChange: () => void,
): BrowsingApi {
  const { paths } = catalogue;
  /** `stamp` is absent while a session is only partly read. */
  const known = new Map<string, { stamp?: string } & Pick<SessionRow, 'facts' | 'problem'>>();
  const stampOf = ({ journalBytes, live }: StoredSession) => `${journalBytes} ${live}`;
  const isUnread = (session: StoredSession) => known.get(session.id)?.stamp !== stampOf(session);

  async function read(batch: StoredSession[]): Promise<void> {
    const idsOf = (some: StoredSession[]) => some.map(({ id }) => id);
    const live = new Set(idsOf(batch.filter((session) => session.live)));
    const summaries = await catalogue.summaries(idsOf(batch), live, PATIENCE_MS);
    for (const session of batch) {
      const summary = summaries.find(({ id }) => id === session.id);
      const isEmpty = !summary && !session.header && !session.live;
      known.set(session.id, {
        stamp: summary && summary.indexed < 1 ? undefined : stampOf(session),
        facts: summary && factsOf(summary),
        problem:
          catalogue.problemOf(session.id) ?? (isEmpty ? 'It ends before its first line does' : undefined),
      });
    }
  }

  async function survey(): Promise<{ rows: SessionRow[]; unread: number }> {
    const stored = store.list().reverse();
    const present = new Set(stored.map(({ id }) => id));
    for (const id of known.keys()) if (!present.has(id)) known.delete(id);
    const waiting = stored.filter((session) => session.live || isUnread(session));
    for (const until = Date.now() + PATIENCE_MS; waiting.length > 0 && Date.now() < until;)
      await read(waiting.splice(0, READ_TOGETHER));

    const labels = readLabels(paths);
    const rows = stored.map(({ id, header, pinned, live, bytes, changedAt }) => ({
      ...{ id, pinned, live, bytes, label: labels.get(id) },
      name: header?.name ?? id,
      imported: header?.imported !== undefined,
      startedAt: header?.startedAt ?? changedAt,
      facts: known.get(id)?.facts,
      problem: known.get(id)?.problem,
    }));
    return {
      rows: rows.sort((a, b) => b.startedAt - a.startedAt),
      unread: stored.filter((session) => !session.live && isUnread(session)).length,
    };
  }

  function change(ids: string[], apply: (id: string) => void): Promise<void> {
    const present = new Set(sessionIds(paths));
    const gone = ids.find((id) => !present.has(id));
    if (gone !== undefined) throw new DeckError('not-found', `There is no recording of session ${gone}`);
    for (const id of ids) apply(id);
    return Promise.resolve(onChange());
  }

  return {
    async sessionPage(query, from, count) {
      const { rows, unread } = await survey();
      const shown = matching(rows, query);
      const start = Math.max(0, Math.min(from, shown.length - count));
      return {
        ...{ start, unread, shown: shown.length, total: rows.length, ...usageOf(rows) },
        rows: shown.slice(start, start + count),
        pruned: readPruned(paths),
      };
    },
    matchingSessions: async (query) =>
      matching((await survey()).rows, query).map((row) => ({ ...row, facts: undefined })),
    nameSession: (id, label) => change([id], () => setLabel(paths, id, label)),
    pinSessions: (ids, isWanted) => change(ids, (id) => setPinned(paths, id, isWanted)),
    deleteSessions: (ids, options) => deleteSessions(catalogue, ids, options).finally(onChange),
    dismissPruned: () => Promise.resolve(dismissPruned(paths)),
  };
}
