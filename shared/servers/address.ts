import { DeckError } from '../common/errors';

/** A token, as RFC 9110 calls it. */
export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
export const HEADER_VALUE = /^[\t -~\x80-\xff]*$/;

export const looksLikeUrl = (text: string) => /^https?:\/\//i.test(text);

export const isHttpUrl = (text: string) => looksLikeUrl(text) && !/\s/.test(text) && URL.canParse(text);

/** Reads `Name: value`. An error does not quote the value, which may be a secret. */
export function parseHeaderLine(line: string): [name: string, value: string] {
  const colon = line.indexOf(':');
  const [name, value] = [line.slice(0, Math.max(colon, 0)).trim(), line.slice(colon + 1).trim()];
  if (!HEADER_NAME.test(name)) throw new DeckError('usage', "A header must be written as 'Name: value'");
  if (!HEADER_VALUE.test(value))
    throw new DeckError(
      'usage',
      `The header ${name} holds a line break or a character that HTTP cannot send`,
    );
  return [name, value];
}

/** `given` takes the place of headers with the same names, in whatever case. */
export function withHeaders(headers: Record<string, string>, given: Record<string, string> = {}) {
  const replaced = new Set(Object.keys(given).map((name) => name.toLowerCase()));
  const kept = Object.entries(headers).filter(([name]) => !replaced.has(name.toLowerCase()));
  return { ...Object.fromEntries(kept), ...given };
}

/** A name for a server that has only a URL: its host, and on this machine its port. */
export function nameOfUrl(url: string): string {
  const { hostname, port } = new URL(url);
  const host = hostname.replace(/^(www|mcp|api)\.(?=.*\.)/, '').replace(/^\[.*/, 'ipv6');
  return [host.replace(/^[^a-z\d]+/, '').slice(0, 60) || 'server', port].filter(Boolean).join(':');
}
