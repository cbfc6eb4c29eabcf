import stripAnsi from 'strip-ansi';
import { endOfJsonString } from '../json';
import { findSecrets, findTokens, MIN_SECRET_LENGTH, SECRET_HINTS, type Span } from './find';
import { isSecretFlag, isSecretName, isSecretVariable, MASK } from './names';

const SCHEMA_FIELDS = new Set(['inputSchema', 'outputSchema', 'requestedSchema']);
const NO_STRING = { text: '', isKey: false };

function maskSpans(text: string, spans: Span[]): string {
  let masked = '';
  let copied = 0;
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    if (start >= copied) masked += text.slice(copied, start) + MASK;
    copied = Math.max(copied, end);
  }
  return masked + text.slice(copied);
}

/** Encoders differ in what they escape, but none escapes letters and digits. */
function unescapedPart(secret: string): string {
  return secret.split(/[^A-Za-z\d]+/).reduce((a, b) => (b.length > a.length ? b : a));
}

/** Masks the secrets that it was told of, and those that a name or a shape gives away. */
export class Masker {
  readonly #known = new Set<string>();
  #hints = new RegExp(SECRET_HINTS, 'i');

  /** Takes note of the secrets in a command's environment and arguments. */
  learn(env: Record<string, string | undefined>, args: string[]): void {
    const pairs = Object.entries(env).map(([name, value]) => [isSecretVariable(name), value ?? ''] as const);
    const flags = args.map(
      (arg, index) => [isSecretFlag(args[index - 1] ?? '') && !arg.startsWith('--'), arg] as const,
    );
    const assignments = args.flatMap((arg) => {
      const [, name, value] = /^([\w-]+)=(.*)$/s.exec(arg) ?? [];
      return name && value ? [[isSecretVariable(name), value] as const] : [];
    });
    for (const [isSecret, value] of [...pairs, ...flags, ...assignments]) {
      if (isSecret) this.#remember(value);
      if (this.mayHoldSecret(value))
        findSecrets(value).forEach((span) => this.#remember(value.slice(...span)));
    }
    this.#compileHints();
  }

  /** Takes note of values that are to be masked whatever they are called. */
  learnValues(values: string[]): void {
    for (const value of values) this.#remember(value);
    this.#compileHints();
  }

  /** With `Masker.knowing`, lets another thread mask as this one does. */
  get known(): string[] {
    return [...this.#known];
  }

  static knowing(known: string[]): Masker {
    const masker = new Masker();
    for (const form of known) masker.#known.add(form);
    masker.#compileHints();
    return masker;
  }

  #compileHints(): void {
    this.#hints = new RegExp(
      [SECRET_HINTS, ...new Set(Array.from(this.#known, unescapedPart))].join('|'),
      'i',
    );
  }

  #remember(secret: string): void {
    const escaped = JSON.stringify(secret).slice(1, -1);
    const asciiOnly = escaped.replace(
      /[^ -~]/g,
      (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
    const inUrl = new URLSearchParams({ _: secret }).toString().slice(2);
    const forms = [secret, escaped, asciiOnly, inUrl, inUrl.replaceAll('+', '%20'), ...secret.split(/\r?\n/)];
    for (const form of forms) if (form.length >= MIN_SECRET_LENGTH) this.#known.add(form);
  }

  /** False means that nothing in the text, be it plain or JSON, needs masking. */
  mayHoldSecret(text: string): boolean {
    return this.#hints.test(text);
  }

  text(text: string, find = findSecrets): string {
    if (text.length < MIN_SECRET_LENGTH || !this.mayHoldSecret(text)) return text;
    const spans = find(text);
    for (const secret of this.#known) {
      for (let at = text.indexOf(secret); at !== -1; at = text.indexOf(secret, at + secret.length)) {
        spans.push([at, at + secret.length]);
      }
    }
    return spans.length > 0 ? maskSpans(text, spans) : text;
  }

  /** Colour codes can sit between a name and its value. A line where they hide a secret loses them. */
  colouredText(text: string): string {
    if (!text.includes('\x1b')) return this.text(text);
    const plain = stripAnsi(text);
    const masked = this.text(plain);
    return masked === plain ? this.text(text) : masked;
  }

  /** For the start of a longer text: also drops an ending that could be the first half of a secret. */
  cutText(text: string): string {
    let masked = this.colouredText(text);
    for (const secret of this.#known) {
      for (let length = Math.min(secret.length, masked.length); length > 3; length--) {
        if (masked.endsWith(secret.slice(0, length))) masked = masked.slice(0, -length);
      }
    }
    let end = masked.length;
    while (/[\w+/=~%-]/.test(masked.charAt(end - 1))) end--;
    return masked.slice(0, end);
  }

  /** For a line whose stream ended: a server can be killed half way through a secret. */
  unfinishedText(text: string): string {
    const masked = this.colouredText(text);
    for (const secret of this.#known) {
      for (let length = Math.min(secret.length, masked.length); length >= MIN_SECRET_LENGTH; length--) {
        if (masked.endsWith(secret.slice(0, length))) return masked.slice(0, -length) + MASK;
      }
    }
    return masked;
  }

  /** Masks valid JSON text in place, so that spacing, key order and large integers stay as sent. */
  json(json: string): string {
    if (!this.mayHoldSecret(json)) return json;
    const token = /["{}[\]]|\d{8,}(?=\s*[,}\]])/g;
    const colon = /\s*:/y;
    let masked = '';
    let copied = 0;
    let depth = 0;
    let schemaDepth = Infinity;
    let previous = NO_STRING;

    for (let match = token.exec(json); match; match = token.exec(json)) {
      const { 0: found, index: start } = match;
      let replacement: string | undefined;
      if (found === '{' || found === '[') {
        depth++;
        if (previous.isKey && SCHEMA_FIELDS.has(previous.text)) schemaDepth = Math.min(schemaDepth, depth);
        previous = NO_STRING;
      } else if (found === '}' || found === ']') {
        if (depth-- === schemaDepth) schemaDepth = Infinity;
        previous = NO_STRING;
      } else if (found !== '"') {
        if (this.#known.has(found) && /[\s:,[]/.test(json.charAt(start - 1))) replacement = MASK;
      } else {
        const end = (token.lastIndex = colon.lastIndex = endOfJsonString(json, start));
        const literal = json.slice(start + 1, end - 1);
        const text = literal.includes('\\') ? (JSON.parse(`"${literal}"`) as string) : literal;
        const isKey = colon.test(json);
        const inSchema = depth >= schemaDepth;
        const isNamedSecret =
          !isKey &&
          !inSchema &&
          text !== '' &&
          (previous.isKey
            ? isSecretName(previous.text)
            : isSecretFlag(previous.text) && text.length >= MIN_SECRET_LENGTH && !text.startsWith('--'));
        const safe = isNamedSecret ? MASK : this.text(text, inSchema ? findTokens : findSecrets);
        if (safe !== text) replacement = safe;
        previous = { text, isKey };
      }
      if (replacement !== undefined) {
        masked += json.slice(copied, start) + JSON.stringify(replacement);
        copied = token.lastIndex;
      }
    }
    return copied === 0 ? json : masked + json.slice(copied);
  }

  args(args: string[]): string[] {
    return args.map((arg) => this.text(arg));
  }
}
