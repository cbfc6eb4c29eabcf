import {
  asArray,
  asObject,
  asString,
  isObject,
  limitDepth,
  valueAt,
  type JsonObject,
} from '../../../shared/common/json';
import { acceptPage, startPaging } from '../../../shared/inventory/paging';
import { MASK } from '../../../shared/masking/names';
import { META, type Request } from '../../../shared/protocol/messages';
import type { PrivateLink } from '../../../shared/reload/replay';
import { HEADER_NAME } from '../../../shared/servers/address';
import type { ModernHead } from './transport';

const ANNOTATION = 'x-mcp-header';
const MIRRORED_TYPES: unknown[] = ['string', 'integer', 'boolean'];
const SCHEMA_MAPS = ['patternProperties', 'dependentSchemas', '$defs', 'definitions'];
/** These hold values, in which a key is no keyword. */
const DATA_KEYWORDS = ['default', 'const', 'enum', 'examples'];

/** The parameter that `Mcp-Name` repeats. */
const NAMED_BY: [method: RegExp, parameter: string][] = [
  [/^(tools\/call|prompts\/get|events\/(poll|stream|(un)?subscribe))$/, 'name'],
  [/^resources\/read$/, 'uri'],
  [/^tasks\/(get|update|cancel)$/, 'taskId'],
];

interface Annotation {
  header: unknown;
  type: unknown;
  /** Absent where more than `properties` leads to it. */
  path?: string[];
}

function annotationsIn(node: unknown, path: string[] | undefined): Annotation[] {
  if (Array.isArray(node)) return node.flatMap((item) => annotationsIn(item, undefined));
  if (!isObject(node)) return [];
  return Object.entries(node).flatMap(([keyword, value]) => {
    if (keyword === ANNOTATION) return { header: value, type: node.type, path };
    if (keyword === 'properties')
      return Object.entries(asObject(value)).flatMap(([name, property]) =>
        annotationsIn(property, path && [...path, name]),
      );
    if (DATA_KEYWORDS.includes(keyword)) return [];
    return annotationsIn(SCHEMA_MAPS.includes(keyword) ? Object.values(asObject(value)) : value, undefined);
  });
}

function faultOf(annotations: Annotation[]): string | undefined {
  const seen = new Set<string>();
  for (const { header, type, path } of annotations) {
    if (typeof header !== 'string' || !HEADER_NAME.test(header)) return 'is not a header name';
    if (!path?.length) return `"${header}" is not on a plain property`;
    if (!MIRRORED_TYPES.includes(type)) return `"${header}" is not on a string, integer or boolean`;
    if (seen.has(header.toLowerCase())) return `"${header}" is used twice`;
    seen.add(header.toLowerCase());
  }
  return undefined;
}

/** Text that a header could not carry unchanged goes as Base64. */
function headerValue(text: string): string {
  const isPlain = /^[\t -~]+$/.test(text) && text === text.trim() && !/^=\?base64\?.*\?=$/.test(text);
  return isPlain ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;
}

export const modernVersionOf = ({ params }: Pick<Request, 'params'>) =>
  asString(asObject(params._meta)[META.protocolVersion]);

/** The headers in which a request of 2026-07-28 repeats parts of its body, for gateways to route by. */
export class ModernHeaders {
  readonly #schemas = new Map<unknown, unknown>();

  learnTools({ tools }: JsonObject): void {
    for (const { name, inputSchema } of asArray(tools).map(asObject)) this.#schemas.set(name, inputSchema);
  }

  lacksToolOf({ method, params }: Request): boolean {
    return method === 'tools/call' && !this.#schemas.has(params.name);
  }

  /** Why the protocol forbids this call, if it does. */
  objectionTo(request: Request): string | undefined {
    const fault = faultOf(this.#annotationsFor(request));
    return fault && `The tool cannot be called over HTTP: its ${ANNOTATION} ${fault}`;
  }

  /** Nothing in the legacy era. What is masked in the body must not be readable from a header that repeats it. */
  of(request: Pick<Request, 'method' | 'params'>, maskedBody: () => string): ModernHead | undefined {
    const version = modernVersionOf(request);
    if (!version) return undefined;
    const values = Object.entries({ 'mcp-protocol-version': version, ...this.#repeated(request) });
    const isMasked = ([name, value]: [string, string]) =>
      (name.startsWith('mcp-param-') || headerValue(value) !== value) &&
      !maskedBody().includes(JSON.stringify(value).slice(1, -1));
    return {
      sent: Object.fromEntries(values.map(([name, value]) => [name, headerValue(value)])),
      shown: Object.fromEntries(values.filter(isMasked).map(([name]) => [name, MASK])),
    };
  }

  #repeated(request: Pick<Request, 'method' | 'params'>): Record<string, string> {
    const { method, params } = request;
    const name = asString(params[NAMED_BY.find(([pattern]) => pattern.test(method))?.[1] ?? '']);
    const mirrored = this.#annotationsFor(request).flatMap(({ header, path = [] }) => {
      const value = valueAt(params.arguments, path);
      const isScalar = value !== undefined && typeof value !== 'object';
      return isScalar ? [[`mcp-param-${String(header).toLowerCase()}`, `${value as string}`] as const] : [];
    });
    return {
      'mcp-method': method,
      ...(name !== undefined && { 'mcp-name': name }),
      ...Object.fromEntries(mirrored),
    };
  }

  #annotationsFor({ method, params }: Pick<Request, 'method' | 'params'>): Annotation[] {
    return method === 'tools/call' ? annotationsIn(limitDepth(this.#schemas.get(params.name)), []) : [];
  }
}

/** A call's headers depend on its tool's schema, which a client that has not listed cannot have shown us. */
export async function listToolsFor({ params }: Request, own: PrivateLink): Promise<void> {
  const envelope = [META.protocolVersion, META.clientInfo, META.clientCapabilities];
  const _meta = Object.fromEntries(envelope.map((key) => [key, asObject(params._meta)[key]]));
  const paging = startPaging();
  do acceptPage(paging, 'tools', (await own.ask('tools/list', { cursor: paging.nextCursor, _meta })).result);
  while (paging.nextCursor !== undefined);
}
