import { formatBytes, truncate } from '../../../shared/common/format';
import { tryParseJson } from '../../../shared/common/json';
import { maskHeaders, maskUrl } from '../../../shared/masking/http';
import { Masker } from '../../../shared/masking/masker';
import { messagesIn, type RequestId } from '../../../shared/protocol/messages';
import type { HttpExchange } from '../../../shared/session/http';
import type { Source } from '../../../shared/session/journal';
import { eachLine } from '../os/lines';
import { reachOf } from '../run/reach';
import type { Recorder } from '../sessions/recorder';

const LOGGED_CHARACTERS = 10_000;
const PURPOSES: Record<string, string> = {
  GET: 'event stream',
  DELETE: 'end of session',
  OPTIONS: 'preflight',
};

interface Received {
  method: string;
  url: string;
  headers: Record<string, string>;
  body: string;
  /** More than `body` has, if that was over the limit. */
  bytes: number;
  /** It reaches no server, so its body goes to the log, and is not judged as part of a conversation. */
  isTurnedAway: boolean;
}

/** A request and the head of its answer, masked. */
export interface LoggedRequest extends HttpExchange {
  time: number;
  requestBody: string;
  /** The recording that has it. */
  session: string;
}

/** Records one request and its answer. */
export class RecordedExchange {
  /** Of the request that it brings to a server, if it brings just one. */
  readonly id?: RequestId;
  readonly #purpose: string;
  readonly #time = Date.now();
  readonly #masker = new Masker();

  constructor(
    readonly recorder: Recorder,
    readonly received: Received,
  ) {
    const { method, body, isTurnedAway } = received;
    const secrets = reachOf({ kind: 'url', ...received }).secrets();
    this.#masker.learn(...secrets);
    recorder.learnSecrets(...secrets);
    const [message, ...more] = messagesIn(tryParseJson(body));
    this.id = !isTurnedAway && message?.kind === 'request' && more.length === 0 ? message.id : undefined;
    const carried = message && 'method' in message ? message.method : undefined;
    this.#purpose = truncate(carried ?? PURPOSES[method] ?? 'request', 120);
    if (body && isTurnedAway) this.#record('stderr', `Turned away: ${this.#shownBody()}`);
    else if (body) this.#record('client', body);
  }

  /** `refusal` is the body of a response that is no success. */
  answered(response: Response, refusal?: string): LoggedRequest {
    const { method, url, headers } = this.received;
    const exchange: HttpExchange = {
      ...{ method, url: maskUrl(url), purpose: this.#purpose, id: this.id, took: Date.now() - this.#time },
      ...{ sent: maskHeaders(headers), status: response.status, body: refusal },
      received: Object.fromEntries(response.headers),
    };
    this.recorder.event({ type: 'http', run: 1, ...exchange });
    if (refusal && this.id !== undefined) this.#record('server', refusal);
    const masked = JSON.parse(this.#masker.json(JSON.stringify(exchange), 'report')) as HttpExchange;
    return { ...masked, time: this.#time, requestBody: this.#shownBody(), session: this.recorder.id };
  }

  /** Takes the chunks of a successful answer. The SDK writes each message on one line. */
  readonly sent = eachLine((line) => {
    const message = line.replace(/^data: /, '');
    if (/^[{[]/.test(message)) this.#record('server', message);
  });

  #shownBody(): string {
    const { body, bytes } = this.received;
    const masked = this.#masker.text(body);
    const isCut = masked.length > LOGGED_CHARACTERS || (body === '' && bytes > 0);
    return isCut ? `${masked.slice(0, LOGGED_CHARACTERS)}… (${formatBytes(bytes)} in all)` : masked;
  }

  /** Between the tokens of JSON, a space is as good as a line break. */
  #record(from: Source, body: string): void {
    this.recorder.lines(from, 1, Buffer.from(`${body.replace(/[\r\n]/g, ' ')}\n`));
  }
}
