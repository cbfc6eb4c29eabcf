import { Option } from 'commander';
import { resolve } from 'node:path';
import { DeckError } from '../../../shared/common/errors';
import { isHttpUrl, parseHeaderLine, withHeaders } from '../../../shared/servers/address';
import type { UrlSpec } from '../../core/run/spec';
import { repeatable } from './command';

export interface UrlOptions {
  header?: string[];
  caFile?: string;
  acceptSelfSigned?: boolean;
  healthUrl?: string;
  sse?: boolean;
}

export const URL_OPTIONS = [
  // It is parsed later, because Commander would quote a faulty one, secret and all.
  new Option('--header <K: V>', 'send a header to a URL (repeatable)').argParser(repeatable),
  new Option('--ca-file <file>', "check a URL's certificate against this PEM file"),
  new Option('--accept-self-signed', "do not check a URL's certificate"),
  new Option('--health-url <url>', 'also ask this URL whether the server is well'),
  new Option('--sse', 'use the older HTTP+SSE transport without trying Streamable HTTP'),
];

export function validUrl(text: string, what = 'That'): string {
  if (isHttpUrl(text)) return text;
  throw new DeckError('usage', `${what} is not a valid http:// or https:// URL`);
}

export function refuseUrlOptions(options: UrlOptions): void {
  const given = URL_OPTIONS.find((option) => option.attributeName() in options);
  if (given) throw new DeckError('usage', `${given.long} is for a server with a URL, not a command`);
}

/** A server at a URL, with what the options add to it. */
export function withUrlOptions<Spec extends Omit<UrlSpec, 'kind'>>(spec: Spec, options: UrlOptions): Spec {
  const { header = [], caFile, acceptSelfSigned, healthUrl, sse } = options;
  return {
    ...spec,
    headers: withHeaders(spec.headers, Object.fromEntries(header.map(parseHeaderLine))),
    transport: sse ? 'sse' : spec.transport,
    caFile: caFile === undefined ? spec.caFile : resolve(caFile),
    acceptSelfSigned: acceptSelfSigned ?? spec.acceptSelfSigned,
    healthUrl: healthUrl === undefined ? spec.healthUrl : validUrl(healthUrl, '--health-url'),
  };
}
