import { app, dialog, Menu, nativeImage, Tray, type MenuItemConstructorOptions as Item } from 'electron';
import type { DeckState } from '../../shared/api';
import { toErrorData } from '../../shared/common/errors';
import { formatCount } from '../../shared/common/format';
import { menuLabel } from '../../shared/desktop/native-text';
import { TRAY_PIXELS, trayBitmap } from '../../shared/desktop/tray-image';
import { byTrouble, isTroubled, type HealthLevel } from '../../shared/health/health';
import type { InstanceView } from '../../shared/health/instance-view';
import { outputOf } from '../core/os/spawn';
import type { MainWindow } from './window';

const SERVERS_SHOWN = 20;
/** A reason may hold an age that counts up, and replacing the menu closes it on some desktops. */
const REWORD_MS = 10_000;
const BUS_TIMEOUT_MS = 2000;
const SHAPES: Record<HealthLevel, string> = { failing: '■', warning: '▲', ok: '●', unknown: '○' };

/** Electron makes an icon without complaint where nothing shows it, as in plain GNOME. */
export async function desktopHasTray(): Promise<boolean> {
  if (process.platform !== 'linux') return true;
  const question = [
    ...['--session', '--print-reply', '--dest=org.freedesktop.DBus', '/org/freedesktop/DBus'],
    ...['org.freedesktop.DBus.NameHasOwner', 'string:org.kde.StatusNotifierWatcher'],
  ];
  // Without dbus-send or a session bus there is no tray either.
  return (await outputOf('dbus-send', question, BUS_TIMEOUT_MS).catch(() => '')).includes('boolean true');
}

function imageOf(level: HealthLevel) {
  const isMac = process.platform === 'darwin';
  const size = { width: TRAY_PIXELS, height: TRAY_PIXELS, scaleFactor: isMac ? 2 : 1 };
  const image = nativeImage.createFromBitmap(Buffer.from(trayBitmap(level)), size);
  if (isMac) image.setTemplateImage(true);
  return image;
}

function summaryOf(instances: InstanceView[]): string {
  const troubled = instances.filter(({ health }) => isTroubled(health)).length;
  const running = instances.filter(({ state }) => state === 'running').length;
  return `${formatCount(running)} running${troubled > 0 ? `, ${formatCount(troubled)} in trouble` : ''}`;
}

/** A failed restart shows in the instance's health. */
function showFailure(error: unknown): void {
  const { code, message } = toErrorData(error);
  if (code !== 'bad-build') void dialog.showMessageBox({ type: 'error', message });
}

/** The worst health as an icon, and the servers as its menu. */
export class DeckTray {
  #tray?: Tray;
  #drawn?: { level: HealthLevel; facts: string; words: string; time: number };

  constructor(readonly window: MainWindow) {}

  update({ instances, preferences }: DeckState): void {
    if (!preferences.tray) return this.close();
    const facts = String(
      instances.map((view) => [
        view.id,
        view.key,
        view.state,
        view.health.level,
        view.health.rule,
        view.canRestart,
      ]),
    );
    const words = String(instances.map(({ health, client }) => [health.reason, client.label]));
    const [drawn, time] = [this.#drawn, Date.now()];
    if (drawn?.facts === facts && (drawn.words === words || time - drawn.time < REWORD_MS)) return;

    const sorted = instances.toSorted(byTrouble);
    const level = sorted[0]?.health.level ?? 'unknown';
    const tray = (this.#tray ??= this.#create(level));
    if (drawn && drawn.level !== level) tray.setImage(imageOf(level));
    tray.setToolTip(`MCP Deck: ${summaryOf(sorted)}`);
    tray.setContextMenu(Menu.buildFromTemplate(this.#menu(sorted)));
    this.#drawn = { level, facts, words, time };
  }

  close(): void {
    this.#tray?.destroy();
    this.#tray = this.#drawn = undefined;
  }

  #create(level: HealthLevel): Tray {
    const tray = new Tray(imageOf(level));
    // On macOS a click opens the menu.
    if (process.platform !== 'darwin') tray.on('click', () => void this.window.show());
    return tray;
  }

  #menu(sorted: InstanceView[]): Item[] {
    const more = sorted.length - SERVERS_SHOWN;
    const overview = {
      label: `${formatCount(more)} more…`,
      click: () => void this.window.show(['overview']),
    };
    return [
      { label: summaryOf(sorted), enabled: false },
      ...sorted.slice(0, SERVERS_SHOWN).map((view) => this.#item(view)),
      ...(more > 0 ? [overview] : []),
      { type: 'separator' },
      { label: 'Open MCP Deck', click: () => void this.window.show() },
      { label: 'Quit', click: () => app.quit() },
    ];
  }

  #item({ key, id = '', name, own, live, canRestart, client, health }: InstanceView): Item {
    const { host } = this.window;
    const route = ['instance', key, ...(isTroubled(health) ? ['doctor'] : [])];
    return {
      label: menuLabel(`${SHAPES[health.level]} ${name}${own ? '' : ` (${client.label})`}: ${health.reason}`),
      submenu: [
        { label: 'Show', click: () => void this.window.show(route) },
        own && !live
          ? { label: 'Start', click: () => void host.api?.start(name).catch(showFailure) }
          : {
              label: 'Restart',
              enabled: live && canRestart,
              click: () => void host.api?.restart(id).catch(showFailure),
            },
      ],
    };
  }
}
