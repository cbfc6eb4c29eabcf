import type { PastCall } from '../../../shared/workbench/api';
import { askOf } from '../../../shared/workbench/asks';
import { readCalls, requestOf } from '../compare/read-calls';
import type { DataPaths } from '../os/paths';
import { journalFile, sessionIds } from '../sessions/files';
import { readHeader, readPart } from '../sessions/journal-reader';

const CALLS_KEPT = 200;
const SESSIONS_READ = 30;
const LARGEST_REQUEST_BYTES = 2 ** 18;

/** What MCP Deck itself has asked of a server, in the app or the CLI, newest first. */
export async function pastCalls(paths: DataPaths, server: string): Promise<PastCall[]> {
  const past: PastCall[] = [];
  let sessionsRead = 0;
  for (const session of sessionIds(paths).reverse()) {
    const file = journalFile(paths, session);
    const header = readHeader(file);
    if (header?.name !== server || header.control !== 'launched' || header.imported) continue;
    const { calls } = await readCalls({ file });
    for (const call of calls
      .slice(-CALLS_KEPT)
      .filter(({ request }) => request.length <= LARGEST_REQUEST_BYTES)
      .reverse()) {
      const { params } = requestOf(file, call, true);
      // A further round of a request is not another request.
      const ask = (params.inputResponses ?? params.requestState) ? undefined : askOf(call.method, params);
      if (ask)
        past.push({
          ...ask,
          session,
          time: readPart(file, call.request).record.time,
          failed: call.outcome === 'error' || call.outcome === 'tool error',
        });
    }
    if (past.length >= CALLS_KEPT || ++sessionsRead >= SESSIONS_READ) break;
  }
  return past.sort((a, b) => b.time - a.time).slice(0, CALLS_KEPT);
}
