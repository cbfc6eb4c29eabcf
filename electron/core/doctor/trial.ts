import { tryParseJson } from '../../../shared/common/json';
import {
  messagesIn,
  METHOD_NOT_FOUND,
  UNSUPPORTED_VERSION,
  type Response,
} from '../../../shared/protocol/messages';
import { CLIENT_INFO } from '../connection/sdk';
import { eachLine } from '../os/lines';
import { Run } from '../run/run';
import type { CommandSpec } from '../run/spawn-failure';

export const HELLO = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: CLIENT_INFO };

export const initialize = (id: number) =>
  JSON.stringify({ jsonrpc: '2.0', id, method: 'initialize', params: HELLO });

const AFTER_HANDSHAKE = [{ method: 'notifications/initialized' }, { id: 2, method: 'tools/list' }]
  .map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
  .join('');

/** Starts a copy that is not recorded, for a yes or a no. It is no if the copy ends, or `signal` does. */
export async function trial(
  spec: CommandSpec,
  signal: AbortSignal,
  converse: (run: Run, decide: (verdict: boolean) => void) => void,
): Promise<boolean> {
  if (signal.aborted) return false;
  const run = await Run.start(spec, { pty: false, onStderr: () => {} }).catch(() => undefined);
  if (!run) return false;
  let giveUp = () => {};
  const verdict = await new Promise<boolean>((decide) => {
    signal.addEventListener('abort', (giveUp = () => decide(false)));
    if (signal.aborted) giveUp();
    void run.ended.then(giveUp);
    converse(run, decide);
  });
  signal.removeEventListener('abort', giveUp);
  await run.stop(0);
  return verdict;
}

/** Whether a copy gets through the handshake and a list of its tools. */
export function works(spec: CommandSpec, signal: AbortSignal): Promise<boolean> {
  return trial(spec, signal, ({ stdin, stdout }, decide) => {
    const onAnswer = ({ id, error }: Response) => {
      if (String(id) === '2') decide(!error || error.code === METHOD_NOT_FOUND);
      else if (String(id) !== '1') return;
      // A server of the modern era alone has shown that it runs.
      else if (error) decide(error.code === UNSUPPORTED_VERSION);
      else stdin.write(AFTER_HANDSHAKE);
    };
    const onLine = (line: string) => {
      for (const message of messagesIn(tryParseJson(line)))
        if (message.kind === 'response') onAnswer(message);
    };
    stdout.on('data', eachLine(onLine));
    stdin.write(`${initialize(1)}\n`);
  });
}
