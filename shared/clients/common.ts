// The parts that the entries of several clients are made of.
import type { ConfigPlace, Reaction, ToolLimits, ToolTrait } from './client';

export const UNCONFIRMED = "Its maker does not document this file's format, so MCP Deck does not write it";
export const NEW_SESSION = 'Start a new session. A running one keeps the old entry.';
export const ON_SAVE = 'It reconnects when the file is saved.';

/** The folders of VS Code's two editions. */
export const VSCODE = ['Code', 'Code - Insiders'];

export const STRICT_JSON = { comments: 'rejected', trailingCommas: 'rejected' } as const;
export const JSONC = { comments: 'read', trailingCommas: 'read' } as const;

const ROOT = ['mcpServers'];

export const user = (path: string, root = ROOT): ConfigPlace => ({ scope: 'user', path, root });
export const project = (path: string, root = ROOT): ConfigPlace => ({
  scope: 'project',
  path: `{project}/${path}`,
  root,
});

/** A file that an administrator keeps, at its place on each system. */
export function managed(paths: { linux: string; darwin: string; win32: string }, root = ROOT): ConfigPlace[] {
  const readOnly = 'It is managed for the whole machine';
  return (['linux', 'darwin', 'win32'] as const).map((on) => ({
    scope: 'system',
    path: paths[on],
    on,
    root,
    readOnly,
  }));
}

export function reactions(byReaction: Partial<Record<Reaction, ToolTrait[]>>): ToolLimits['reactions'] {
  const pairs = Object.entries(byReaction).flatMap(([reaction, traits]) =>
    traits.map((trait) => [trait, reaction]),
  );
  return Object.fromEntries(pairs) as ToolLimits['reactions'];
}

/** The TypeScript SDK takes all of a list or none of it. */
export const REFUSED_BY_THE_SDK: ToolTrait[] = [
  'malformed',
  'null-field',
  'root-not-object',
  'malformed-input-root',
  'malformed-output-root',
];
export const TUPLES: ToolTrait[] = ['declared-tuple', 'undeclared-tuple'];
