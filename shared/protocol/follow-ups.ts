import { asObject, asString, type JsonObject } from '../common/json';

// A call can go on past its answer, as a task or in further rounds. A key links the answer to the requests that follow.

const taskKey = (taskId: unknown) => `task ${asString(taskId)}`;

/** There is no field that links a further round to its call, but for the state that the server gave, if any. */
const roundKey = (state: unknown, method: string, tool: string) =>
  `round ${asString(state) ?? `${method} ${tool}`}`;

/** The key of what a request continues, if it continues anything. */
export function keyContinuedBy(method: string, params: JsonObject, tool: string): string | undefined {
  if (method.startsWith('tasks/')) return taskKey(params.taskId);
  const isRound = params.inputResponses !== undefined || params.requestState !== undefined;
  return isRound ? roundKey(params.requestState, method, tool) : undefined;
}

/** The key of what a result leaves to be continued, if it leaves anything. */
export function keyOpenedBy(method: string, result: JsonObject, tool: string): string | undefined {
  if (result.resultType === 'input_required') return roundKey(result.requestState, method, tool);
  if (result.resultType === 'task') return taskKey(result.taskId);
  return result.task ? taskKey(asObject(result.task).taskId) : undefined;
}
