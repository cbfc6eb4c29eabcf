import { IPC_CHANNEL } from '../../shared/ipc';
import type { Channel } from '../../shared/common/rpc';

const TOKEN = '#token=';

/** The token is moved out of the address, so that it reaches no bookmark or screenshot. */
function takeToken(): string | undefined {
  if (location.hash.startsWith(TOKEN)) {
    sessionStorage.setItem(TOKEN, location.hash.slice(TOKEN.length).replace(/\W/g, ''));
    history.replaceState(null, '', '/');
  }
  return sessionStorage.getItem(TOKEN) || undefined;
}

/** Electron's IPC in the app, a WebSocket in a browser. */
export function openChannel(onClose: () => void): Channel {
  const bridge = Reflect.get(window, IPC_CHANNEL) as Channel | undefined;
  if (bridge) return bridge;

  const socket = new WebSocket(`ws://${location.host}/`, takeToken());
  const opened = new Promise((resolve) => socket.addEventListener('open', resolve));
  socket.addEventListener('close', onClose);
  // Pasting a new address into this tab changes only the fragment, which loads nothing by itself.
  addEventListener('hashchange', () => location.hash.startsWith(TOKEN) && location.reload());
  return {
    post: (text) => void opened.then(() => socket.send(text)),
    on: (listener) =>
      socket.addEventListener('message', (event: MessageEvent<string>) => listener(event.data)),
  };
}
