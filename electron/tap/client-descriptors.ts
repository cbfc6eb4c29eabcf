import { fstatSync, readdirSync, readlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { attempt } from '../core/os/attempt';
import { DESCRIPTORS_VARIABLE } from '../core/os/environment';

const EVENT_LOOP = /^anon_inode:\[(eventpoll|eventfd|io_uring)\]$/;

const aboveStderr = (numbers: string[]) => numbers.map(Number).filter((fd) => fd > 2);

/**
 * The descriptors above 2 that the client passed. Node marks the low ones close-on-exec as it starts, after which
 * nothing says that they are not its own. Call this before anything is opened, `process.stdin` included.
 */
export function clientDescriptors(): number[] {
  if (process.platform === 'win32') return [];
  const listed = process.env[DESCRIPTORS_VARIABLE];
  if (listed !== undefined)
    return aboveStderr(listed.split(' ')).filter((fd) => attempt(() => fstatSync(fd)));
  return attempt(process.platform === 'linux' ? unlikeTheRuntimesOnLinux : socketsOnly) ?? [];
}

/** The runtime has opened its event loops, with both ends of their pipes, and Electron some files beside itself. */
function unlikeTheRuntimesOnLinux(): number[] {
  const open = aboveStderr(readdirSync('/proc/self/fd')).flatMap((fd) => {
    const target = attempt(() => readlinkSync(`/proc/self/fd/${fd}`));
    return target ? { fd, target } : [];
  });
  const firstLoop = Math.min(...open.filter(({ target }) => EVENT_LOOP.test(target)).map(({ fd }) => fd));
  const isOurs = (fd: number, target: string) =>
    target.startsWith('pipe:')
      ? fd > firstLoop && open.filter((other) => other.target === target).length === 2
      : EVENT_LOOP.test(target) ||
        (process.versions.electron !== undefined && target.startsWith(`${dirname(process.execPath)}/`));
  return open.filter(({ fd, target }) => !isOurs(fd, target)).map(({ fd }) => fd);
}

/** Elsewhere the runtime's own pipes and files cannot be told from the client's. It opens no socket. */
function socketsOnly(): number[] {
  return aboveStderr(readdirSync('/dev/fd')).filter((fd) => attempt(() => fstatSync(fd))?.isSocket());
}
