import type { ClientEntry } from './client';
import { managed, NEW_SESSION, project, UNCONFIRMED, user } from './places';
import * as limits from './tool-limits';

const CLAUDE_STATE = '{CLAUDE_CONFIG_DIR|~}/.claude.json';
const CLAUDE_MSIX = '{LOCALAPPDATA|}/Packages/Claude_*/LocalCache/Roaming/Claude';
const CODEX_CONFIG = '{CODEX_HOME|~/.codex}/config.toml';
const GEMINI = '{GEMINI_CLI_HOME|~}/.gemini';
const COPILOT = '{COPILOT_HOME|~/.copilot}';

/** Chat apps and command-line agents. */
export const AGENTS: ClientEntry[] = [
  {
    id: 'claude-desktop',
    label: 'Claude Desktop',
    ignoresListChanged: true,
    wireName: /^claude-ai$/,
    program:
      /^(?!.*\/claude-code\/).*(\/Claude\.app\/|\/AnthropicClaude\/|\/WindowsApps\/Claude_|\/claude-desktop(\/node_modules\/electron\/.*)?$)/,
    places: [CLAUDE_MSIX, '{app}/Claude'].flatMap((folder) => [
      { ...user(`${folder}/claude_desktop_config.json`), excludesLater: true as const },
      {
        scope: 'extension' as const,
        path: `${folder}/Claude Extensions/*/manifest.json`,
        root: ['server', 'mcp_config'],
        variables: ['${__dirname}', '${user_config.K}', '${workspaceFolder}', '${V}'],
        readOnly: 'It is an extension, which Claude Desktop manages itself',
      },
    ]),
    variables: [],
    logs: ['~/Library/Logs/Claude', `${CLAUDE_MSIX}/logs`, '{app}/Claude/logs'].map(
      (folder) => `${folder}/mcp-server-{name}.log`,
    ),
    launch: {
      startedFrom: 'desktop',
      asksShellFor: 'path',
      passes: 'sdk',
      cwd: 'root',
      startupLimitMs: 60_000,
      callLimitMs: 60_000,
    },
    tools: limits.CLAUDE_DESKTOP,
    takesEffect:
      'Quit it fully and open it again. It can write over the edit while it runs, so it is best quit first.',
  },
  {
    id: 'claude-code',
    label: 'Claude Code',
    wireName: /^claude-code$/,
    program: /\/(@anthropic-ai|Claude)\/claude-code[/-]|\/claude\/versions\/|(^|\/)claude(\.exe)?$/,
    places: [
      ...managed({
        linux: '/etc/claude-code/managed-mcp.json',
        darwin: '/Library/Application Support/ClaudeCode/managed-mcp.json',
        win32: '{PROGRAMFILES|}/ClaudeCode/managed-mcp.json',
      }),
      { scope: 'local', path: CLAUDE_STATE, root: ['projects', '*', 'mcpServers'] },
      project('.mcp.json'),
      user(CLAUDE_STATE),
    ],
    variables: ['${V}'],
    switches: [
      ...['disabledMcpServers', 'disabledMcpjsonServers'].map((list) => ({
        path: CLAUDE_STATE,
        at: ['projects', '{project}', list],
      })),
      ...['settings.json', 'settings.local.json'].map((file) => ({
        path: `{project}/.claude/${file}`,
        at: ['disabledMcpjsonServers'],
      })),
    ],
    projects: [{ path: CLAUDE_STATE, at: ['projects'] }],
    logs: [
      '{XDG_CACHE_HOME|~/.cache}/claude-cli-nodejs',
      '~/Library/Caches/claude-cli-nodejs',
      '{LOCALAPPDATA|}/claude-cli-nodejs/Cache',
    ].map((folder) => `${folder}/{folder}/mcp-logs-{name}/*.jsonl`),
    launch: {
      opensWithProbe: true,
      startedFrom: 'terminal',
      passes: 'all',
      cwd: 'project',
      startupLimitMs: 30_000,
    },
    tools: limits.CLAUDE_CODE,
    takesEffect: NEW_SESSION,
  },
  {
    id: 'codex',
    label: 'Codex',
    ignoresListChanged: true,
    wireName: /^codex-mcp-client$/,
    program: /(^|\/)codex(-(x86_64|aarch64)-[\w-]+)?(\.exe)?$|\/@openai\/codex[/-]/,
    places: [project('.codex/config.toml', ['mcp_servers']), user(CODEX_CONFIG, ['mcp_servers'])],
    merges: true,
    variables: [],
    projects: [{ path: CODEX_CONFIG, at: ['projects'] }],
    launch: {
      opensWithProbe: true,
      startedFrom: 'terminal',
      passes: ['HOME', 'LANG', 'LC_ALL', 'LOGNAME', 'PATH', 'SHELL', 'TERM', 'TMPDIR', 'TZ', 'USER'],
      cwd: 'project',
      readsCwd: true,
      callLimitMs: 300_000,
    },
    tools: limits.CODEX,
    takesEffect: NEW_SESSION,
  },
  {
    id: 'gemini-cli',
    label: 'Gemini CLI',
    wireName: /^gemini-cli-mcp-client$/,
    program: /\/\.?bin\/gemini$|\/@google\/gemini-cli\//,
    places: [
      ...managed({
        linux: '/etc/gemini-cli/settings.json',
        darwin: '/Library/Application Support/GeminiCli/settings.json',
        win32: '{PROGRAMDATA|}/gemini-cli/settings.json',
      }),
      project('.gemini/settings.json'),
      user(`${GEMINI}/settings.json`),
    ],
    variables: ['${V}', '$V'],
    switches: [
      { path: `${GEMINI}/mcp-server-enablement.json`, at: ['{lowercase name}', 'enabled'] },
      ...[GEMINI, '{project}/.gemini'].map((folder) => ({
        path: `${folder}/settings.json`,
        at: ['mcp', 'excluded'],
      })),
    ],
    projects: [
      { path: `${GEMINI}/projects.json`, at: ['projects'] },
      { path: `${GEMINI}/trustedFolders.json`, at: [] },
    ],
    launch: {
      opensWithProbe: false,
      startedFrom: 'terminal',
      passes: 'all-but-secrets',
      cwd: 'project',
      readsCwd: true,
      startupLimitMs: 600_000,
      callLimitMs: 600_000,
    },
    tools: limits.GEMINI_CLI,
    takesEffect: NEW_SESSION,
  },
  {
    id: 'opencode',
    label: 'opencode',
    wireName: /^opencode$/,
    program: /(^|\/)\.?opencode(-cli)?(\.exe)?$/,
    places: [
      ...['.opencode/', ''].flatMap((folder) =>
        ['jsonc', 'json'].map((type) => project(`${folder}opencode.${type}`, ['mcp'])),
      ),
      ...['jsonc', 'json'].map((type) => user(`{xdg}/opencode/opencode.${type}`, ['mcp'])),
    ],
    merges: true,
    variables: ['{env:V}', '{file:P}'],
    launch: {
      opensWithProbe: false,
      startedFrom: 'terminal',
      passes: 'all',
      cwd: 'project',
      startupLimitMs: 30_000,
      callLimitMs: 60_000,
    },
    tools: limits.OPENCODE,
    takesEffect: NEW_SESSION,
  },
  {
    id: 'copilot-cli',
    label: 'Copilot CLI',
    wireName: /^(copilot-cli|github-copilot-developer)$/,
    program: /\/@github\/copilot(-(linux|darwin|win32)[\w-]+)?\/|\/copilot(\.exe)?$/,
    places: [
      { ...project('.mcp.json'), borrowed: true },
      project('.github/mcp.json'),
      user(`${COPILOT}/mcp-config.json`),
    ],
    variables: ['${V}', '$V'],
    switches: [{ path: `${COPILOT}/settings.json`, at: ['disabledMcpServers'] }],
    projects: [{ path: `${COPILOT}/permissions-config.json`, at: ['locations'] }],
    launch: {
      opensWithProbe: true,
      startedFrom: 'terminal',
      passes: 'all',
      cwd: 'project',
      readsCwd: true,
      startupLimitMs: 65_000,
      callLimitMs: 180_000,
    },
    tools: limits.COPILOT_CLI,
    takesEffect: NEW_SESSION,
  },
  {
    id: 'goose',
    label: 'Goose',
    wireName: /^goose(-cli|-desktop)?$/,
    program: /(^|\/)goosed?(\.exe)?$/,
    places: [
      user('{xdg}/goose/config.yaml', ['extensions']),
      { ...user('{app}/Block/goose/config/config.yaml', ['extensions']), on: 'win32' },
    ],
    variables: [],
    takesEffect: 'Restart it.',
  },
  {
    id: 'lm-studio',
    label: 'LM Studio',
    program: /\/LM Studio\.app\/|\/LM Studio\.exe$|\/lm-studio$|\/\.lmstudio\/\.internal\//,
    places: ['~/.lmstudio/mcp.json', '~/.cache/lm-studio/mcp.json'].map((path) => ({
      ...user(path),
      readOnly: UNCONFIRMED,
    })),
    variables: [],
    takesEffect: 'Save the file in its own editor.',
  },
];
