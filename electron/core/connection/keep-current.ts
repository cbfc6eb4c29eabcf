import { LIST_KINDS, listsChangedBy, mapLists } from '../../../shared/inventory/lists';
import { coalesced, sleep } from '../os/timing';
import type { Connection } from './connection';

/** With no other client to call it, a frozen server would look healthy for ever. */
const HEARTBEAT_MS = 30_000;
/** A server may announce a change each time it is listed. */
const RELIST_PAUSE_MS = 500;

/**
 * Lists everything, again whenever the server announces a change. The answers are of no use here:
 * inventory and health come from the recording, as they do for any other client. Returns what stops it.
 */
export function keepCurrent(connection: Connection): () => void {
  const ignore = () => {};
  const { client, transport } = connection;
  const relist = mapLists((kind) =>
    coalesced(async () => {
      await connection.list(kind).catch(ignore);
      await sleep(RELIST_PAUSE_MS);
    }),
  );
  transport.listen(({ method }) => listsChangedBy(method).forEach((kind) => void relist[kind]()));
  client.listen?.().catch(ignore);
  for (const kind of LIST_KINDS) void relist[kind]();

  const beat = coalesced(() => connection.request(client.heartbeatMethod, {}).then(ignore, ignore));
  const heartbeat = setInterval(() => void beat(), HEARTBEAT_MS);
  return () => clearInterval(heartbeat);
}
