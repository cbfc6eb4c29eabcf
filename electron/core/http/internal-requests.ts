import { asObject } from '../../../shared/common/json';
import { acceptPage, startPaging } from '../../../shared/inventory/paging';
import { META, type Request } from '../../../shared/protocol/messages';
import type { PrivateLink } from '../../../shared/reload/replay';

/** A call's headers depend on its tool's schema, which a client that has not listed cannot have shown us. */
export async function listToolsFor({ params }: Request, own: PrivateLink): Promise<void> {
  const envelope = [META.protocolVersion, META.clientInfo, META.clientCapabilities];
  const _meta = Object.fromEntries(envelope.map((key) => [key, asObject(params._meta)[key]]));
  const paging = startPaging();
  do acceptPage(paging, 'tools', (await own.ask('tools/list', { cursor: paging.nextCursor, _meta })).result);
  while (paging.nextCursor !== undefined);
}
