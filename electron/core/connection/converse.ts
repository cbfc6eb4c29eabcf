import { DeckError, RpcError } from '../../../shared/common/errors';
import { asObject, asString, isObject, type JsonObject } from '../../../shared/common/json';
import { INTERNAL_ERROR } from '../../../shared/protocol/messages';
import type { RunningCall } from '../../../shared/workbench/api';
import { settlesWithin } from '../os/timing';
import type { Answer, SdkClient } from './sdk';

/** A server that only ever asks for more would keep a call going for good. */
const MOST_ROUNDS = 50;
const FASTEST_POLL_MS = 100;
const USUAL_POLL_MS = 1000;
const SLOWEST_POLL_MS = 10_000;

export interface CallContext {
  client: SdkClient;
  answer: Answer;
  signal: AbortSignal;
  onTask: (task: NonNullable<RunningCall['task']>) => void;
}

async function answersTo(requests: unknown, { answer, signal }: CallContext): Promise<JsonObject> {
  const done = new AbortController();
  const answers = Object.entries(asObject(requests)).map(async ([key, request]) => {
    const { method, params } = asObject(request);
    return [
      key,
      await answer(asString(method) ?? '', asObject(params), AbortSignal.any([signal, done.signal])),
    ] as const;
  });
  try {
    return Object.fromEntries(await Promise.all(answers));
  } catch (error) {
    // It is our refusal, and must not read as the server's.
    throw error instanceof RpcError
      ? new DeckError('needs-input', `The server asked for more. ${error.message}`)
      : error;
  } finally {
    done.abort();
  }
}

/** Polls a task until `look` has an outcome or `until` has settled, and cancels it if we give up first. */
async function followTask(
  created: JsonObject,
  { client, signal, onTask }: CallContext,
  look: (task: JsonObject) => Promise<JsonObject | undefined>,
  until = new Promise<JsonObject>(() => {}),
): Promise<JsonObject> {
  const { taskId } = created;
  const aborted = new Promise<JsonObject>((_, reject) =>
    signal.addEventListener('abort', () => reject(signal.reason as Error)),
  );
  const over = Promise.race([until, aborted]);
  // It is awaited only between polls, and a rejection during one must not count as unhandled.
  over.catch(() => {});
  try {
    for (
      let task = created;
      ;
      task = await Promise.race([client.request('tasks/get', { taskId }, signal), aborted])
    ) {
      onTask({
        id: asString(taskId) ?? '',
        status: asString(task.status) ?? '',
        message: asString(task.statusMessage),
      });
      // The answer that created the task never holds its result.
      const outcome = task === created ? undefined : await look(task);
      if (outcome) return outcome;
      const asked = Number(task.pollIntervalMs ?? task.pollInterval) || USUAL_POLL_MS;
      if (await settlesWithin(over, Math.min(Math.max(asked, FASTEST_POLL_MS), SLOWEST_POLL_MS)))
        return await over;
    }
  } catch (error) {
    // The error to report is the first one, and the recording shows how the server took the cancellation.
    client.request('tasks/cancel', { taskId }, new AbortController().signal).catch(() => {});
    throw error;
  }
}

function followModernTask(created: JsonObject, context: CallContext): Promise<JsonObject> {
  const { client, signal } = context;
  const answered = new Set<string>();
  return followTask(created, context, async ({ status, result, error, inputRequests, statusMessage }) => {
    if (status === 'completed') return asObject(result);
    if (status === 'failed' || status === 'cancelled') {
      const { code, message = statusMessage, data } = asObject(error);
      throw new RpcError(
        Number(code ?? INTERNAL_ERROR),
        asString(message) ?? `The task ${status === 'failed' ? 'failed' : 'was cancelled'}`,
        data,
      );
    }
    // A request stays listed until the server has taken its answer in.
    const unanswered = Object.entries(asObject(inputRequests)).filter(([key]) => !answered.has(key));
    if (unanswered.length === 0) return undefined;
    for (const [key] of unanswered) answered.add(key);
    const inputResponses = await answersTo(Object.fromEntries(unanswered), context);
    await client.request('tasks/update', { taskId: created.taskId, inputResponses }, signal);
    return undefined;
  });
}

/** A request through to its final result: over further round trips, and through a task if it becomes one. */
export async function converse(
  method: string,
  params: JsonObject,
  context: CallContext,
): Promise<JsonObject> {
  const { client, signal } = context;
  let retry: JsonObject = {};
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const whole = await client.request(method, { ...params, ...retry }, signal);
    if (client.era === 'legacy') {
      if (!params.task || !isObject(whole.task)) return whole;
      // This blocks until the end, and is how the server sends what it has to ask meanwhile.
      const outcome = client.request('tasks/result', { taskId: whole.task.taskId }, signal);
      return followTask(whole.task, context, () => Promise.resolve(undefined), outcome);
    }
    const { resultType, ...result } = whole;
    if (resultType === 'task') return followModernTask(result, context);
    if (resultType !== 'input_required') return result;
    const { inputRequests, requestState } = result;
    retry = {
      requestState,
      inputResponses: inputRequests ? await answersTo(inputRequests, context) : undefined,
    };
  }
  throw new DeckError(
    'too-many-rounds',
    `The server asked for more ${MOST_ROUNDS} times, which is the limit`,
  );
}
