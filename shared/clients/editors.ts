import type { ClientEntry, ConfigPlace } from './client';
import { NEW_SESSION, project, UNCONFIRMED, user } from './places';
import * as limits from './tool-limits';

const VSCODE = ['Code', 'Code - Insiders'];
const EXTENSION_HOSTS = [...VSCODE, 'Cursor', 'Windsurf'];
const ON_SAVE = 'It reconnects when the file is saved.';

/** Where an editor extension keeps a file, in each editor that can run it. */
const inEditors = (extension: string, file: string): ConfigPlace[] =>
  EXTENSION_HOSTS.map((editor) => user(`{app}/${editor}/User/globalStorage/${extension}/settings/${file}`));

const workspacesOf = (editor: string) => ({
  path: `{app}/${editor}/User/globalStorage/storage.json`,
  at: ['profileAssociations', 'workspaces'],
});

/** Editors and their extensions. */
export const EDITORS: ClientEntry[] = [
  {
    id: 'cursor',
    label: 'Cursor',
    wireName: /^cursor-vscode$/,
    program: /\/Cursor\.app\/|^Cursor Helper|\/cursor(\.exe)?$|\/cursor-agent\//i,
    isEditor: true,
    places: [project('.cursor/mcp.json'), user('~/.cursor/mcp.json')],
    variables: ['${env:V}', '${workspaceFolder}'],
    projects: [workspacesOf('Cursor')],
    logs: ['{app}/Cursor/logs/*/window*/exthost/anysphere.cursor-mcp/MCP *-{name}.log'],
    launch: { startedFrom: 'desktop', asksShellFor: 'environment', passes: 'all', cwd: 'home' },
    tools: limits.CURSOR,
    takesEffect: 'Switch the server off and on in its MCP settings, or restart it.',
  },
  {
    id: 'vscode',
    label: 'VS Code',
    wireName: /^Visual Studio Code( - Insiders)?$/,
    program:
      /\/Visual Studio Code( - Insiders)?\.app\/|\/code(-insiders)?$|\/Code( - Insiders)?\.exe$|\/\.vscode-server(-insiders)?\/(bin|cli)\//,
    isEditor: true,
    places: [
      project('.vscode/mcp.json', ['servers']),
      { ...project('.mcp.json'), borrowed: true, variables: ['${V}'] },
      ...VSCODE.flatMap((name) =>
        ['', 'profiles/*/'].map((profile) => user(`{app}/${name}/User/${profile}mcp.json`, ['servers'])),
      ),
      user('~/.vscode-server/data/User/mcp.json', ['servers']),
    ],
    variables: ['${env:V}', '${workspaceFolder}', '${input:ID}', '~'],
    projects: VSCODE.map(workspacesOf),
    logs: VSCODE.map((name) => `{app}/${name}/logs/*/window*/mcpServer.*.{name}.log`),
    launch: {
      extendsPath: true,
      startedFrom: 'desktop',
      asksShellFor: 'environment',
      passes: 'all',
      cwd: 'project',
      readsCwd: true,
    },
    tools: limits.VSCODE,
    takesEffect: 'Restart the server from "MCP: List Servers". It may ask you to trust the changed entry.',
  },
  {
    id: 'windsurf',
    label: 'Windsurf',
    wireName: /^(Windsurf|windsurf-client)$/,
    program: /\/(Windsurf|Devin)\.app\/|\/windsurf(\.exe)?$|\/extensions\/windsurf\/bin\//i,
    isEditor: true,
    places: [
      { ...project('.devin/mcp_config.json'), readOnly: UNCONFIRMED },
      user('~/.codeium/windsurf/mcp_config.json'),
      user('~/.codeium/mcp_config.json'),
      { ...user('{xdg}/devin/mcp_config.json'), readOnly: UNCONFIRMED },
      { ...user('{app}/devin/mcp_config.json'), on: 'win32', readOnly: UNCONFIRMED },
    ],
    variables: ['${env:V}', '${file:P}'],
    projects: [workspacesOf('Windsurf')],
    tools: limits.WINDSURF,
    takesEffect: "Press Refresh in its MCP panel. A team's allow-list may refuse the changed command.",
  },
  {
    id: 'zed',
    label: 'Zed',
    wireName: /^Zed$/,
    program: /\/Zed( Preview)?\.app\/|\/zed(-editor|\.exe)?$/i,
    places: [
      project('.zed/settings.json', ['context_servers']),
      { ...user('{xdg}/zed/settings.json', ['context_servers']), on: 'linux' },
      { ...user('~/.config/zed/settings.json', ['context_servers']), on: 'darwin' },
      { ...user('{app}/Zed/settings.json', ['context_servers']), on: 'win32' },
    ],
    variables: [],
    launch: {
      startedFrom: 'desktop',
      asksShellFor: 'environment',
      passes: 'all',
      cwd: 'project',
      callLimitMs: 60_000,
    },
    takesEffect: 'Switch the server off and on in its agent settings, or restart it.',
  },
  {
    id: 'cline',
    label: 'Cline',
    wireName: /^(Cline|@cline\/core)$/,
    program: /\/node_modules\/(cline|@cline\/cli[\w-]*)\/|\/bin\/cline$/,
    isExtension: true,
    places: [
      user('{CLINE_DATA_DIR|~/.cline/data}/settings/cline_mcp_settings.json'),
      ...inEditors('saoudrizwan.claude-dev', 'cline_mcp_settings.json'),
    ],
    variables: ['${env:V}'],
    launch: {
      startedFrom: 'desktop',
      asksShellFor: 'environment',
      passes: 'sdk',
      cwd: 'project',
      readsCwd: true,
      callLimitMs: 60_000,
    },
    takesEffect: ON_SAVE,
  },
  {
    id: 'roo',
    label: 'Roo Code',
    ignoresListChanged: true,
    wireName: /^Roo Code$/,
    isExtension: true,
    places: [project('.roo/mcp.json'), ...inEditors('rooveterinaryinc.roo-cline', 'mcp_settings.json')],
    variables: ['${env:V}', '${workspaceFolder}'],
    launch: {
      startedFrom: 'desktop',
      asksShellFor: 'environment',
      passes: 'sdk',
      cwd: 'project',
      readsCwd: true,
      callLimitMs: 60_000,
    },
    tools: limits.ROO,
    takesEffect: ON_SAVE,
  },
  {
    id: 'kilo',
    label: 'Kilo Code',
    wireName: /^Kilo-Code$/,
    program: /\/\.?kilo(code)?(\.exe)?$/,
    isExtension: true,
    places: [
      ...['.kilo/kilo.jsonc', '.kilo/kilo.json', 'kilo.jsonc', 'kilo.json'].map((file) =>
        project(file, ['mcp']),
      ),
      project('.kilocode/mcp.json'),
      ...['kilo.jsonc', 'kilo.json', 'config.json'].map((file) => user(`{xdg}/kilo/${file}`, ['mcp'])),
      ...inEditors('kilocode.kilo-code', 'mcp_settings.json'),
    ],
    merges: true,
    variables: ['{env:V}', '{file:P}'],
    takesEffect: NEW_SESSION,
  },
  {
    id: 'continue',
    label: 'Continue',
    ignoresListChanged: true,
    wireName: /^continue(-cli)?-client$/,
    program: /\/@continuedev\/cli\/|\/continue-binary(\.exe)?$/,
    isExtension: true,
    places: [
      ...['yaml', 'yml', 'json'].map((extension) => project(`.continue/mcpServers/*.${extension}`)),
      user('{CONTINUE_GLOBAL_DIR|~/.continue}/config.yaml'),
    ],
    variables: ['${{ secrets.V }}'],
    launch: {
      startedFrom: 'desktop',
      asksShellFor: 'path',
      passes: 'sdk',
      cwd: 'project',
      readsCwd: true,
      startupLimitMs: 20_000,
    },
    tools: limits.CONTINUE,
    takesEffect: 'Reload its config, or the editor window.',
  },
  {
    id: 'kiro',
    label: 'Kiro',
    wireName: /^Q-DEV-CLI$/,
    program: /\/Kiro\.app\/|\/kiro(-cli(-chat)?)?(\.exe)?$/i,
    isEditor: true,
    places: [project('.kiro/settings/mcp.json'), user('~/.kiro/settings/mcp.json')],
    variables: ['${V}'],
    projects: [workspacesOf('Kiro')],
    takesEffect: ON_SAVE,
  },
  {
    id: 'jetbrains',
    label: 'JetBrains',
    wireName: /^JetBrains-/,
    program:
      /\/(idea|pycharm|webstorm|goland|clion|rider|phpstorm|rubymine|rustrover|datagrip|junie)(64)?(\.exe)?$|\/jbr\/(Contents\/Home\/)?bin\/java/,
    places: [
      project('.junie/mcp/mcp.json'),
      { ...project('.ai/mcp/mcp.json'), readOnly: UNCONFIRMED },
      user('~/.junie/mcp/mcp.json'),
      { ...user('~/.ai/mcp/mcp.json'), readOnly: UNCONFIRMED },
      {
        ...user('{LOCALAPPDATA|{xdg}}/github-copilot/intellij/mcp.json', ['servers']),
        readOnly: UNCONFIRMED,
      },
    ],
    variables: [],
    takesEffect: 'Restart the IDE.',
  },
];
