import type { Remote } from './threads';

export function once<Value>(make: () => Promise<Value>): () => Promise<Value> {
  let made: Promise<Value> | undefined;
  return () => (made ??= make());
}

/** An object that is made at the first call of one of its methods, and is called as one in a worker is. */
export function loadedOnDemand<Api extends object>(load: () => Promise<Api>): Remote<Api> {
  const loaded = once(load);
  const method =
    (name: string | symbol) =>
    async (...args: unknown[]): Promise<unknown> => {
      const target = await loaded();
      return Reflect.apply(Reflect.get(target, name) as () => unknown, target, args);
    };
  return new Proxy({} as Remote<Api>, { get: (_, name) => (name === 'then' ? undefined : method(name)) });
}
