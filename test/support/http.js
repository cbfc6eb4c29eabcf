import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { NODE, real } from './sandbox.js';

/** Loaded into a reference server, which would otherwise listen on every interface. */
const ON_LOOPBACK = `data:text/javascript,${encodeURIComponent(`
  import { Server } from 'node:net';
  const { listen } = Server.prototype;
  Server.prototype.listen = function (...args) {
    this.once('listening', () => console.log('PORT=' + this.address().port + ';'));
    return listen.call(this, Number(process.env.PORT), '127.0.0.1', args.find((arg) => typeof arg === 'function'));
  };`)}`;

/**
 * Starts `everything` or `everything-modern` over `streamableHttp` or `sse` on a free loopback port.
 * `stop` kills it, and `start` brings it back on the same port.
 */
export async function httpServer(box, name = 'everything', transport = 'streamableHttp') {
  let [child, port] = [undefined, 0];
  async function start() {
    const command = [NODE, '--import', ON_LOOPBACK, ...real(name, transport).slice(1)];
    const started = (child = box.spawn(command, { env: { PORT: String(port) } }));
    port = await new Promise((resolve, reject) => {
      started.stdout.on('data', () => {
        const [, found] = /PORT=(\d+);/.exec(started.text('stdout')) ?? [];
        if (found) resolve(Number(found));
      });
      started.done.then(({ stderr }) => reject(new Error(`${name} ended: ${stderr}`)));
    });
  }
  async function stop() {
    child.kill('SIGKILL');
    await child.done;
  }
  await start();
  box.defer(stop);
  const url = `http://127.0.0.1:${port}/${transport === 'sse' ? 'sse' : 'mcp'}`;
  return { url, port, start, stop, output: () => child.text('stdout') + child.text('stderr') };
}

/**
 * A server in this process. `handle(request, response)` finds the parsed body in `request.message`, and
 * `requests` holds all that came. With `tls`, a key and a certificate, it speaks HTTPS.
 */
export async function serve(box, handle, tls) {
  const requests = [];
  const listener = async (request, response) => {
    const body = await text(request).catch(() => '');
    requests.push(Object.assign(request, { body, message: body ? JSON.parse(body) : undefined }));
    handle(request, response);
  };
  const server = tls ? createSecureServer(tls, listener) : createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  box.defer(close);
  const origin = `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`;
  return { origin, url: `${origin}/mcp`, requests, close };
}
