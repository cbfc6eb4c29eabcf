import { contextBridge, ipcRenderer } from 'electron';
import type { Channel } from '../../shared/common/rpc';
import { IPC_CHANNEL } from '../../shared/ipc';

const channel: Channel = {
  post: (text) => ipcRenderer.send(IPC_CHANNEL, text),
  on: (listener) => void ipcRenderer.on(IPC_CHANNEL, (_event, text: string) => listener(text)),
};

contextBridge.exposeInMainWorld(IPC_CHANNEL, channel);

declare const window: {
  history: { go(delta: number): void };
  addEventListener(type: 'mouseup', listener: (event: Event & { button: number }) => void): void;
};

// A mouse's side buttons. Unlike Electron's `app-command`, this also works on macOS.
window.addEventListener('mouseup', (event) => {
  if (event.button !== 3 && event.button !== 4) return;
  event.preventDefault();
  window.history.go(event.button === 3 ? -1 : 1);
});
