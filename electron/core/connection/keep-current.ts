import { LIST_KINDS, listsChangedBy, mapLists } from '../../../shared/inventory/lists';
import { coalesced, sleep } from '../os/timing';
import type { Connection } from './connection';
import { logUnlessOfServer } from './sdk';

/** With no other client to call it, a frozen server would look healthy for ever. */
const HEARTBEAT_MS = 30_000;
/** A server may announce a change each time it is listed. */
const RELIST_PAUSE_MS = 500;

/**
 * Lists everything, again whenever the server announces a change. The answers are of no use here:
 * inventory and health come from the recording, as they do for any other client. Returns what stops it.
 */
export function keepCurrent(connection: Connection): () => void {
  const { client, transport } = connection;
  const relist = mapLists((kind) =>
    coalesced(async () => {
      await connection.list(kind).catch(logUnlessOfServer('Listing again'));
      await sleep(RELIST_PAUSE_MS);
    }),
  );
  transport.listen(({ method }) => listsChangedBy(method).forEach((kind) => void relist[kind]()));
  client
    .listen?.()
    .catch((error: unknown) => transport.closed || logUnlessOfServer('Listening for changes')(error));
  for (const kind of LIST_KINDS) void relist[kind]();

  const beat = coalesced(async () => {
    await connection.request(client.heartbeatMethod, {}).catch(logUnlessOfServer('Sending a heartbeat'));
  });
  const heartbeat = setInterval(() => void beat(), HEARTBEAT_MS);
  return () => clearInterval(heartbeat);
}
