import { readdirSync, readFileSync } from 'node:fs';
import { attempt } from '../os/attempt';
import { procLink } from '../processes/linux-stdin';
import { descendantsOf, readProcessTable } from '../processes/table';

/** Whether a port is known to be held by something other than this process tree, which only Linux tells us. */
export async function isHeldByAnother(port: number, root: number): Promise<boolean> {
  if (process.platform !== 'linux') return false;
  const listening = new RegExp(
    String.raw`^ *\d+: \w+:${port.toString(16).toUpperCase().padStart(4, '0')} \S+ 0A(?: +\S+){5} +(\d+)`,
    'gm',
  );
  const tables = ['tcp', 'tcp6'].map(
    (name) => attempt(() => readFileSync(`/proc/net/${name}`, 'latin1')) ?? '',
  );
  const sockets = Array.from(tables.join('').matchAll(listening), ([, inode]) => `socket:[${inode}]`);
  const tree = descendantsOf(await readProcessTable(), [root]);
  // A container's port is held by its engine on the server's behalf.
  if (sockets.length === 0 || tree.some(({ name }) => /^(docker|podman)$/.test(name))) return false;
  return !tree.some(({ pid }) =>
    attempt(() => readdirSync(`/proc/${pid}/fd`))?.some((fd) =>
      sockets.includes(procLink(`${pid}/fd/${fd}`) ?? ''),
    ),
  );
}
