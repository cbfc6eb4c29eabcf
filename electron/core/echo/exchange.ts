import { formatBytes } from '../../../shared/format';
import { tryParseJson } from '../../../shared/json';
import { Masker } from '../../../shared/masking/masker';
import { isSecretVariable, MASK } from '../../../shared/masking/names';
import { eachLine } from '../lines';
import type { Visit } from './visits';

const LOGGED_CHARACTERS = 10_000;

interface Received {
  url: string;
  method: string;
  path: string;
  headers: Headers;
  body: string;
  bytes: number;
}

/** A request and the status of its answer, masked. */
export interface LoggedRequest {
  time: number;
  method: string;
  path: string;
  headers: Record<string, string>;
  body: string;
  status: number;
  /** The recording that has it. */
  session: string;
}

/** Records one request and its answer. */
export class Exchange {
  readonly #time = Date.now();
  readonly #masker = new Masker();
  #isStream = false;

  constructor(
    readonly visit: Visit,
    readonly received: Received,
  ) {
    const { headers, body } = received;
    const secrets = [...headers].flatMap(([name, value]) => (isSecretVariable(name) ? value.split(' ') : []));
    this.#masker.learnValues(secrets);
    if (body) this.#record('client', body);
  }

  answered({ status, headers }: Response): LoggedRequest {
    const { method, path, body, bytes } = this.received;
    this.#isStream = headers.get('content-type') === 'text/event-stream';
    const masker = this.#masker;
    const masked = tryParseJson(body) === undefined ? masker.text(body) : masker.json(body);
    const isCut = masked.length > LOGGED_CHARACTERS || (body === '' && bytes > 0);
    return {
      ...{
        time: this.#time,
        method,
        path: masker.text(path),
        status,
        session: this.visit.recording.recorder.id,
      },
      headers: Object.fromEntries(
        [...this.received.headers].map(([n, v]) => [n, isSecretVariable(n) ? MASK : v]),
      ),
      body: isCut ? `${masked.slice(0, LOGGED_CHARACTERS)}… (${formatBytes(bytes)} in all)` : masked,
    };
  }

  sent(chunk: Buffer): void {
    if (this.#isStream) this.#readEvents(chunk);
    else this.#record('server', chunk.toString());
  }

  /** The SDK writes each message as one line of data. */
  readonly #readEvents = eachLine(
    (line) => line.startsWith('data: ') && this.#record('server', line.slice(6)),
  );

  /** Between the tokens of JSON, a space is as good as a line break. */
  #record(from: 'client' | 'server', body: string): void {
    this.visit.recording.recorder.lines(from, 1, Buffer.from(`${body.replace(/[\r\n]/g, ' ')}\n`));
  }
}
