import { asObject, isObject, type JsonObject } from '../common/json';
import { CAPABILITIES } from '../inventory/lists';
import { isHandshake } from '../protocol/messages';

/** The list changes that a `subscriptions/listen` asks for. */
export function wantedChanges(params: JsonObject): JsonObject {
  const asked = CAPABILITIES.map((name) => `${name}ListChanged`).filter(
    (key) => asObject(params.notifications)[key] === true,
  );
  return Object.fromEntries(asked.map((key) => [key, true]));
}

/**
 * A result as a client must see it in reload mode: SDK clients listen for list changes only where they
 * are advertised, and otherwise serve a list from their cache. The same object, if nothing needs changing.
 */
export function advertising(method: string, result: JsonObject): JsonObject {
  const capabilities = asObject(result.capabilities);
  const silent = isHandshake(method)
    ? CAPABILITIES.filter((name) => isObject(capabilities[name]) && capabilities[name].listChanged !== true)
    : [];
  const isCached = typeof result.ttlMs === 'number' && result.ttlMs > 0;
  if (silent.length === 0 && !isCached) return result;

  const advertised = Object.fromEntries(
    silent.map((name) => [name, { ...asObject(capabilities[name]), listChanged: true }]),
  );
  return {
    ...result,
    ...(isCached && { ttlMs: 0 }),
    ...(silent.length > 0 && { capabilities: { ...capabilities, ...advertised } }),
  };
}
