/** The page stalls if it draws more text than this at once. */
export const CHARACTERS_AT_ONCE = 20_000;

export const nonEmptyLines = (text: string): string[] =>
  text.split('\n').flatMap((line) => line.trim() || []);

export const searchWords = (query: string): string[] => query.toLowerCase().split(/\s+/).filter(Boolean);
