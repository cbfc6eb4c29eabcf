import { inspect } from 'node:util';
import openInBrowser from 'open';
import { codeOf, DeckError } from '../../../../shared/common/errors';
import { logged } from '../../../core/os/error-log';
import { DeckHost } from '../../../deck/host';
import { serveWeb } from '../../../web/server';
import type { JsonOption } from '../../common/command';
import { print, printError, printJson } from '../../common/output';
import { endSignal } from '../../common/signals';

export interface WebOptions extends JsonOption {
  demo?: boolean;
  port?: number;
  browser?: boolean;
}

/** A fault in answering one request must not end the servers that this process supervises. */
function outlastFaults(): void {
  process.stderr.on('error', () => {});
  process.on('uncaughtExceptionMonitor', logged('Uncaught'));
  process.on('uncaughtException', (error) => printError(`warning: Unexpected error: ${inspect(error)}`));
}

/** Runs the deck in this process until a signal ends it. */
export async function serveToBrowser({ demo = false, port = 0, browser, json }: WebOptions): Promise<void> {
  // Not before the port is ours: a deck starts servers.
  let host: DeckHost | undefined = undefined;
  const theHost = () => (host ??= new DeckHost({ demo }));
  const server = await serveWeb({ serve: (channel) => theHost().serve(channel) }, port).catch(
    (error: unknown) => {
      throw codeOf(error) === 'EADDRINUSE'
        ? new DeckError('port-taken', `Port ${port} is in use. Choose another with --port`)
        : error;
    },
  );
  const signalled = endSignal();
  theHost();
  outlastFaults();

  if (json) printJson({ url: server.url });
  else
    print(`MCP Deck is at ${server.url}\nWhoever has this address can run commands as you. Ctrl+C stops it.`);
  const failed = logged('Opening a browser');
  if (browser) openInBrowser(server.singleUseUrl).then((child) => child.on('error', failed), failed);
  await signalled;
  server.close();
  await theHost().close();
}
