import { visit } from 'jsonc-parser';
import { clientById, UNKNOWN_CLIENT } from '../../clients/identity';
import { valueAt, type KeyPath } from '../../configs/entry-shapes';
import { formatOf } from '../../configs/formats';
import type { Part } from '../../configs/formats/format';
import { json } from '../../configs/formats/json';
import { messageOf } from '../../errors';
import { asArray, asObject, asString, isObject, tryParseJson } from '../../json';
import { ConfigSyntaxError, lineNumberAt } from '../../jsonc';
import { applyRules, type Finding, type Rule, type Verdict } from '../finding';
import { followsRoot, type ConfigDocument } from './document';
import { habitsOf } from './habits';

export interface ConfigFile {
  file: string;
  client: string;
  roots: string[][];
  isNamed?: true;
  /** Without a BOM. */
  text: string;
  /** The file's first bytes. */
  start: number[];
  /** Why it could not be read at all. */
  unreadable?: string;
}

interface FileFacts extends ConfigFile {
  label: string;
  document: ConfigDocument;
  isUtf16: boolean;
  isPlainJson: boolean;
  content?: unknown;
  error?: unknown;
}

const MAX_PER_RULE = 20;
const ROOT_LIKE = /^(mcp[-_ ]?servers?|servers|mcp|context[-_]?servers)$/i;
/** Such a file holds little but servers, so a command anywhere in it was meant as one. */
const ONLY_FOR_SERVERS = /(mcp[\w-]*|claude_desktop_config)\.\w+$/;

const SYNTAX_FIXES: [RegExp, string][] = [
  [/typographic/, 'Replace the curly quotation marks with straight ones (").'],
  [/backslash|escape/i, 'Double each backslash, as in "C:\\\\Users\\\\me", or use forward slashes.'],
  [/comma expected/, 'Add the missing comma before this point, most likely at the end of the line above.'],
  [/close (brace|bracket)/, 'Add the closing brace or bracket that is missing.'],
  [
    /end of file expected/,
    'Keep everything inside one pair of outer braces, and remove any closing brace too many.',
  ],
  [
    /invalid symbol/,
    'Put keys and texts in straight double quotes, and remove any stray or invisible character.',
  ],
  [/end of string/, 'Close the quotation marks on this line.'],
  [/multiple times|duplicate/i, 'Give the second one another name, or remove it.'],
];

export function looksLikeServer(value: unknown): boolean {
  const { command, cmd, url, serverUrl, httpUrl } = asObject(value);
  return (
    Array.isArray(command) ||
    [command, cmd, url, serverUrl, httpUrl].some((field) => typeof field === 'string')
  );
}

export const serversIn = (value: unknown) =>
  Object.entries(Array.isArray(value) ? { ...value } : asObject(value)).flatMap(([name, server]) =>
    looksLikeServer(server) ? (asString(asObject(server).name) ?? name) : [],
  );

/** What keeps JSON with comments from being plain JSON: the first comment, and the first trailing comma. */
function libertiesIn(text: string): { comments?: number; trailingCommas?: number } {
  const found: ReturnType<typeof libertiesIn> = {};
  let comma: number | undefined;
  const onValue = () => void (comma = undefined);
  const onEnd = () => {
    found.trailingCommas ??= comma;
    onValue();
  };
  visit(
    text,
    {
      onComment: (offset) => void (found.comments ??= offset),
      onSeparator: (character, offset) => void (comma = character === ',' ? offset : undefined),
      onLiteralValue: onValue,
      onObjectBegin: onValue,
      onArrayBegin: onValue,
      onObjectEnd: onEnd,
      onArrayEnd: onEnd,
    },
    { allowTrailingComma: true },
  );
  return found;
}

function liberty(
  id: string,
  kind: 'comments' | 'trailingCommas',
  what: string,
  fix: string,
): Rule<FileFacts> {
  return {
    id,
    severities: ['error', 'warning'],
    when: `A JSON config has a ${what}, and its client reads strict JSON (an error) or is not known to read more.`,
    check({ file, client, label, text, content, isPlainJson, document }) {
      const habit = habitsOf(client)[kind];
      if (!content || isPlainJson || formatOf(file) !== json || habit === 'read' || file.endsWith('.jsonc'))
        return;
      const offset = libertiesIn(text)[kind];
      if (offset === undefined) return;
      const has = `Line ${lineNumberAt(text, offset)} has a ${what}`;
      return {
        severity: habit ? 'error' : 'warning',
        title: `The config has a ${what}`,
        cause: habit
          ? `${has}, which is a syntax error to ${label}, so it loads no server from this file.`
          : `${has}, which is a syntax error to any client that reads strict JSON.`,
        fix,
        ...document.quoteAt(offset),
      };
    },
  };
}

/** The places outside the client's roots that hold servers. */
function strayRoots({ file, roots, content, isNamed }: FileFacts): KeyPath[] {
  const anyKey = isNamed ?? ONLY_FOR_SERVERS.test(file);
  const top = Object.entries(asObject(content));
  const candidates = [
    ...(anyKey ? [[]] : []),
    ...top.flatMap(([key]) => (anyKey || ROOT_LIKE.test(key) ? [[key]] : [])),
    ...top.flatMap(([key, value]) =>
      Object.keys(asObject(value)).flatMap((inner) => (ROOT_LIKE.test(inner) ? [[key, inner]] : [])),
    ),
  ];
  return candidates.filter((path) => {
    const isInRoot = path.length > 0 && roots.some((root) => followsRoot(root, path));
    const held =
      path.length > 0
        ? valueAt(content, path)
        : Object.fromEntries(top.filter(([key]) => !roots.some(([first]) => first === key)));
    return !isInRoot && !/^(disabled|_)/i.test(path[0] ?? '') && serversIn(held).length > 0;
  });
}

const ownRoot = ({ roots }: FileFacts) => roots.find((root) => root.length === 1)?.[0];

function wrongRoot(facts: FileFacts): Verdict | undefined {
  const { file, client, label, roots, content, document } = facts;
  const key = ownRoot(facts);
  const [path] = key === undefined ? [] : strayRoots(facts);
  if (!path) return undefined;
  const loaded = new Set(roots.flatMap((root) => serversIn(valueAt(content, root))));
  const lost = serversIn(valueAt(content, path)).filter((name) => !loaded.has(name));
  // Beside servers that load, those under a key of the user's own making were put aside on purpose.
  const isParked = loaded.size > 0 && path.length > 0 && !ROOT_LIKE.test(String(path.at(-1)));
  if (lost.length === 0 || isParked) return undefined;
  // Visual Studio and Copilot CLI read a file of this name in other layouts.
  const mayBeAnothers = /[\\/]\.mcp\.json$/.test(file) && (path.length === 0 || path[0] === 'servers');
  const where = path.length > 0 ? `under "${path.join('.')}"` : 'at the top level';
  const isSure = client === UNKNOWN_CLIENT ? loaded.size === 0 : !mayBeAnothers;
  return {
    severity: isSure && loaded.size === 0 ? 'error' : 'warning',
    title: 'Servers are under the wrong key',
    cause: `${lost.slice(0, 5).join(', ')} ${lost.length > 1 ? 'are' : 'is'} defined ${where}, but ${label} reads only the root key "${key}".`,
    fix:
      path.length === 1 && valueAt(content, [key ?? '']) === undefined
        ? `Rename "${path[0]}" to "${key}".`
        : `Move the entries into "${key}" at the top level of the file.`,
    ...document.quote(path.length > 0 ? path : lost.slice(0, 1)),
  };
}

/** A list's entries go by their names, which no parser checks. */
function repeatedNames({ roots, content, document }: FileFacts): [name: string, Part[]][] {
  return roots.flatMap((root) => {
    const byName = new Map<string, Part[]>();
    for (const [index, entry] of asArray(valueAt(content, root)).entries()) {
      const name = asString(asObject(entry).name);
      const parts = document.parts.get(JSON.stringify([...root, index, 'name'])) ?? [];
      if (name !== undefined && !byName.get(name)?.push(...parts)) byName.set(name, [...parts]);
    }
    return [...byName].filter(([, parts]) => parts.length > 1);
  });
}

function repeatedKeys({ roots, document }: FileFacts): [name: string, Part[]][] {
  const repeated = (path: KeyPath) => (document.parts.get(JSON.stringify(path))?.length ?? 0) > 1;
  return [...document.parts.values()].flatMap((parts): [string, Part[]][] => {
    const path = parts[0]?.path ?? [];
    const name = String(path.at(-1));
    const isRoot =
      parts.length > 1 && roots.some((root) => followsRoot(root, path)) && !repeated(path.slice(0, -1));
    // Keys such as "//" stand in for comments.
    return isRoot && !/^(\/\/|#|_|\$comment|<<)/.test(name) ? [[name, parts]] : [];
  });
}

export const FILE_RULES: Rule<FileFacts>[] = [
  {
    id: 'config-unreadable',
    severities: ['warning'],
    when: 'A config file cannot be opened, is not a regular file, or is over the size limit.',
    check: ({ file, unreadable }) =>
      unreadable !== undefined && {
        severity: 'warning',
        title: 'The config cannot be read',
        cause: `MCP Deck cannot read ${file}, and the client may not either: ${unreadable}.`,
        evidence: [{ title: file, lines: [unreadable] }],
        fix: 'Make it a regular file that your user can read.',
        location: { file, line: 1 },
      },
  },
  {
    id: 'config-encoding',
    severities: ['error'],
    when: 'A config file is saved as UTF-16, or starts with a byte-order mark that its client rejects.',
    check({ file, client, label, start, isUtf16 }) {
      const hasBom = start[0] === 0xef && start[1] === 0xbb;
      if (!isUtf16 && !(hasBom && habitsOf(client).rejectsBom)) return;
      const bytes = start.map((byte) => byte.toString(16).padStart(2, '0').toUpperCase()).join(' ');
      return {
        severity: 'error',
        title: isUtf16 ? 'The config is saved as UTF-16' : 'The config starts with a BOM',
        cause: isUtf16
          ? `The file is saved as UTF-16, and ${label} reads UTF-8, so it loads no server from it.`
          : `The file starts with a byte-order mark (BOM), for which ${label} rejects it and may write it back without its servers.`,
        evidence: [{ title: `The first bytes of ${file}`, lines: [bytes] }],
        fix: 'Quit the client and save the file as UTF-8 without a BOM. Use an editor: Windows PowerShell 5.1 writes UTF-16 or a BOM.',
        location: { file, line: 1 },
      };
    },
  },
  {
    id: 'config-syntax',
    severities: ['error'],
    when: 'A config file is not valid JSON, TOML or YAML.',
    check({ error, label, document }) {
      if (error === undefined) return;
      const { offset = 0, reason = '' } = error instanceof ConfigSyntaxError ? error : {};
      return {
        severity: 'error',
        title: 'The config has a syntax error',
        cause: `The file has a syntax error (${messageOf(error)}), so ${label} loads no server from it.`,
        fix:
          SYNTAX_FIXES.find(([pattern]) => pattern.test(reason))?.[1] ??
          'Correct the syntax at this line, or just before it.',
        ...document.quoteAt(Math.min(offset, Math.max(0, document.text.trimEnd().length - 1))),
      };
    },
  },
  liberty(
    'config-trailing-comma',
    'trailingCommas',
    'trailing comma',
    'Remove the comma after the last item.',
  ),
  liberty('config-comment', 'comments', 'comment', 'Remove the comments from the file.'),
  {
    id: 'wrong-root-key',
    severities: ['error', 'warning'],
    when: 'Servers are defined under a key, or at a level, that the client does not read.',
    check: wrongRoot,
  },
  {
    id: 'unnamed-server',
    severities: ['error'],
    when: 'The root key holds one entry, or a list of entries, where the client wants entries by name.',
    check(facts) {
      const { client, label, content, document } = facts;
      const key = ownRoot(facts) ?? '';
      const servers = valueAt(content, [key]);
      const mayBeList =
        client === 'continue' || (client === UNKNOWN_CLIENT && asObject(asArray(servers)[0]).name);
      const isList = Array.isArray(servers) && servers.some(isObject) && !mayBeList;
      return (
        (isList || looksLikeServer(servers)) && {
          severity: 'error',
          title: 'A server has no name',
          cause: `"${key}" holds ${isList ? 'a list' : 'the fields of one server'}, where ${label} wants each server under its name.`,
          fix: `Write it as "${key}": { "NAME": { "command": … } }.`,
          ...document.quote([key]),
        }
      );
    },
  },
  {
    id: 'no-servers',
    severities: ['warning'],
    when: 'A file named with `--config` defines no server.',
    check(facts) {
      const { isNamed, roots, content, error, unreadable, isUtf16, document } = facts;
      const hasRoot = roots.some((root) => Object.keys(valueAt(content, root) ?? {}).length > 0);
      if (!isNamed || (error ?? unreadable) || isUtf16 || hasRoot || strayRoots(facts).length > 0) return;
      return {
        severity: 'warning',
        title: 'The config defines no server',
        cause: `The file has no entry under "${ownRoot(facts)}".`,
        fix: `Define each server by name under "${ownRoot(facts)}".`,
        ...document.quoteAt(0),
      };
    },
  },
  {
    id: 'duplicate-key',
    severities: ['warning'],
    when: 'One file has two servers of one name, or repeats a key that leads to servers or lies within one.',
    check: (facts) =>
      (facts.content ? [...repeatedKeys(facts), ...repeatedNames(facts)] : [])
        .slice(0, MAX_PER_RULE)
        .map(([name, parts]) => {
          const quotes = parts
            .slice(-MAX_PER_RULE)
            .map(({ start, end }) => facts.document.quoteAt(start, end));
          return {
            severity: 'warning',
            title: 'A duplicate name hides another',
            cause: `"${name}" is defined ${parts.length} times in the same place, and only one of the duplicates counts.`,
            fix: 'Give each its own name, or merge them into one.',
            evidence: quotes.flatMap(({ evidence }) => evidence),
            location: quotes.at(-1)?.location,
          };
        }),
  },
];

export function examineFile(config: ConfigFile, document: ConfigDocument): Finding[] {
  const { file, client, text, start, unreadable } = config;
  const isUtf16 = start[0] === 0xff || start[0] === 0xfe || start.slice(0, 2).includes(0);
  const content = formatOf(file) === json ? tryParseJson(text) : undefined;
  const facts: FileFacts = {
    ...config,
    label: client === UNKNOWN_CLIENT ? 'a client' : clientById(client).label,
    document,
    isUtf16,
    isPlainJson: content !== undefined,
    content,
  };
  try {
    if (!isUtf16 && unreadable === undefined) facts.content ??= formatOf(file).parse(text);
  } catch (error) {
    facts.error = error;
  }
  return applyRules(FILE_RULES, facts);
}
