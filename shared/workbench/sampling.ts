import { formatCount } from '../common/format';
import { asArray, asObject, asString, limitDepth, type JsonObject } from '../common/json';

export const STOP_REASONS = ['endTurn', 'maxTokens', 'stopSequence', 'toolUse'];

const shown = (value: unknown) =>
  value === undefined ? undefined : (asString(value) ?? JSON.stringify(limitDepth(value, 8)));

/** What a sampling request asks of the model, other than its messages and tools. */
export function samplingWishes(params: JsonObject): { label: string; text: string }[] {
  const preferences = asObject(params.modelPreferences);
  const priorities = ['cost', 'speed', 'intelligence'].flatMap((quality) => {
    const weight = shown(preferences[`${quality}Priority`]);
    return weight === undefined ? [] : `${quality} ${weight}`;
  });
  const wishes = {
    'Models preferred': asArray(preferences.hints)
      .flatMap((hint) => asString(asObject(hint).name) ?? [])
      .join(', '),
    Priorities: priorities.join(', '),
    'Most tokens': Number.isInteger(params.maxTokens)
      ? formatCount(Number(params.maxTokens))
      : shown(params.maxTokens),
    Temperature: shown(params.temperature),
    'Stop sequences': shown(params.stopSequences),
    'Context to include': shown(params.includeContext),
    'Tool choice': shown(asObject(params.toolChoice).mode),
    Metadata: shown(params.metadata),
  };
  return Object.entries(wishes).flatMap(([label, text]) => (text ? { label, text } : []));
}

export function samplingResult(content: unknown, model: string, stopReason: string): string {
  return JSON.stringify({ role: 'assistant', content, model, stopReason: stopReason || undefined }, null, 2);
}
