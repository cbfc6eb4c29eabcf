import {
  createMcpHandler,
  isLegacyRequest,
  ProtocolErrorCode,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { randomUUID } from 'node:crypto';
import { asObject, tryParseJson } from '../../../shared/common/json';
import { asImplementation, messagesIn, META } from '../../../shared/protocol/messages';
import { EchoClients, type EchoClient, type EchoClientOptions } from './clients';
import { METHODS, refusal } from './refusals';
import { echoServer } from './server';

/** What the SDKs answer to a session that they do not know. */
const NO_SUCH_SESSION = -32001;

export interface Route {
  client: EchoClient;
  /** A response, where it is settled without a server. */
  answer: Response | (() => Promise<Response>);
}

/** Decides which client a request belongs to, and who answers it. */
export class EchoEndpoint {
  readonly clients: EchoClients;
  readonly #bodies = new WeakMap<Request, string>();
  readonly #newServer = () => echoServer(({ http }) => http?.req && this.#bodies.get(http.req));
  readonly #modern = createMcpHandler(this.#newServer, { legacy: 'reject' });

  constructor(url: string, options: EchoClientOptions) {
    this.clients = new EchoClients(url, options);
  }

  /** The client behind a request that opens no session. */
  clientOf(headers: Headers, body: string): EchoClient {
    const session = this.#session(headers);
    if (session) return session;
    const [first] = messagesIn(tryParseJson(body));
    const params = first && 'params' in first ? first.params : {};
    const info = asImplementation(asObject(params._meta)[META.clientInfo] ?? params.clientInfo);
    const key = JSON.stringify([info, headers.get('user-agent')]);
    return this.clients.find(key) ?? this.clients.begin(key);
  }

  async route(request: Request, body: string): Promise<Route> {
    const { headers, method } = request;
    this.#bodies.set(request, body);
    const by = (answer: Route['answer']) => ({ client: this.clientOf(headers, body), answer });
    if (method === 'OPTIONS') return by(preflight(headers));
    if (!(await isLegacyRequest(request))) return by(() => this.#modern.fetch(request));

    const transport = this.#session(headers)?.transport;
    if (transport) return by(() => transport.handleRequest(request));
    if (headers.has('mcp-session-id'))
      return by(refusal(404, 'Session not found. Send initialize again, without the id', NO_SUCH_SESSION));

    const frame = tryParseJson(body);
    if (messagesIn(frame).some((message) => message.kind === 'request' && message.method === 'initialize'))
      return this.#open(request);
    return by(
      method === 'POST' && frame === undefined
        ? refusal(400, 'The body is not JSON', ProtocolErrorCode.ParseError)
        : refusal(400, 'The Mcp-Session-Id header is missing. The answer to initialize gives its value'),
    );
  }

  async close(): Promise<void> {
    await this.#modern.close();
    this.clients.endAll();
  }

  #session(headers: Headers): EchoClient | undefined {
    const client = this.clients.find(headers.get('mcp-session-id') ?? '');
    return client?.transport && client;
  }

  async #open(request: Request): Promise<Route> {
    const id = randomUUID();
    const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: () => id });
    await this.#newServer().connect(transport);
    return { client: this.clients.begin(id, transport), answer: () => transport.handleRequest(request) };
  }
}

/** A page on loopback may send whatever headers it likes. */
function preflight(headers: Headers): Response {
  return new Response(null, {
    status: 204,
    headers: {
      'Access-Control-Allow-Methods': METHODS.join(', '),
      'Access-Control-Allow-Headers': headers.get('access-control-request-headers') ?? '',
    },
  });
}
