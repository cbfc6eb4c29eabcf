import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocketServer } from 'ws';
import { builtFile } from '../core/os/paths';
import type { DeckHost } from '../deck/host';
import { servePageFiles } from './page-files';
import { MAX_CALL_BYTES, webSocketChannel } from './socket-channel';

/** Far more than browsers open, and few enough to leave descriptors for the servers. */
const MAX_CONNECTIONS = 512;
/** Any port, because an SSH tunnel may forward a different one. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;

const HEADERS = {
  // The page carries the rest of the policy; this directive works only as a header.
  'Content-Security-Policy': "frame-ancestors 'none'",
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
};

export interface WebServer {
  url: string;
  /** Leads to `url` once. A browser's command line is public, so the token must not be on it. */
  singleUseUrl: string;
  close(): void;
}

/** The Host check defeats DNS rebinding; the Origin check, other pages in the user's browser. */
function isFromOurPage({ headers: { host = '', origin } }: IncomingMessage): boolean {
  return LOOPBACK_HOST.test(host) && (origin === undefined || origin === `http://${host}`);
}

function isSame(given: string | undefined, secret: string): boolean {
  const bytes = Buffer.from(given ?? '');
  return bytes.length === secret.length && timingSafeEqual(bytes, Buffer.from(secret));
}

/** Serves the renderer to a browser on this machine. Only the WebSocket carries data, and it needs the token. */
export async function serveWeb(host: Pick<DeckHost, 'serve'>, port: number): Promise<WebServer> {
  const token = randomBytes(24).toString('hex');
  const entrance = `/enter/${randomBytes(24).toString('hex')}`;
  let isEntranceOpen = true;
  const files = servePageFiles(builtFile('renderer'));
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_CALL_BYTES });

  const server = createServer((request, response) => {
    for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value);
    if (!isFromOurPage(request))
      return void response.writeHead(403).end('MCP Deck answers only its own page, on loopback.\n');
    if (!isEntranceOpen || !isSame(request.url, entrance)) return files(request, response);
    isEntranceOpen = false;
    response.writeHead(302, { Location: `/#token=${token}` }).end();
  });

  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => {});
    const { origin, 'sec-websocket-protocol': given } = request.headers;
    if (origin === undefined || !isFromOurPage(request) || !isSame(given, token)) {
      return void socket.end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n', () => socket.destroy());
    }
    sockets.handleUpgrade(request, socket, head, (client) => {
      const disconnect = host.serve(webSocketChannel(client));
      client.on('error', () => {}).on('close', disconnect);
    });
  });

  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(port, '127.0.0.1'), 'listening');
  // From here on an error is one connection that could not be accepted.
  server.on('error', () => {});
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url: `${origin}/#token=${token}`,
    singleUseUrl: origin + entrance,
    close() {
      for (const client of sockets.clients) client.terminate();
      server.close().closeAllConnections();
    },
  };
}
