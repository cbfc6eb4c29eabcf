import { app, dialog, type BrowserWindow } from 'electron';
import { logError } from '../core/os/error-log';

const CRASH_WINDOW_MS = 60_000;
/** After so many, the screen itself is taken to be the cause. */
const RELOADS = 2;

/** Reloads a crashed page, then tries the overview, and then asks. Servers are the main process's, so none notices. */
export function recoverFromCrashes(window: BrowserWindow, loadOverview: () => void): void {
  let crashTimes: number[] = [];

  async function recover(reason: string): Promise<void> {
    if (window.isDestroyed()) return;
    crashTimes = [...crashTimes.filter((time) => Date.now() - time < CRASH_WINDOW_MS), Date.now()];
    if (crashTimes.length <= RELOADS) return window.webContents.reload();
    if (crashTimes.length === RELOADS + 1) return loadOverview();
    const { response } = await dialog.showMessageBox(window, {
      type: 'error',
      message: 'The window keeps crashing',
      detail: `The last reason was "${reason}". Servers are still running and being recorded.`,
      buttons: ['Try again', 'Quit'],
      cancelId: 0,
    });
    if (response === 1) app.quit();
    else if (!window.isDestroyed()) loadOverview();
  }

  window.webContents.on('render-process-gone', (_event, { reason, exitCode }) => {
    if (reason === 'clean-exit') return;
    logError('The page crashed', `${reason}, with exit code ${exitCode}`);
    // Chromium is still cleaning up the dead process during this event.
    setImmediate(() => void recover(reason));
  });
}
