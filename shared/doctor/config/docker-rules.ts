import { asArray } from '../../common/json';
import type { EditStep } from '../../configs/remedy';
import type { Rule, RuleMatch } from '../finding';
import { EARLY_END, insertWord, removeWord, runnerAt, setWord, type EntryFacts } from './facts';
import { variableIn } from './paths';

interface Flag {
  at: number;
  /** One letter, or a long name. */
  name: string;
  value?: string;
}

interface DockerRun {
  /** The place of `run` or `exec`. */
  verbAt: number;
  flags: Flag[];
}

/** Nearly all of Docker's options take a value, so it is the others that are listed. */
const SWITCH =
  /^([itdPq]|interactive|tty|detach|rmi?|init|privileged|read-only(-tmpfs)?|no-(healthcheck|hosts)|oom-kill-disable|publish-all|sig-proxy|quiet|disable-content-trust|use-api-socket|replace|env-host|http-proxy|tls-verify)$/;
/** These are for the docker command itself. */
const FOR_THE_COMMAND =
  /^(DOCKER_|CONTAINERS?_|PODMAN_|XDG_|SSH_)|^(PATH|HOME|USER(PROFILE)?|(LOCAL)?APPDATA|Program(Data|Files)|SystemRoot|(HTTPS?|NO|ALL)_PROXY)$/i;

function dockerRun(facts: EntryFacts): DockerRun | undefined {
  const { words } = facts;
  const docker = runnerAt(facts, /^(docker|podman)$/);
  let verbAt = docker + 1;
  while (words[verbAt]?.startsWith('-'))
    verbAt += /^(-[cHl]|--(context|host|config|log-level))$/.test(words[verbAt] ?? '') ? 2 : 1;
  if (words[verbAt] === 'container') verbAt++;
  if (docker === -1 || !/^(run|exec)$/.test(words[verbAt] ?? '')) return undefined;

  const flags: Flag[] = [];
  for (let at = verbAt + 1; words[at]?.startsWith('-'); at++) {
    const word = words[at] ?? '';
    const [, letters = '', name, value] =
      /^--()([^=]*)(?:=(.*))?$/s.exec(word) ?? /^-([itdPq]*(?!=))(?:(.)=?(.+)?)?$/s.exec(word) ?? [];
    flags.push(...Array.from(letters, (letter) => ({ at, name: letter })));
    if (!name) continue;
    const takesNext = value === undefined && !SWITCH.test(name) && !words[at + 1]?.startsWith('-');
    flags.push({ at, name, value: takesNext ? words[++at] : value });
  }
  return { verbAt, flags };
}

const named = ({ flags }: DockerRun, ...names: string[]) =>
  flags.filter(({ name, value }) => names.includes(name) && value !== 'false');

function withoutFlags(flags: Flag[], { words }: EntryFacts): EditStep[] {
  return flags.map(({ at, name }) => {
    const rest = name.length === 1 ? (words[at] ?? '').replace(name, '') : '-';
    return /^-(=|$)/.test(rest) ? removeWord(at) : setWord(at, rest);
  });
}

function dockerRule(
  entry: Omit<Rule<EntryFacts>, 'check'>,
  check: (run: DockerRun, facts: EntryFacts) => RuleMatch | RuleMatch[] | false | undefined,
): Rule<EntryFacts> {
  return {
    ...entry,
    check(facts) {
      const run = dockerRun(facts);
      return run && check(run, facts);
    },
  };
}

/** Whether the docker command itself would have this variable. */
function isAvailable(name: string, { env, entry, client, host }: EntryFacts): boolean {
  const passes = client?.launch?.passes ?? 'all';
  const isListed = [entry?.raw.env_vars, entry?.raw.env_keys, passes].some((names) =>
    asArray(names).includes(name),
  );
  const isInherited =
    (passes === 'all' || passes === 'all-but-secrets' || FOR_THE_COMMAND.test(name)) &&
    variableIn(host.env, name, host.platform) !== undefined;
  return Object.hasOwn(env, name) || isListed || isInherited || entry?.envFile !== undefined;
}

export const DOCKER_RULES: Rule<EntryFacts>[] = [
  dockerRule(
    {
      id: 'docker-no-stdin',
      severities: ['error'],
      when: '`docker run` or `docker exec` lacks `-i` before the image.',
    },
    (run, { words, show }) =>
      named(run, 'i', 'interactive').length === 0 && {
        severity: 'error',
        title: 'Docker is run without -i',
        cause: `Without -i, docker ${words[run.verbAt]} gives the server no stdin, so it sees the end of its input at once.`,
        fix: `Add -i right after "${words[run.verbAt]}".`,
        remedies: [{ label: 'Add -i', steps: [insertWord(run.verbAt + 1, '-i')] }],
        explains: ['exited-before-handshake', 'silent'],
        ...show(run.verbAt),
      },
  ),
  dockerRule(
    { id: 'docker-tty', severities: ['error'], when: 'Docker is asked for a terminal with `-t`.' },
    (run, facts) => {
      const flags = named(run, 't', 'tty');
      return (
        flags[0] && {
          severity: 'error',
          title: 'Docker is run with -t',
          cause: '-t asks Docker for a terminal (TTY), but a client talks to its server through pipes.',
          fix: 'Remove -t and keep -i.',
          remedies: [{ label: 'Remove -t', steps: withoutFlags(flags, facts) }],
          explains: [...EARLY_END, 'silent', 'text-on-stdout'],
          ...facts.show(flags[0].at),
        }
      );
    },
  ),
  dockerRule(
    { id: 'docker-detached', severities: ['error'], when: 'The container is detached with `-d`.' },
    (run, facts) => {
      const flags = named(run, 'd', 'detach');
      return (
        flags[0] && {
          severity: 'error',
          title: 'Docker is run with -d',
          cause:
            '-d detaches the container, so Docker ends at once and the client is never connected to the server.',
          fix: 'Remove -d.',
          remedies: [{ label: 'Remove -d', steps: withoutFlags(flags, facts) }],
          explains: ['exited-before-handshake', 'text-on-stdout'],
          ...facts.show(flags[0].at),
        }
      );
    },
  ),
  dockerRule(
    {
      id: 'docker-variable-unset',
      severities: ['warning'],
      when: '`-e NAME` passes on a variable that the docker command does not get.',
    },
    (run, facts) =>
      named(run, 'e', 'env').flatMap(({ at, value: name = '' }) => {
        if (!/^\w+$/.test(name) || isAvailable(name, facts)) return [];
        const isInShell = variableIn(facts.host.env, name, facts.host.platform) !== undefined;
        return {
          severity: 'warning',
          title: `${name} has no value`,
          cause: `-e ${name} passes that variable into the container, but ${facts.label} gives Docker no value for it.`,
          fix: `Set ${name} among the entry's variables.`,
          remedies: isInShell
            ? [{ label: `Take ${name} from your shell`, steps: [{ type: 'copy-variable', name }] }]
            : undefined,
          ...facts.show(facts.words[at + 1] === name ? at + 1 : at),
        };
      }),
  ),
  dockerRule(
    {
      id: 'docker-variable-not-passed',
      severities: ['warning'],
      when: 'An entry sets a variable that no `-e` passes into the container.',
    },
    (run, { env, args, show }) => {
      const mentioned = new Set(args.flatMap((arg) => arg.replace(/^-[itdPq]*e/, '').split(/\W+/)));
      const names = Object.keys(env).filter((name) => !FOR_THE_COMMAND.test(name) && !mentioned.has(name));
      if (!names[0] || named(run, 'env-file', 'env-host').length > 0) return undefined;
      const words = names.flatMap((name) => ['-e', name]);
      return {
        severity: 'warning',
        title: 'A variable stays outside the container',
        cause: `The entry sets ${names.join(', ')} for the docker command, but no -e passes ${names.length > 1 ? 'them' : 'it'} into the container.`,
        fix: `Add ${words.join(' ')} before the image.`,
        remedies: [
          { label: 'Pass the variables in', steps: words.map((word) => insertWord(run.verbAt + 1, word)) },
        ],
        ...show({ variable: names[0] }),
      };
    },
  ),
];
