export interface ErrorData {
  code: string;
  message: string;
}

/** A failure with a stable code and a message written for the user. */
export class DeckError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as ENOENT. */
export function codeOf(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined;
}

export function toErrorData(error: unknown): ErrorData {
  return { code: error instanceof DeckError ? error.code : 'failed', message: messageOf(error) };
}

/** A JSON-RPC error: the other side did answer. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly data?: unknown,
  ) {
    super(message);
  }
}
