import type { Remedy } from '../../configs/remedy';
import type { Launch } from '../../session/journal';

/* eslint-disable no-control-regex -- a terminal's escape codes give their writer away */

interface KnownWriter {
  name: string;
  pattern: RegExp;
  fix: string;
  remedy?: (launch: Launch) => Remedy | false;
  /** Set if it also keeps the server from answering. */
  silences?: true;
}

export const setVariable = (name: string, value: string): Remedy => ({
  label: `Set ${name}=${value}`,
  steps: [{ type: 'set-variable', name, value }],
});

/** Programs that write to a server's stdout, known by their words. */
const WRITERS: KnownWriter[] = [
  {
    name: 'tsx watch',
    pattern: /\[tsx\]/,
    fix: 'Run tsx without watch, which takes each request for a key press. "Restart on rebuild" does its job.',
    silences: true,
  },
  {
    name: 'dotenv',
    pattern: /\[dotenvx?@|◇ injected env|injecting env \(\d/,
    fix: 'Set DOTENV_CONFIG_QUIET=true for the server, or pass quiet: true to dotenv.',
    remedy: () => setVariable('DOTENV_CONFIG_QUIET', 'true'),
  },
  {
    name: 'the package manager, as it starts a script',
    pattern: /^> (?:\S+@\S* )?[\w:-]+(?: \S+)?\n> \S|^> \S+@\d\S* \S|^yarn run v\d/m,
    fix: 'Add --silent before "run", or start the script with node directly.',
    remedy: ({ command }) =>
      /(^|[\\/])(p?npm|yarn)(\.cmd)?$/.test(command) && {
        label: 'Add --silent',
        steps: [{ type: 'insert-argument', index: 0, value: '--silent' }],
      },
  },
  {
    name: 'node --watch',
    pattern: /(?:Restarting|Completed running|Failed running) '/,
    fix: 'Drop --watch, whose new process has had no handshake. "Restart on rebuild" does its job.',
  },
  {
    name: 'nodemon',
    pattern: /\[nodemon\]/,
    fix: 'Start the server without nodemon. "Restart on rebuild" does its job.',
  },
  {
    name: 'nvm',
    pattern: /^(?:Now using|Running) node v\d/m,
    fix: 'Give the absolute path of node as the command, or pass --silent to nvm.',
  },
  {
    name: 'an interactive shell',
    pattern: /\x1b\](?:[0127]|133|633|697|1337);|\x1b\[\?(?:2004|1034)[hl]/,
    fix: "Start the server without the shell's -i, or without a shell.",
  },
  {
    name: 'the Spring Boot banner or logger',
    pattern: /^ {2}\. {3}____ {10}_|:: Spring Boot ::/m,
    fix: 'Set spring.main.banner-mode=off and send console logging to System.err.',
  },
];

export function writerOf(lines: string[]): KnownWriter | undefined {
  const text = lines.join('\n');
  return WRITERS.find(({ pattern }) => pattern.test(text));
}
