import { asString } from '../common/json';
import { listKindOf } from '../inventory/lists';
import { readOnlyTools, READS } from '../inventory/read-only';
import { isWork, type Message } from '../protocol/messages';

/** What a restart repeats or routes by itself. It is about the connection, and is no data of the server's. */
const UPKEEP = [
  'notifications/initialized',
  'notifications/cancelled',
  'notifications/progress',
  'notifications/roots/list_changed',
  'logging/setLevel',
  'resources/subscribe',
  'resources/unsubscribe',
];
const TASK_READS = ['tasks/get', 'tasks/list', 'tasks/result'];
const MAX_UNJUDGED_TOOLS = 1000;

/** Whether a client's message is about the connection, as opposed to a call. */
export function isUpkeep(message: Message): boolean {
  if (message.kind === 'invalid') return false;
  return message.kind === 'response' || !isWork(message.method) || UPKEEP.includes(message.method);
}

function toolCalledBy(message: Message): string | undefined {
  return 'method' in message && message.method === 'tools/call' ? asString(message.params.name) : undefined;
}

function isRead({ method }: { method: string }): boolean {
  return READS.includes(method) || TASK_READS.includes(method) || listKindOf(method) !== undefined;
}

/** Whether one run has been given anything that may write. Whatever is not known to be a read may. */
export class PossibleWrites {
  /** The run may still be at work on it, unseen. */
  hasCancelledCall = false;
  #hasWritten = false;
  /** Nothing, while the run's tools are not known. */
  #readOnlyTools?: Set<string>;
  /** Tools that were called while they were not known. */
  readonly #unjudged = new Set<string>();

  get mayHaveWritten(): boolean {
    return this.#hasWritten || this.#unjudged.size > 0;
  }

  /** Whether the run's list of tools could still show that it has only read. */
  get dependsOnTools(): boolean {
    return !this.#hasWritten && this.#unjudged.size > 0;
  }

  mayWrite(message: Message): boolean {
    const tool = toolCalledBy(message);
    if (tool !== undefined) return this.#readOnlyTools?.has(tool) !== true;
    return !isUpkeep(message) && !('method' in message && isRead(message));
  }

  noteSent(message: Message): void {
    if (this.#hasWritten || !this.mayWrite(message)) return;
    const tool = toolCalledBy(message);
    if (tool === undefined || this.#readOnlyTools || this.#unjudged.size >= MAX_UNJUDGED_TOOLS)
      this.#hasWritten = true;
    else this.#unjudged.add(tool);
  }

  learnTools(tools: unknown[]): void {
    const readOnly = (this.#readOnlyTools = readOnlyTools(tools));
    this.#hasWritten ||= [...this.#unjudged].some((tool) => !readOnly.has(tool));
    this.#unjudged.clear();
  }

  forgetTools(): void {
    this.#readOnlyTools = undefined;
  }
}
