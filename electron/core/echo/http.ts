import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { codeOf, DeckError, messageOf } from '../../../shared/common/errors';
import { asObject, tryParseJson } from '../../../shared/common/json';
import type { RequestId } from '../../../shared/protocol/messages';
import { logged } from '../os/error-log';
import type { EchoClientOptions } from './clients';
import { EchoEndpoint, type Route } from './endpoint';
import { RecordedExchange, type LoggedRequest } from './exchange';
import { ECHO_PATH, MAX_BODY_BYTES, refusal, refuseBadRequest, refuseForeignRequest } from './refusals';

export interface HttpEchoOptions extends EchoClientOptions {
  host: string;
  port: number;
  onRequest?: (request: LoggedRequest) => void;
}

export interface HttpEcho {
  url: string;
  isLoopback: boolean;
  close(): Promise<void>;
}

/** What is past the limit is read and dropped, or the client would see a reset in place of the refusal. */
async function readBody(incoming: IncomingMessage): Promise<{ body: string; bytes: number }> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of incoming as AsyncIterable<Buffer>)
    if ((bytes += chunk.length) <= MAX_BODY_BYTES) chunks.push(chunk);
  return { body: bytes > MAX_BODY_BYTES ? '' : new TextDecoder().decode(Buffer.concat(chunks)), bytes };
}

function headersOf({ headersDistinct }: IncomingMessage): Headers {
  return new Headers(Object.entries(headersDistinct).map(([name, values = []]) => [name, values.join(', ')]));
}

/** The SDK refuses with the id null. With the request's own, a recording shows what was refused. */
async function refusalText(response: Response, id?: RequestId): Promise<string> {
  const error = asObject(tryParseJson(await response.text()));
  return JSON.stringify({ ...error, id: id ?? error.id });
}

async function stream(
  response: Response,
  to: ServerResponse,
  exchange: RecordedExchange,
  signal: AbortSignal,
) {
  if (!response.body) return void to.end();
  to.flushHeaders();
  const body = Readable.fromWeb(response.body);
  const sending = pipeline(body, to, { signal });
  body.on('data', exchange.sent);
  // A client may leave in the middle of a stream.
  await sending.catch(() => {});
  exchange.sent(Buffer.from('\n'));
}

function cannotListen(error: unknown, { host, port }: HttpEchoOptions): DeckError {
  return codeOf(error) === 'EADDRINUSE'
    ? new DeckError('port-taken', `Port ${port} is in use on ${host}. Choose another, or 0 for any free one`)
    : new DeckError('cannot-listen', `Cannot listen on ${host}, port ${port} (${messageOf(error)})`);
}

export async function serveEchoOnHttp(options: HttpEchoOptions): Promise<HttpEcho> {
  const server = createServer();
  try {
    await once(server.listen(options.port, options.host), 'listening');
  } catch (error) {
    throw cannotListen(error, options);
  }
  // From here on an error is one connection that could not be accepted.
  server.on('error', logged('Accepting a connection to the echo server'));
  const { address, port } = server.address() as AddressInfo;
  const hostname = isIPv6(address) ? `[${address}]` : address;
  const isLoopback = address === '::1' || address.startsWith('127.');
  const url = `http://${['0.0.0.0', '::'].includes(address) ? 'localhost' : hostname}:${port}${ECHO_PATH}`;
  const endpoint = new EchoEndpoint(url, options);

  async function serve(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const { method = '', url: path = '' } = incoming;
    const headers = headersOf(incoming);
    const { body, bytes } = await readBody(incoming);
    const foreign = refuseForeignRequest(incoming, isLoopback ? hostname : undefined);
    const refused = foreign ?? refuseBadRequest(incoming, bytes);
    const { client, answer }: Route = refused
      ? { client: endpoint.clientOf(headers, body), answer: refused }
      : await endpoint.route(
          new Request(url, { method, headers, body: method === 'POST' ? body : null }),
          body,
        );

    await endpoint.clients.during(client, async () => {
      const exchange = new RecordedExchange(client.recording.recorder, {
        ...{ method, body, bytes, isTurnedAway: answer instanceof Response },
        url: `http://${headers.get('host')}${path}`,
        headers: Object.fromEntries(headers),
      });
      const response = answer instanceof Response ? answer : await answer();
      const origin = headers.get('origin');
      if (origin && !foreign) {
        response.headers.set('Access-Control-Allow-Origin', origin);
        response.headers.set('Access-Control-Expose-Headers', 'Mcp-Session-Id');
      }
      const text = response.ok ? undefined : await refusalText(response, exchange.id);
      const logged = exchange.answered(response, text);
      options.onRequest?.(logged);
      outgoing.writeHead(response.status, Object.fromEntries(response.headers));
      if (text) outgoing.end(text);
      else await stream(response, outgoing, exchange, client.ended.signal);
      const wasNeverOpened = client.transport && client.transport.sessionId === undefined;
      if (wasNeverOpened || (method === 'DELETE' && response.ok)) endpoint.clients.end(client, 'client');
    });
  }

  server.on('request', (incoming, outgoing) => {
    serve(incoming, outgoing).catch(async (error: unknown) => {
      if (outgoing.headersSent) return void outgoing.destroy();
      const text = await refusal(500, messageOf(error)).text();
      outgoing.writeHead(500, { 'Content-Type': 'application/json' }).end(text);
    });
  });

  return {
    url,
    isLoopback,
    async close() {
      server.close().closeAllConnections();
      await endpoint.close();
    },
  };
}
