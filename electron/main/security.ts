import { app, protocol, session, type WebPreferences } from 'electron';
import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { builtFile } from '../core/os/paths';

/** A scheme of our own, because a file:// page may read other files. */
const SCHEME = 'deck';

/** `npm run dev` serves the renderer with hot reload. A packaged app never loads from elsewhere. */
export const PAGE_URL =
  (!app.isPackaged || process.defaultApp ? process.env.MCPDECK_DEV_URL : undefined) ?? `${SCHEME}://app/`;

const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
};

export const WEB_PREFERENCES: WebPreferences = {
  preload: builtFile('preload.cjs'),
  sandbox: true,
  contextIsolation: true,
  nodeIntegration: false,
  webviewTag: false,
  // It would download dictionaries.
  spellcheck: false,
};

export function isOurPage(url: string): boolean {
  return url.startsWith(PAGE_URL);
}

/** Must run before the app is ready. */
export function registerScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ]);
}

async function serveFile({ url }: Request): Promise<Response> {
  const { pathname } = new URL(url);
  const path = pathname === '/' ? '/index.html' : pathname;
  const type = TYPES[extname(path)];
  const isBuiltFile = type !== undefined && /^(\/\w[\w.-]*)+$/.test(path);
  // A file that cannot be read is answered with 404.
  const body = isBuiltFile ? await readFile(builtFile(`renderer${path}`)).catch(() => undefined) : undefined;
  return body && type
    ? new Response(new Uint8Array(body), { headers: { 'Content-Type': type } })
    : new Response(null, { status: 404 });
}

/** Denies everything but showing our page, and copying and saving from it. The page's own CSP is in its HTML. */
export function lockDown(): void {
  protocol.handle(SCHEME, serveFile);
  const isAllowed = (permission: string) => permission === 'clipboard-sanitized-write';
  const { defaultSession } = session;
  defaultSession.setPermissionRequestHandler((_contents, permission, answer) =>
    answer(isAllowed(permission)),
  );
  defaultSession.setPermissionCheckHandler((_contents, permission) => isAllowed(permission));
  defaultSession.setSpellCheckerLanguages([]);
  defaultSession.on('will-download', (event, item) => {
    // Only what the page itself made, and then Electron asks where to save it.
    if (!item.getURL().startsWith(`blob:${PAGE_URL}`)) event.preventDefault();
  });

  app.on('web-contents-created', (_event, contents) => {
    contents.setWindowOpenHandler(() => ({ action: 'deny' }));
    contents.on('will-attach-webview', (event) => event.preventDefault());
    contents.on('will-frame-navigate', (event) => {
      const isReload = event.isMainFrame && event.url === contents.getURL();
      if (!isReload) event.preventDefault();
    });
  });
}
