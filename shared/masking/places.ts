import { LIST_KINDS } from '../inventory/lists';
import { wordSet } from './names';

/**
 * Where a value stands in a JSON document, which decides how it is masked.
 *
 * - `fixed`: listed names, ids and the protocol's own words. Never masked.
 * - `name`: the name that a request asks for. Only a known random value is masked, which no server lists.
 * - `schema`, `inventory`: what a server offers. Only a secret that cannot be mistaken is masked.
 * - `address`: a listed resource's URI. Its login and parameters are read too.
 * - `data`: arguments, results and logs.
 * - `setting`: how a server is started or reached.
 * - The rest lead to those: `report` is an event, an examination or a bundle of our own.
 */
export type Place =
  | 'fixed'
  | 'name'
  | 'schema'
  | 'inventory'
  | 'address'
  | 'data'
  | 'setting'
  | 'message'
  | 'params'
  | 'result'
  | 'content'
  | 'report';

const SCHEMAS = wordSet('inputSchema outputSchema requestedSchema input_schema');
const OFFERED = new Set([...LIST_KINDS, 'capabilities', 'instructions', 'serverInfo', 'clientInfo']);
const PROTOCOL_FIELDS = wordSet(`protocolVersion supportedVersions cursor nextCursor requestId progressToken
  progress total level logger mode action role model stopReason resultType taskId status ttlMs cacheScope code`);
const REPORT_FIELDS =
  wordSet(`type why code keeps signal step method purpose note rule severity explains server
  client name id session run pid commit envNames headerNames time from format kind`);
const SETTINGS = wordSet('args url healthUrl redirectedFrom sent received');

export function placeOfMember(parent: Place, key: string): Place {
  if (parent === 'schema' || SCHEMAS.has(key)) return 'schema';
  switch (parent) {
    case 'message':
      if (key === 'jsonrpc' || key === 'id' || key === 'method') return 'fixed';
      return key === 'params' ? 'params' : key === 'result' || key === 'error' ? 'result' : 'data';
    case 'params':
    case 'result':
      if (key === 'name') return 'name';
      if (PROTOCOL_FIELDS.has(key)) return 'fixed';
      if (OFFERED.has(key) || key === 'ref' || key.startsWith('io.modelcontextprotocol/')) return 'inventory';
      if (key === '_meta') return parent;
      return /^(contents?|messages)$/.test(key) ? 'content' : 'data';
    case 'content':
      if (/^(type|mimeType|role)$/.test(key)) return 'fixed';
      return key === 'content' || key === 'resource' ? 'content' : 'data';
    case 'inventory':
      if (key === 'name') return 'fixed';
      return key === 'version' ? 'data' : key === 'uri' ? 'address' : 'inventory';
    case 'report':
      if (REPORT_FIELDS.has(key)) return 'fixed';
      return SETTINGS.has(key) ? 'setting' : key === 'cwd' ? 'inventory' : 'report';
    case 'fixed':
    case 'name':
      return 'data';
    default:
      return parent;
  }
}
