import { asString } from '../common/json';
import { keyContinuedBy, keyOpenedBy } from '../protocol/follow-ups';
import type { Request, Response } from '../protocol/messages';

/** A client may drop a task or a round without a word. */
const MOST_KEPT = 1000;

interface ContinuedCall {
  key: string;
  run: number;
  lastHeardAt: number;
}

const toolOf = ({ params }: Request) => asString(params.name) ?? '';

/** A legacy task that has completed still has its result to give. */
function endsTask({ method }: Request, { result, error }: Response): boolean {
  if (error || method === 'tasks/result' || method === 'tasks/cancel') return true;
  const { status } = result;
  return status === 'failed' || status === 'cancelled' || (status === 'completed' && 'result' in result);
}

/** Calls that go on past their answer, as a task or in further rounds. Only the run that began one can end it. */
export class ContinuedCalls {
  #open: ContinuedCall[] = [];

  /** The run whose call this request continues. */
  runContinuedBy(request: Request): number | undefined {
    return this.#continuedBy(request)?.run;
  }

  hasAny(run: number, heardSince: number): boolean {
    return this.#open.some((call) => call.run === run && call.lastHeardAt >= heardSince);
  }

  /** A further round is an open request again. A task stays until an answer says that it is over. */
  noteRequest(request: Request): void {
    if (!request.method.startsWith('tasks/')) this.#close(this.#continuedBy(request));
  }

  noteAnswer(request: Request, response: Response, run: number): void {
    if (request.method.startsWith('tasks/')) {
      const task = this.#continuedBy(request);
      if (endsTask(request, response)) this.#close(task);
      else if (task) task.lastHeardAt = Date.now();
      return;
    }
    const key = keyOpenedBy(request.method, response.result, toolOf(request));
    if (key !== undefined && this.#open.push({ key, run, lastHeardAt: Date.now() }) > MOST_KEPT)
      this.#open.shift();
  }

  forget(run: number): void {
    this.#open = this.#open.filter((call) => call.run !== run);
  }

  #continuedBy(request: Request): ContinuedCall | undefined {
    const key = keyContinuedBy(request.method, request.params, toolOf(request));
    return key === undefined ? undefined : this.#open.findLast((call) => call.key === key);
  }

  #close(closed: ContinuedCall | undefined): void {
    if (closed) this.#open = this.#open.filter((call) => call !== closed);
  }
}
