import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { ResultSchema } from '@modelcontextprotocol/sdk/types.js';
import type { jsonSchemaValidator } from '@modelcontextprotocol/sdk/validation';
import { asObject } from '../../../shared/common/json';
import { capabilitiesOf, clientInfoOf, NO_SDK_TIMEOUT, type Introduction, type SdkClient } from './sdk';
import { withTasks } from './task-answers';
import type { RelayTransport } from './transport';

/** Only the SDK's `callTool` would use one, and its own takes milliseconds to make. */
const NO_VALIDATOR: jsonSchemaValidator = {
  getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
};

export async function connectLegacy(
  transport: RelayTransport,
  introduction: Introduction,
): Promise<SdkClient> {
  let protocolVersion = '';
  const setProtocolVersion = (agreed: string) => (protocolVersion = agreed);
  const client = new Client(clientInfoOf(introduction), {
    capabilities: capabilitiesOf(introduction, 'legacy'),
    jsonSchemaValidator: NO_VALIDATOR,
  });
  const answer = introduction.answer && withTasks(introduction.answer, transport.ended);
  // Not the SDK's own handlers, which would refuse the malformed requests and answers that we are here to try.
  if (answer)
    client.fallbackRequestHandler = ({ method, params }, { signal }) =>
      answer(method, asObject(params), AbortSignal.any([signal, transport.ended]));
  await client.connect(Object.assign(transport, { setProtocolVersion }) as Parameters<Client['connect']>[0], {
    timeout: NO_SDK_TIMEOUT,
  });
  const request: SdkClient['request'] = (method, params, signal) =>
    client.request({ method, params }, ResultSchema, { signal, timeout: NO_SDK_TIMEOUT });
  return {
    era: 'legacy',
    protocolVersion,
    server: client.getServerVersion(),
    capabilities: client.getServerCapabilities() ?? {},
    instructions: client.getInstructions(),
    request,
    async subscribe(uri, signal) {
      await request('resources/subscribe', { uri }, signal);
      return () => request('resources/unsubscribe', { uri }, new AbortController().signal);
    },
    setLogLevel: (level, signal) => request('logging/setLevel', { level }, signal),
    announceRoots: () => client.sendRootsListChanged(),
    heartbeatMethod: 'ping',
  };
}
