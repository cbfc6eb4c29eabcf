import { asObject, type JsonObject } from '../common/json';
import type { Peer } from '../protocol/messages';
import type { Mark } from '../session/journal';

/** One line of the wire. With `bytes`, it is passed on as it came; `frame` is what they parse to. */
export interface WireLine {
  frame: unknown;
  bytes?: Uint8Array;
}

/** What a router is plugged into. Runs are known by their numbers. */
export interface RouterOutputs {
  send(to: 'client' | number, line: WireLine): void;
  record(from: Peer, run: number, line: WireLine, mark?: Mark): void;
}

export const membersOf = ({ frame }: WireLine): unknown[] =>
  Array.isArray(frame) && frame.length > 0 ? frame : [frame];

/** `frames` in the form of the line that they came from: that very line if they are its own. */
export function lineLike(line: WireLine, frames: unknown[]): WireLine {
  const members = membersOf(line);
  if (frames.length === members.length && frames.every((frame, at) => frame === members[at])) return line;
  return { frame: Array.isArray(line.frame) ? frames : frames[0] };
}

export const rpc = (fields: JsonObject): JsonObject => ({ jsonrpc: '2.0', ...fields });

export function withParams(frame: unknown, changed: JsonObject): JsonObject {
  return { ...asObject(frame), params: { ...asObject(asObject(frame).params), ...changed } };
}
