import { app, BrowserWindow, nativeTheme, screen } from 'electron';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../shared/common/errors';
import { tryParseJson } from '../../shared/common/json';
import type { CommandId } from '../../shared/desktop/commands';
import { boundsWithin, MIN_SIZE, readPlacement, type Placement } from '../../shared/desktop/placement';
import { IPC_CHANNEL } from '../../shared/ipc';
import { attempt } from '../core/os/attempt';
import { logError } from '../core/os/error-log';
import { PRIVATE_FILE } from '../core/os/paths';
import type { DeckHost } from '../deck/host';
import { showEditMenu } from './menu';
import { recoverFromCrashes } from './recovery';
import { isOurPage, PAGE_URL, WEB_PREFERENCES } from './security';

const SAVE_DELAY_MS = 1000;

/** The app's one window. A closed one is destroyed, and the next is made where it was. */
export class MainWindow {
  readonly #file = join(app.getPath('userData'), 'placement.json');
  #placement: Placement = readPlacement(tryParseJson(attempt(() => readFileSync(this.#file, 'utf8')) ?? ''));
  #window?: BrowserWindow;
  #loaded: Promise<unknown> = Promise.resolve();

  constructor(readonly host: DeckHost) {}

  get hasFocus(): boolean {
    return this.#window?.isFocused() ?? false;
  }

  /** Resolves once the page has loaded, or has failed to. */
  async show(route?: readonly string[]): Promise<void> {
    const hash = route && `#/${route.map(encodeURIComponent).join('/')}`;
    const window = this.#window;
    if (window?.isMinimized()) window.restore();
    window?.show();
    if (!window) this.#load((this.#window = this.#create()), hash ?? this.#placement.hash);
    else if (window.webContents.isCrashed()) this.#load(window, hash);
    else if (hash && window.webContents.getURL() !== PAGE_URL + hash) this.#load(window, hash);
    await this.#loaded;
  }

  async run(id: CommandId): Promise<void> {
    await this.show();
    // A page may open a file picker only just after a gesture, and a native menu does not count as one.
    await this.#window?.webContents.executeJavaScript('', true);
    this.host.command(id);
  }

  #load(window: BrowserWindow, hash = ''): void {
    this.#loaded = window.loadURL(PAGE_URL + hash).catch((error: unknown) => {
      // It also fails when the user moves on or closes the window first.
      if (codeOf(error) !== 'ERR_ABORTED' && !window.isDestroyed()) logError('Loading the page', error);
    });
  }

  #create(): BrowserWindow {
    const areas = [screen.getPrimaryDisplay(), ...screen.getAllDisplays()].map(({ workArea }) => workArea);
    const window = new BrowserWindow({
      title: 'MCP Deck',
      ...boundsWithin(this.#placement.bounds, areas),
      minWidth: MIN_SIZE.width,
      minHeight: MIN_SIZE.height,
      autoHideMenuBar: true,
      // The page's own background, so that opening does not flash.
      backgroundColor: nativeTheme.shouldUseDarkColors ? '#0f1115' : '#ffffff',
      webPreferences: WEB_PREFERENCES,
    });
    if (this.#placement.isMaximized) window.maximize();
    const { webContents } = window;
    const disconnect = this.host.serve({
      post: (text) =>
        webContents.isDestroyed() || webContents.isCrashed() || webContents.send(IPC_CHANNEL, text),
      on: (listener) =>
        webContents.ipc.on(IPC_CHANNEL, ({ senderFrame }, text: unknown) => {
          if (typeof text === 'string' && senderFrame && isOurPage(senderFrame.url)) listener(text);
        }),
    });
    window.on('closed', () => {
      disconnect();
      this.#window = undefined;
    });
    webContents.on('context-menu', (_event, params) => showEditMenu(params));
    recoverFromCrashes(window, () => this.#load(window));
    this.#remember(window);
    return window;
  }

  #remember(window: BrowserWindow): void {
    const save = () => {
      clearTimeout(timer);
      if (window.isDestroyed()) return;
      // The demo's screens lead nowhere once it has ended.
      const hash = this.host.isDemo ? undefined : /#\/.*/.exec(window.webContents.getURL())?.[0];
      this.#placement = { bounds: window.getNormalBounds(), isMaximized: window.isMaximized(), hash };
      attempt(() => writeFileSync(this.#file, JSON.stringify(this.#placement), { mode: PRIVATE_FILE }));
    };
    let timer: NodeJS.Timeout | undefined;
    const saveSoon = () => {
      clearTimeout(timer);
      timer = setTimeout(save, SAVE_DELAY_MS);
    };
    window.on('resize', saveSoon).on('move', saveSoon).on('close', save);
    window.webContents.on('did-navigate-in-page', saveSoon);
  }
}
