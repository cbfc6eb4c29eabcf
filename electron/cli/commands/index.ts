import type { CliCommand } from '../command';
import { attach, detach } from './attach';
import { add, remove } from './definitions';
import { diff, replay } from './diff';
import { doctor } from './doctor';
import { echo } from './echo';
import { ps, restart, stop } from './instances';
import { list } from './list';
import { log } from './log';
import { open } from './open';
import { call, prompt, read } from './requests';
import { servers } from './servers';
import { sessions } from './sessions';
import { tap } from './tap';
import { exportCommand, importCommand } from './transfer';

export const COMMANDS: CliCommand[] = [
  open,
  add,
  remove,
  servers,
  ps,
  attach,
  detach,
  tap,
  restart,
  stop,
  doctor,
  list,
  call,
  read,
  prompt,
  diff,
  replay,
  sessions,
  log,
  exportCommand,
  importCommand,
  echo,
];
