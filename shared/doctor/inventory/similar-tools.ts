import { overlap, wordsIn } from '../../changes/similarity';
import { asString } from '../../common/json';
import type { Item } from './subject';

const NEARLY_THE_SAME = 0.9;
const BOILERPLATE_USES = 3;
/** Twins differ in few words, so they share one of their rarest. Bounding both keeps the search linear. */
const RAREST_WORDS = 3;
const RIVALS_PER_WORD = 6;

interface Wording {
  tool: Item;
  words: Set<string>;
}

function counted(texts: string[]): (text: string) => number {
  const counts = new Map<string, number>();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  return (text) => counts.get(text) ?? 0;
}

/** Without the sentences that a server adds to many descriptions, unless nothing else is left. */
function wordingsOf(tools: Item[]): Wording[] {
  const texts = tools.map((tool) => {
    const description = asString(tool.fields.description) ?? '';
    return { tool, description, sentences: description.split(/(?<=[.!?]) |\n/) };
  });
  const usesOf = counted(texts.flatMap(({ sentences }) => sentences));
  return texts.map(({ tool, description, sentences }) => {
    const own = wordsIn(sentences.filter((sentence) => usesOf(sentence) < BOILERPLATE_USES).join(' '));
    return { tool, words: own.size > 0 ? own : wordsIn(description) };
  });
}

/** Each tool whose description is nearly that of an earlier tool with another name, and that tool. */
export function findTwins(tools: Item[]): [Item, Item][] {
  const wordings = wordingsOf(tools);
  const usesOf = counted(wordings.flatMap(({ words }) => [...words]));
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
