import { randomUUID } from 'node:crypto';
import { RpcError } from '../../../shared/common/errors';
import { asString, type JsonObject } from '../../../shared/common/json';
import { INVALID_PARAMS, META } from '../../../shared/protocol/messages';
import type { Answer } from './sdk';

const TASKS_KEPT = 100;
const POLL_MS = 500;

interface Task {
  facts: {
    taskId: string;
    status: string;
    createdAt: string;
    lastUpdatedAt: string;
    ttl: null;
    pollInterval: number;
  };
  result: Promise<JsonObject>;
  cancel: AbortController;
}

/** A legacy server may ask for its answer as a task, and then poll for it. */
export function withTasks(answer: Answer, ended: AbortSignal): Answer {
  const tasks = new Map<string, Task>();
  const settle = ({ facts }: Task, status: string) =>
    facts.status === 'working' && Object.assign(facts, { status, lastUpdatedAt: new Date().toISOString() });

  function begin(method: string, params: JsonObject): JsonObject {
    const cancel = new AbortController();
    const now = new Date().toISOString();
    const facts = {
      taskId: randomUUID(),
      status: 'working',
      createdAt: now,
      lastUpdatedAt: now,
      ttl: null,
      pollInterval: POLL_MS,
    };
    const task = { facts, cancel, result: answer(method, params, AbortSignal.any([cancel.signal, ended])) };
    task.result.then(
      () => settle(task, 'completed'),
      () => settle(task, 'failed'),
    );
    tasks.set(facts.taskId, task);
    for (const [id, old] of [...tasks].slice(0, -TASKS_KEPT)) if (tasks.delete(id)) old.cancel.abort();
    return { task: { ...facts } };
  }

  return async (method, params, signal) => {
    if (!method.startsWith('tasks/'))
      return params.task ? begin(method, params) : answer(method, params, signal);
    const task = tasks.get(asString(params.taskId) ?? '');
    if (!task) throw new RpcError(INVALID_PARAMS, 'There is no such task');
    if (method === 'tasks/cancel' && settle(task, 'cancelled')) task.cancel.abort();
    if (method !== 'tasks/result') return { ...task.facts };
    return { ...(await task.result), _meta: { [META.relatedTask]: { taskId: task.facts.taskId } } };
  };
}
