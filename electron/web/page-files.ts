import { readdirSync, readFileSync, statSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import { extname, join, sep } from 'node:path';
import { hashOf } from '../core/os/hash';

const CONTENT_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
};

/**
 * Serves each file of a folder, always whole. They are read at once, so that no request touches the disk
 * and an update of the app cannot take them from under an open page.
 */
export function servePageFiles(folder: string): RequestListener {
  const files = new Map<string, { body: Buffer; type: string; tag: string }>();
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
    if (!statSync(join(folder, name)).isFile()) continue;
    const body = readFileSync(join(folder, name));
    const type = CONTENT_TYPES[extname(name)] ?? 'application/octet-stream';
    files.set(`/${name.replaceAll(sep, '/')}`, { body, type, tag: `"${hashOf(body)}"` });
  }

  return ({ method, url = '', headers }, response) => {
    if (method !== 'GET' && method !== 'HEAD')
      return void response.writeHead(405, { Allow: 'GET, HEAD' }).end();
    const [path = ''] = url.split('?', 1);
    const file = files.get(path === '/' ? '/index.html' : path);
    if (!file) return void response.writeHead(404).end();
    response.setHeader('ETag', file.tag);
    if (headers['if-none-match'] === file.tag) return void response.writeHead(304).end();
    response.writeHead(200, { 'Content-Type': file.type, 'Content-Length': file.body.length }).end(file.body);
  };
}
