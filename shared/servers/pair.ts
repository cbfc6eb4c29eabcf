/** Splits `NAME=value` at the first equals sign. Nothing, if there is none or no name before it. */
export function splitPair(text: string): [name: string, value: string] | undefined {
  const at = text.indexOf('=');
  return at > 0 ? [text.slice(0, at), text.slice(at + 1)] : undefined;
}
