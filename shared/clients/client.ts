import type { VariableSyntax } from '../configs/variables';

export type Platform = 'linux' | 'darwin' | 'win32';

/** `local` is a project's entry kept in the user's own file, so it is not under version control. */
export type Scope = 'system' | 'local' | 'project' | 'user' | 'extension';

/**
 * A path template. It starts with `~`, `{app}` (where the system keeps app settings), `{xdg}`,
 * `{project}`, `/`, or `{VARIABLE|fallback}`; `*` matches within one name; in a log's, `{name}` is the server's and `{folder}` its working directory with dashes.
 */
export type PathTemplate = string;

export interface ConfigPlace {
  scope: Scope;
  path: PathTemplate;
  on?: Platform;
  /** The keys down to the servers. `*` stands for a project folder. */
  root: string[];
  /** Another client's file, which counts only if this client has a file of its own. */
  borrowed?: true;
  /** Of the places that have this, the client reads only the first that exists. */
  excludesLater?: true;
  /** Set where it differs from the client's. */
  variables?: VariableSyntax[];
  /** Why we show the edit but do not make it. */
  readOnly?: string;
}

/** A value in a file. `{project}` and `{lowercase name}` may stand among the keys. */
export interface Lookup {
  path: PathTemplate;
  at: string[];
}

/** How a client starts a server. What is not known is left out. */
export interface LaunchHabits {
  /** `desktop`: started from an icon, so it lacks what the shell's start-up files export. */
  startedFrom: 'desktop' | 'terminal';
  /** A desktop client that asks the login shell for its `path`, or for its whole `environment`. */
  asksShellFor?: 'path' | 'environment';
  /** Which of its own variables it passes on. `sdk`: the SDK's short list. */
  passes: 'all' | 'all-but-secrets' | 'sdk' | string[];
  /** Where a server starts if its entry names no folder. `home`: unless the entry is a project's. */
  cwd: 'project' | 'home' | 'root';
  /** Set if it honours `cwd` in an entry. */
  readsCwd?: true;
  /** Whether its first message is `server/discover`. */
  opensWithProbe?: boolean;
  /** It puts an entry's PATH after its own, where others replace it. */
  extendsPath?: true;
  startupLimitMs?: number;
  callLimitMs?: number;
}

/** Something about a tool that some clients cannot take. */
export type ToolTrait =
  | 'null-field'
  | 'root-not-object'
  /** `properties` or `required` at the root of the input schema has the wrong shape. */
  | 'malformed-input-root'
  | 'malformed-output-root'
  /** Any other field that is missing or has the wrong type. */
  | 'malformed'
  | 'boolean-property'
  | 'invalid-input-schema'
  | 'invalid-output-schema'
  | 'root-union'
  /** `items` as an array, in a schema that declares a dialect which has that. */
  | 'declared-tuple'
  | 'undeclared-tuple'
  | 'array-without-items'
  | 'property-key'
  | 'older-output-dialect'
  | 'name-characters'
  | 'name-length';

/** `may-lose`: it depends on the version, the model or the details of the schema. */
export type Reaction = 'accepts' | 'may-lose' | 'loses-tool' | 'loses-all';

/** Which tools a client can offer to its model. What is not known is left out. */
export interface ToolLimits {
  reactions: Partial<Record<ToolTrait, Reaction>>;
  /** The longest name that works, counted with the prefix, in which `{server}` is the server's name. */
  name?: { prefix: string; maxLength: number };
  /** For all servers together. Some versions lift it. */
  maxTools?: number;
}

/** Everything that MCP Deck knows about one client. */
export interface ClientEntry {
  id: string;
  label: string;
  /** What it calls itself in `clientInfo.name`. */
  wireName?: RegExp;
  /** Matches the path of its executable or script, written with forward slashes. */
  program?: RegExp;
  /** Set if it runs inside an editor, whose process then starts its servers. */
  isExtension?: true;
  /** Set if it can run such extensions. */
  isEditor?: true;
  /** Where it defines servers. Of two entries with one name, the earlier wins. */
  places: ConfigPlace[];
  /** A project's entry is laid over the user's, field by field, instead of replacing it. */
  merges?: true;
  variables: VariableSyntax[];
  /** A server is off if one of these is a list with its name, or is `false`. */
  switches?: Lookup[];
  /** The project folders that it knows: the keys or items of each. */
  projects?: Lookup[];
  logs?: PathTemplate[];
  launch?: LaunchHabits;
  tools?: ToolLimits;
  /** Set if it is known to keep its old tool list after `list_changed`. */
  ignoresListChanged?: true;
  /** What the user must do before an edited entry is used. */
  takesEffect: string;
}
