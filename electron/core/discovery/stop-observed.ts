import { DeckError } from '../../../shared/common/errors';
import { signalProcess } from '../os/spawn';
import { sleep } from '../os/timing';
import { descendantsOf, readProcessTable, type ProcessInfo } from '../processes/table';
import { processKey } from './process-view';

const GRACE_MS = 2000;
const POLL_MS = 50;

/**
 * Stops a process that is not ours, with its descendants. Its group may be its client's, so each
 * process is signalled singly, and only just after its start time has shown it to be the same one.
 */
export async function stopObserved(id: string): Promise<void> {
  let tree: ProcessInfo[] | undefined;
  const survivors = async () => {
    const table = await readProcessTable();
    const keys = new Set(tree?.map(processKey) ?? [id]);
    const same = [...table.byPid.values()].filter((info) => keys.has(processKey(info)));
    return (tree = descendantsOf(
      table,
      same.map(({ pid }) => pid),
    ));
  };

  let left = await survivors();
  if (left.length === 0) throw new DeckError('not-running', 'That process has already ended');
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    for (const { pid } of left) signalProcess(pid, signal);
    for (
      const deadline = Date.now() + GRACE_MS;
      left.length > 0 && Date.now() < deadline;
      left = await survivors()
    )
      await sleep(POLL_MS);
  }
  if (left[0])
    throw new DeckError('not-stopped', `PID ${left[0].pid} is still running. It may belong to another user`);
}
