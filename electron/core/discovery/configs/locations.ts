import { readdirSync } from 'node:fs';
import { posix, resolve, win32 } from 'node:path';
import type { PathTemplate } from '../../../../shared/clients/client';
import { attempt } from '../../os/attempt';
import type { Machine } from '../../os/machine';

/** A template with its start filled in, and the rest still to be matched. Nothing, if it does not apply. */
export function fillTemplate(
  template: PathTemplate,
  { platform, home, env }: Machine,
  project?: string,
): [base: string, rest: string[]] | undefined {
  const join = (...parts: string[]) => (platform === 'win32' ? win32 : posix).join(...parts);
  const [, variable, fallback, tail = ''] = /^\{([A-Z_]+)\|([^}]*\}?[^}]*)\}(\/.*)?$/.exec(template) ?? [];
  // Windows ignores case in these names, and a copy of its environment does not.
  const given =
    variable &&
    (env[variable] ??
      Object.entries(env).find(([name]) => platform === 'win32' && name.toUpperCase() === variable)?.[1]);
  if (given) return [given, tail.split('/').filter(Boolean)];
  if (variable) return fallback ? fillTemplate(fallback + tail, { platform, home, env }, project) : undefined;

  const xdg = env.XDG_CONFIG_HOME || join(home, '.config');
  const app = {
    linux: xdg,
    darwin: join(home, 'Library/Application Support'),
    win32: env.APPDATA || join(home, 'AppData/Roaming'),
  }[platform];
  const [start = '', ...rest] = template.split('/');
  const base = new Map([
    ['~', home],
    ['{xdg}', xdg],
    ['{app}', app],
    ['{project}', project],
    ['', env.MCPDECK_SYSTEM_ROOT || '/'],
  ]).get(start);
  return base === undefined ? undefined : [base, rest];
}

function namesLike(folder: string, pattern: string): string[] {
  const matcher = new RegExp(`^${pattern.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*')}$`);
  return (attempt(() => readdirSync(folder)) ?? []).filter((name) => matcher.test(name)).sort();
}

/** The paths that a template stands for. Those without a `*` may not exist. */
export function pathsOf(template: PathTemplate, machine: Machine, project?: string): string[] {
  const [base, parts = []] = fillTemplate(template, machine, project) ?? [];
  return parts.reduce(
    (paths, part) =>
      paths.flatMap((path) =>
        (part.includes('*') ? namesLike(path, part) : [part]).map((name) => resolve(path, name)),
      ),
    base === undefined ? [] : [base],
  );
}
