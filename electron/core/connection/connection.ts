import { codeOf, DeckError, messageOf } from '../../../shared/errors';
import { formatDuration } from '../../../shared/format';
import type { Inventory, InventoryList } from '../../../shared/inventory/inventory';
import { LIST_KINDS, LISTS, mapLists, type ListKind } from '../../../shared/inventory/lists';
import { acceptPage, startPaging } from '../../../shared/inventory/paging';
import { limitDepth, type JsonObject } from '../../../shared/json';
import { METHOD_NOT_FOUND } from '../../../shared/protocol/messages';
import { NO_SDK_TIMEOUT, type SdkClient } from './sdk';
import type { RelayTransport } from './transport';

/** A JSON-RPC error: the server did answer. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly data: unknown,
  ) {
    super(message);
  }
}

/** MCP Deck as a client of one run, the same in both eras. */
export class Connection {
  constructor(
    readonly client: SdkClient,
    readonly transport: RelayTransport,
  ) {}

  async request(method: string, params: JsonObject, timeoutMs = NO_SDK_TIMEOUT): Promise<JsonObject> {
    const late = new AbortController();
    const timer = setTimeout(() => late.abort('Timed out'), timeoutMs);
    try {
      return await this.client.request(method, params, late.signal);
    } catch (error) {
      if (late.signal.aborted)
        throw new DeckError('timeout', `No answer to ${method} in ${formatDuration(timeoutMs)}`);
      if (this.transport.closed) throw new DeckError('crashed', `The server exited during ${method}`);
      const code = codeOf(error);
      if (typeof code !== 'number')
        throw new DeckError('bad-answer', `Could not use the answer to ${method}: ${messageOf(error)}`);
      throw new RpcError(
        code,
        messageOf(error).replace(/^(MCP error -?\d+: )+/, ''),
        (error as { data?: unknown }).data,
      );
    } finally {
      clearTimeout(timer);
    }
  }

  async inventory(timeoutMs?: number): Promise<Inventory> {
    const { server, protocolVersion, capabilities, instructions } = this.client;
    const found = await Promise.all(LIST_KINDS.map((kind) => this.list(kind, timeoutMs)));
    const lists = mapLists((kind): InventoryList => {
      const { items = [], problem } = found[LIST_KINDS.indexOf(kind)] ?? {};
      const coverage = !capabilities[LISTS[kind].capability]
        ? 'not-offered'
        : problem
          ? 'partial'
          : 'complete';
      return { items: limitDepth(items) as unknown[], problem, coverage, outdated: false };
    });
    return { server, protocolVersion, capabilities, instructions, lists };
  }

  /** Every page of a list; nothing for one that is not offered. */
  async list(kind: ListKind, timeoutMs?: number): Promise<{ items: unknown[]; problem?: string }> {
    const { method, capability } = LISTS[kind];
    const paging = startPaging();
    const pages: unknown[][] = [];
    if (!this.client.capabilities[capability]) return { items: [] };
    try {
      do {
        const params = paging.nextCursor === undefined ? {} : { cursor: paging.nextCursor };
        pages.push(acceptPage(paging, kind, await this.request(method, params, timeoutMs)));
      } while (paging.nextCursor !== undefined);
    } catch (error) {
      if (!(error instanceof RpcError)) throw error;
      const isOptional = capability === 'resources' && error.code === METHOD_NOT_FOUND;
      if (!isOptional) paging.problem = `${method} failed: ${error.message}`;
    }
    return { items: pages.flat(), problem: paging.problem };
  }
}
