import { overlap, wordsIn } from '../../compare/similarity';
import type { Item } from './subject';

const NEARLY_THE_SAME = 0.9;
/** Twins differ in few words, so they share one of their rarest. Bounding both keeps the search linear. */
const RAREST_WORDS = 3;
const RIVALS_PER_WORD = 6;

interface Wording {
  tool: Item;
  words: Set<string>;
}

/** Each tool whose description is nearly that of an earlier tool with another name, and that tool. */
export function findTwins(tools: Item[]): [Item, Item][] {
  const wordings = tools.map((tool) => ({ tool, words: wordsIn(tool.fields.description) }));
  const uses = new Map<string, number>();
  for (const { words } of wordings) for (const word of words) uses.set(word, (uses.get(word) ?? 0) + 1);
  const usesOf = (word: string) => uses.get(word) ?? 0;

  const byWord = new Map<string, Wording[]>();
  const twins: [Item, Item][] = [];
  for (const wording of wordings) {
    const { tool, words } = wording;
    const rarest = [...words]
      .filter((word) => usesOf(word) > 1)
      .sort((a, b) => usesOf(a) - usesOf(b) || (a < b ? -1 : 1))
      .slice(0, RAREST_WORDS);
    const twin = rarest
      .flatMap((word) => byWord.get(word) ?? [])
      .find(
        (rival) => rival.tool.label !== tool.label && (overlap(words, rival.words) ?? 0) >= NEARLY_THE_SAME,
      );
    if (twin) twins.push([tool, twin.tool]);
    else
      for (const word of rarest)
        byWord.set(word, [...(byWord.get(word) ?? []), wording].slice(-RIVALS_PER_WORD));
  }
  return twins;
}
