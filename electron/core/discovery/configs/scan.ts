import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ClientEntry, ConfigPlace, Lookup } from '../../../../shared/clients/client';
import { UNKNOWN_CLIENT } from '../../../../shared/clients/identity';
import { CLIENTS } from '../../../../shared/clients/registry';
import { DeckError } from '../../../../shared/common/errors';
import { asObject, valueAt } from '../../../../shared/common/json';
import type { ConfigProblem } from '../../../../shared/configs/configured';
import {
  applyPrecedence,
  entriesIn,
  type ConfigEntry,
  type ConfigSource,
} from '../../../../shared/configs/entries';
import { attempt } from '../../os/attempt';
import type { Machine } from '../../os/machine';
import type { ConfigFiles } from './config-files';
import { pathsOf } from './locations';

/** A file as the client that owns it reads it. */
export interface ScannedFile {
  file: string;
  client: string;
  /** Where that client looks for servers in it. */
  roots: string[][];
  isNamed?: true;
}

export interface ConfigScan {
  entries: ConfigEntry[];
  problems: ConfigProblem[];
  files: string[];
  scanned: ScannedFile[];
}

export interface ScanRequest {
  machine: Machine;
  /** Project folders beyond those that clients list. */
  folders: string[];
  /** Files that the user named, in any client's format. */
  named?: string[];
  /** A named file that is broken is then listed among the problems, where otherwise it is refused. */
  keepsBroken?: boolean;
}

const OWN_FILE_NAME = /\/(claude_desktop_config|cline_mcp_settings)\.json$/;

function asFolder(value: unknown): string[] {
  if (typeof value !== 'string') return [];
  const path = value.startsWith('file:') ? attempt(() => fileURLToPath(value)) : value;
  return path && isAbsolute(path) ? [resolve(path)] : [];
}

/** Reads every client's config files. One that is broken is reported and hides no other. */
export function scanConfigs(
  files: ConfigFiles,
  { machine, folders, named = [], keepsBroken }: ScanRequest,
): ConfigScan {
  files.begin();
  const look = ({ path, at }: Lookup, project?: string, name = '') =>
    pathsOf(path, machine, project).map((file) =>
      valueAt(
        files.load(file)?.content,
        at.map((key) =>
          key === '{project}' ? (project ?? '') : key === '{lowercase name}' ? name.toLowerCase() : key,
        ),
      ),
    );
  const listed = CLIENTS.flatMap(({ projects = [] }) => projects.flatMap((lookup) => look(lookup)));
  const projects = [
    ...new Set(
      [
        ...folders,
        ...listed.flatMap((list): unknown[] => (Array.isArray(list) ? list : Object.keys(asObject(list)))),
      ].flatMap(asFolder),
    ),
  ].filter((folder) => existsSync(folder));

  const scan: ConfigScan = { entries: [], problems: [], files: [], scanned: [] };
  const read = (source: ConfigSource) => {
    const { content, problem } = files.load(source.file) ?? {};
    if (scan.files.includes(source.file)) return problem ? [] : entriesIn(source, content);
    scan.files.push(source.file);
    if (problem) scan.problems.push({ file: source.file, client: source.client.id, message: problem });
    return entriesIn(source, content);
  };

  for (const client of CLIENTS) {
    const sources = sourcesOf(client, machine, projects).filter(({ file }) => files.load(file));
    if (sources.every(({ place }) => place.borrowed)) continue;
    scan.scanned.push(...scannedOf(sources));
    const exclusive = sources.flatMap(({ place, file }) => (place.excludesLater ? file : []));
    const entries = applyPrecedence(client, sources.flatMap(read)).map((entry) => {
      const switches = (client.switches ?? []).flatMap((lookup) => look(lookup, entry.project, entry.name));
      const isOff = switches.some(
        (value) => value === false || (Array.isArray(value) && value.includes(entry.name)),
      );
      const overriddenBy = exclusive.slice(1).includes(entry.file) ? exclusive[0] : entry.overriddenBy;
      return withExtensionSettings({ ...entry, overriddenBy, disabled: entry.disabled || isOff }, files);
    });
    scan.entries.push(...entries);
  }

  for (const file of named) {
    const loaded = files.load(file);
    const { problem } = loaded ?? { problem: 'There is no such file' };
    if (problem && !(loaded && keepsBroken))
      throw new DeckError('bad-config', `Cannot read ${file}: ${problem}`);
    if (scan.files.includes(file)) continue;
    const sources = namedSources(file);
    scan.scanned.push(...scannedOf(sources).map((scanned) => ({ ...scanned, isNamed: true as const })));
    scan.entries.push(...(sources.map(read).find((entries) => entries.length > 0) ?? []));
  }
  return scan;
}

/** Each file once, as the first client that has it for its own reads it. */
function scannedOf(sources: ConfigSource[]): ScannedFile[] {
  const byFile = new Map<string, ScannedFile>();
  for (const { file, client, place } of sources.filter(({ place }) => !place.borrowed)) {
    const scanned = byFile.get(file) ?? { file, client: client.id, roots: [] };
    if (scanned.client === client.id) scanned.roots.push(place.root);
    byFile.set(file, scanned);
  }
  return [...byFile.values()];
}

function sourcesOf(client: ClientEntry, machine: Machine, projects: string[]): ConfigSource[] {
  const sources = client.places
    .filter(({ on }) => on === undefined || on === machine.platform)
    .flatMap((place) =>
      (place.scope === 'project' ? projects : [undefined]).flatMap((project) =>
        pathsOf(place.path, machine, project).map((file) => ({ client, place, file, project })),
      ),
    );
  // With the home folder as a project, a project's file is the user's own.
  const usersFiles = new Set(sources.flatMap(({ project, file }) => (project ? [] : file)));
  return sources.filter(({ project, file }) => !project || !usersFiles.has(file));
}

/** A file outside the known places is a client's if it is named as that client's are, and else anyone's. */
function namedSources(file: string): ConfigSource[] {
  const path = file.replaceAll('\\', '/');
  const tailOf = (place: ConfigPlace) =>
    place.path.slice(place.path.indexOf('/', place.path.lastIndexOf('}')));
  const places = CLIENTS.flatMap((client) =>
    client.places.filter(({ borrowed }) => !borrowed).map((place) => ({ client, place })),
  );
  const known = places.filter(({ place }) => place.scope === 'project' && path.endsWith(tailOf(place)));
  // Many programs have a settings.json or an mcp.json, but only one has a claude_desktop_config.json.
  const namesake = places.find(
    ({ place }) => OWN_FILE_NAME.test(path) && basename(place.path) === basename(path),
  );
  const anyone: ClientEntry = {
    id: UNKNOWN_CLIENT,
    label: '',
    places: [],
    variables: ['${workspaceFolder}', '${env:V}', '${V}', '{env:V}'],
    takesEffect: '',
  };
  return [
    ...known.map(({ client, place }) => ({
      client,
      place,
      file,
      project: resolve(path.slice(0, -tailOf(place).length) || '/'),
    })),
    ...(namesake ? [{ ...namesake, file }] : []),
    ...[
      ...new Set(
        places.filter(({ place }) => place.root.length === 1).map(({ place }) => place.root[0] ?? ''),
      ),
    ].map((key) => ({
      client: anyone,
      place: { scope: 'user' as const, path: file, root: [key] },
      file,
    })),
  ];
}

/** A desktop extension's switch and the user's values for it are in a file beside its folder. */
function withExtensionSettings(entry: ConfigEntry, files: ConfigFiles): ConfigEntry {
  if (entry.scope !== 'extension') return entry;
  const folder = dirname(entry.file);
  const stored = asObject(
    files.load(resolve(`${dirname(folder)} Settings`, `${basename(folder)}.json`))?.content,
  );
  return {
    ...entry,
    disabled: stored.isEnabled === false,
    extension: { folder, settings: asObject(stored.userConfig) },
  };
}
