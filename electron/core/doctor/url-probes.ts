import { randomUUID } from 'node:crypto';
import {
  FOREIGN_ORIGIN,
  isLoopback,
  isSuccess,
  SESSIONS_TRIED,
  type Alternative,
  type Probed,
  type Reply,
} from '../../../shared/doctor/http-probes';
import { maskUrl } from '../../../shared/masking/http';
import { UrlProbeClient, type Opening } from './url-probe-client';

const USUAL_PATHS = ['/mcp', '/sse', '/'];

/** `first` is the copy's own, which is still open. A refusal ends the series, since it says all there is to say. */
export async function probeSessions(asker: UrlProbeClient, how: Opening, first: Reply): Promise<Probed> {
  const openings = [first];
  while (openings.length < SESSIONS_TRIED && openings.at(-1)?.outcome === 'result')
    openings.push(await asker.open(how));
  if (openings.some(({ outcome }) => outcome !== 'result')) return { openings };

  const probed: Probed = { openings };
  const ids = [...new Set(openings.flatMap(({ sessionId }) => sessionId ?? []))];
  const [oldest, newest] = [ids[0], ids[SESSIONS_TRIED - 1]];
  if (how === 'legacy' && oldest && newest) {
    probed.pings = { newest: await asker.ping(newest), oldest: await asker.ping(oldest) };
    probed.deletion = await asker.end(newest);
    if (isSuccess(probed.deletion)) probed.afterDeletion = await asker.ping(newest);
    probed.unknownSession = await asker.ping(randomUUID());
  }
  const { url } = asker.spec;
  if (isLoopback(url)) probed.foreignOrigin = await asker.open(how, url, { origin: FOREIGN_ORIGIN });
  return probed;
}

async function tryPath(asker: UrlProbeClient, url: string): Promise<Alternative> {
  const posted = await asker.open('legacy', url);
  // An SSE endpoint takes no POST, and a server of 2026-07-28 alone refuses initialize with 400.
  const next = posted.status === 400 ? 'modern' : [404, 405].includes(posted.status ?? 0) && 'sse';
  const other = next ? await asker.open(next, url) : undefined;
  return { url: maskUrl(url), reply: other?.outcome === 'result' ? other : posted };
}

/** Looks for the endpoint at the usual paths of the same origin, and with the last slash added or taken away. */
export async function probePaths(asker: UrlProbeClient): Promise<Probed> {
  const { pathname } = new URL(asker.spec.url);
  const twin = pathname.endsWith('/') ? pathname.slice(0, -1) : `${pathname}/`;
  // Its own path is worth a try if the entry insists on the wrong transport.
  const own = asker.spec.transport ? [pathname] : [];
  const others = [...USUAL_PATHS, twin].filter((path) => path !== '' && path !== pathname);
  const tried: Alternative[] = [];
  for (const path of new Set([...own, ...others])) {
    const last = await tryPath(asker, Object.assign(new URL(asker.spec.url), { pathname: path }).href);
    tried.push(last);
    if (last.reply.outcome === 'result')
      return { otherPaths: { tried, found: last, isSamePath: path === pathname } };
  }
  return { otherPaths: { tried } };
}

/** Another spelling is another origin, so it gets none of the entry's headers, nor its password or query. */
export async function probeOtherHost({ spec, recorder, timeoutMs, signal }: UrlProbeClient): Promise<Probed> {
  if (!isLoopback(spec.url)) return {};
  const { origin, pathname, hostname } = new URL(spec.url);
  const other = new URL(origin + pathname);
  other.hostname = hostname === 'localhost' ? '127.0.0.1' : 'localhost';
  const asker = new UrlProbeClient({ ...spec, url: other.href, headers: {} }, recorder, timeoutMs, signal);
  try {
    return { otherHost: { url: other.href, reply: await asker.open(spec.transport ?? 'legacy') } };
  } finally {
    await asker.close();
  }
}
