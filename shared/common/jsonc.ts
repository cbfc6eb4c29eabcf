import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { DeckError } from './errors';
import { tryParseJson } from './json';

const LONE_BACKSLASH = 'a backslash that is not doubled';
const CAUSES: Record<string, string> = {
  InvalidEscapeCharacter: LONE_BACKSLASH,
  InvalidUnicode: LONE_BACKSLASH,
};

/** Reads JSON as people save it: with comments and trailing commas. */
export function parseJsonc(text: string): unknown {
  // Many times faster, which matters for a file of many megabytes.
  const strict = tryParseJson(text);
  if (strict !== undefined) return strict;

  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return value;

  const { offset, error } = first;
  const around = text.slice(offset, offset + first.length);
  const cause = /[“”‘’]/.test(around)
    ? 'a typographic quotation mark where JSON needs "'
    : (CAUSES[printParseErrorCode(error)] ??
      printParseErrorCode(error)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase());
  throw syntaxError(text, offset, cause);
}

/** Whatever can be made out of JSON with errors in it. */
export const parseBrokenJsonc = (text: string): unknown => parse(text, [], { allowTrailingComma: true });

export class ConfigSyntaxError extends DeckError {
  constructor(
    message: string,
    readonly offset: number,
    readonly reason: string,
  ) {
    super('bad-syntax', message);
  }
}

export function lineNumberAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at !== -1 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return line;
}

export function syntaxError(text: string, offset: number, cause: string): ConfigSyntaxError {
  const column = offset - text.slice(0, offset).lastIndexOf('\n');
  return new ConfigSyntaxError(
    `line ${lineNumberAt(text, offset)}, column ${column}: ${cause}`,
    offset,
    cause,
  );
}
