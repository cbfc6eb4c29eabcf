import {
  localhostAllowedHostnames,
  validateHostHeader,
  validateOriginHeader,
} from '@modelcontextprotocol/server';
import type { IncomingMessage } from 'node:http';

export const ECHO_PATH = '/mcp';
/** What the SDKs' servers allow, so a client that stays within it here does so there. */
export const MAX_BODY_BYTES = 4 * 2 ** 20;
export const METHODS = ['POST', 'GET', 'DELETE', 'OPTIONS'];

/** JSON-RPC leaves this code to the server, and the SDKs refuse with it. */
const REFUSED = -32000;

export function refusal(status: number, message: string, code = REFUSED): Response {
  const headers = status === 405 ? { Allow: METHODS.join(', ') } : undefined;
  return Response.json({ jsonrpc: '2.0', id: null, error: { code, message } }, { status, headers });
}

/**
 * The Host check defeats DNS rebinding; the Origin check, other sites in the user's browser. `loopback` is
 * the address that is listened on, if it is one. Any other can be reached by names that we cannot know.
 */
export function refuseForeignRequest({ headers }: IncomingMessage, loopback?: string): Response | undefined {
  const local = [...localhostAllowedHostnames(), ...(loopback ? [loopback] : [])];
  if (loopback && !validateHostHeader(headers.host, local).ok)
    return refusal(403, `Invalid Host: ${headers.host}. The echo server answers to ${local.join(', ')}`);
  if (!validateOriginHeader(headers.origin, local).ok)
    return refusal(403, `Invalid Origin: ${headers.origin}. The echo server answers only pages on loopback`);
  return undefined;
}

export function refuseBadRequest(
  { url = '', method = '' }: IncomingMessage,
  bytes: number,
): Response | undefined {
  if (url.split('?')[0]?.replace(/\/$/, '') !== ECHO_PATH)
    return refusal(404, `Nothing is at this path. The echo server is at ${ECHO_PATH}`);
  if (!METHODS.includes(method)) return refusal(405, `${method} is not allowed`);
  if (bytes > MAX_BODY_BYTES) return refusal(413, `The body is over ${MAX_BODY_BYTES / 2 ** 20} MiB`);
  return undefined;
}
