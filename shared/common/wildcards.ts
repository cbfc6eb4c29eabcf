/** Whether `text` is `pattern`, in which `wildcard` stands for anything. A regular expression of many could run away. */
export function matchesWildcards(text: string, pattern: string, wildcard: string): boolean {
  const [first = '', ...parts] = pattern.split(wildcard);
  const last = parts.pop();
  if (last === undefined) return text === pattern;
  if (!text.startsWith(first)) return false;
  let end = first.length;
  for (const part of parts) {
    const found = text.indexOf(part, end);
    if (found === -1) return false;
    end = found + part.length;
  }
  return end <= text.length - last.length && text.endsWith(last);
}
