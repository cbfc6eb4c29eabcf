import { formatCount, plural } from '../common/format';
import { MASK } from './names';
import { isIdentifierShaped, isWords, looksRandom } from './values';

const LISTED = 200;
/** So that a recording full of ids cannot fill the memory. */
const COUNTED = 100_000;
const CONTEXT_LENGTH = 40;
/** Longer runs are images and files. */
const CANDIDATE =
  /(?<![\w+/\\-])(?:\\+[nrt])*([\w+/-]{16,512}={0,2})(?![\w+/-])|\\+[nrt]([\w+/-]{16,512}={0,2})(?![\w+/-])/g;

export interface ReviewedPlace {
  /** What stands before the value, such as `password: `. */
  context: string;
  count: number;
}

/** What a file that is meant for others has had masked, and what it still holds that could be a secret. */
export interface MaskingReview {
  masked: number;
  maskedPlaces: ReviewedPlace[];
  /** Distinct values. */
  randomLooking: number;
  /** The first of them, with those shaped like ids last. */
  randomValues: (ReviewedPlace & { value: string })[];
}

function contextAt(text: string, at: number): string {
  const before = text.slice(Math.max(0, at - CONTEXT_LENGTH), at);
  const field = before.split(/\n|\\n|[{,]\s*(?=\\*")|\[masked\]/).at(-1) ?? '';
  return field
    .replace(/\\*"/g, '')
    .replace(/^text: ?(?=.)/, '')
    .trimStart();
}

/** Base64 may hold slashes, and a path is looked at step by step. */
function valuesIn(run: string): string[] {
  const steps = run.split('/');
  return steps.some((step) => step.length > 3 && isWords(step)) ? steps : [run];
}

/** Reads masked text a piece at a time. */
export class Reviewer {
  #masked = 0;
  readonly #places = new Map<string, ReviewedPlace>();
  readonly #values = new Map<string, MaskingReview['randomValues'][number]>();

  /** `ownIds` are random, and known to be no secrets. */
  constructor(readonly ownIds: (string | undefined)[] = []) {}

  read(text: string): void {
    for (let at = text.indexOf(MASK); at !== -1; at = text.indexOf(MASK, at + MASK.length)) {
      this.#masked++;
      const context = contextAt(text, at);
      const place = this.#places.get(context);
      if (place) place.count++;
      else if (this.#places.size < COUNTED) this.#places.set(context, { context, count: 1 });
    }
    for (const { 0: whole, 1: bare, 2: afterEscape, index } of text.matchAll(CANDIDATE)) {
      for (const value of valuesIn(bare ?? afterEscape ?? '')) {
        const known = this.#values.get(value);
        if (known) known.count++;
        else if (this.#values.size < COUNTED && looksRandom(value) && !this.ownIds.includes(value))
          this.#values.set(value, {
            value,
            context: contextAt(text, index + whole.indexOf(value)),
            count: 1,
          });
      }
    }
  }

  get review(): MaskingReview {
    const isId = ({ value }: { value: string }) => Number(isIdentifierShaped(value));
    return {
      masked: this.#masked,
      maskedPlaces: [...this.#places.values()].sort((a, b) => b.count - a.count).slice(0, LISTED),
      randomLooking: this.#values.size,
      randomValues: [...this.#values.values()].sort((a, b) => isId(a) - isId(b)).slice(0, LISTED),
    };
  }
}

/** For the values that the user picked from a review. The longest go first, since one may hold another. */
export const withValuesMasked = (text: string, values: string[]) =>
  values.toSorted((a, b) => b.length - a.length).reduce((done, value) => done.replaceAll(value, MASK), text);

export function describeReview({ masked, randomLooking }: MaskingReview): string {
  const remaining = `${randomLooking === COUNTED ? 'At least ' : ''}${formatCount(randomLooking)} random-looking ${randomLooking === 1 ? 'value remains' : 'values remain'}`;
  return `${plural(masked, 'value')} masked. ${remaining}.`;
}
