import type { Message } from '../../../shared/protocol/messages';
import type { HttpNote } from '../../../shared/session/http';
import type { HttpCaller, Undelivered } from './caller';

/** The headers of 2026-07-28, as they are sent and as they are recorded. */
export interface ModernHead {
  sent: Record<string, string>;
  shown: Record<string, string>;
}

/** One line from the client, on its way to the server. */
export interface Outgoing {
  line: string;
  message: Message;
  /** Its method, or that it is an answer. */
  purpose: string;
  signal: AbortSignal;
  /** False for all but a request that has had no answer yet. */
  isOpen: () => boolean;
  /** Nothing in the legacy era. */
  headers(): ModernHead | undefined;
}

/** What a run gives its transport. */
export interface HttpTransportHost {
  caller: HttpCaller;
  /** Aborted when the run ends. */
  signal: AbortSignal;
  /** Passes on a body or an event. False if it is no message. */
  receive(text: string): boolean;
  /** Passes on an event, and notes one that is no message. */
  receiveEvent(text: string): void;
  note(note: HttpNote, detail?: string): void;
  /** The server has gone, so the run must end. */
  lose(failure: Undelivered): void;
}

/** One of the ways in which MCP travels over HTTP. */
export interface HttpTransport {
  /** Rejects with `Undelivered`. */
  send(outgoing: Outgoing): Promise<void>;
}

export const idOf = ({ message }: Outgoing) => (message.kind === 'request' ? message.id : undefined);
