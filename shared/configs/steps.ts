import { DeckError } from '../common/errors';
import type { EditStep } from './remedy';

type Environment = Record<string, string | undefined>;

export interface EditableCommand {
  command: string;
  args: string[];
  env: Environment;
  cwd?: string;
}

/** `from` is the word's place before the steps, with the command at 0. A new word has none. */
export interface Word {
  value: string;
  from?: number;
}

/** The command and its arguments as the steps leave them. */
export function wordsAfter(command: string, args: string[], steps: EditStep[]): Word[] {
  let head: Word[] = [{ value: command, from: 0 }];
  const kept: (Word | undefined)[] = args.map((value, index) => ({ value, from: index + 1 }));
  const inserted = Array.from({ length: args.length + 1 }, (): Word[] => []);

  for (const step of steps) {
    if ('index' in step && step.index >= args.length + Number(step.type === 'insert-argument'))
      throw new DeckError('cannot-edit', `The server has no argument ${step.index + 1}`);
    if (step.type === 'set-command') head = [{ ...head[0], value: step.command }, ...head.slice(1)];
    if (step.type === 'prefix-command') head = [...step.words.map((value) => ({ value })), ...head];
    if (step.type === 'set-argument') kept[step.index] = { value: step.value, from: step.index + 1 };
    if (step.type === 'remove-argument') kept[step.index] = undefined;
    if (step.type === 'insert-argument') inserted[step.index]?.push({ value: step.value });
  }
  if (!head[0]?.value) throw new DeckError('cannot-edit', 'The command would be empty');
  return [...head, ...inserted.flatMap((words, index) => words.concat(kept[index] ?? []))];
}

export function shellValue(name: string, shellEnv: Environment): string {
  const value = Object.hasOwn(shellEnv, name) ? shellEnv[name] : undefined;
  if (value === undefined) throw new DeckError('missing-variable', `Your shell has no variable ${name}`);
  return value;
}

/** A server as it would start after the steps. Its other fields are kept. */
export function applySteps<L extends EditableCommand>(
  launch: L,
  steps: EditStep[],
  shellEnv: Environment,
): L {
  const [command, ...args] = wordsAfter(launch.command, launch.args, steps).map(({ value }) => value);
  const changed = { ...launch, command, args, env: { ...launch.env } };
  for (const step of steps) {
    if (step.type === 'set-cwd') changed.cwd = step.cwd;
    if (step.type === 'set-variable') changed.env[step.name] = step.value;
    if (step.type === 'copy-variable') changed.env[step.name] = shellValue(step.name, shellEnv);
  }
  return changed;
}
