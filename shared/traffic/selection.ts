import type { Term } from './filter';
import type { RowFacts } from './row-facts';
import { FIELD } from './rows';
import type { Timeline } from './timeline';

/** Some of a session's rows, in order. */
export interface Selection {
  count: number;
  rowAt(position: number): number;
}

/** The first position below `count` that `isPast`, or `count`. */
export function firstWhere(count: number, isPast: (position: number) => boolean): number {
  let low = 0;
  let high = count;
  while (low < high) {
    const middle = low + Math.floor((high - low) / 2);
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The same, by steps that double from the end. Following the latest rows then loads none of the older ones. */
function firstWhereFromEnd(count: number, isPast: (position: number) => boolean): number {
  let back = 1;
  while (back < count && isPast(count - back)) back *= 2;
  const from = Math.max(0, count - back);
  return from + firstWhere(count - from, (at) => isPast(from + at));
}

/** Needs no look at the rows, so that a long session opens as fast as a short one. */
export function everyRow({ rows, state }: Timeline, folds: boolean): Selection {
  const { folded } = state;
  const hidden = folds ? state.foldedCount : 0;
  return {
    count: rows.count - hidden,
    rowAt: (position) => position + firstWhere(hidden, (at) => (folded[at] ?? 0) - at > position),
  };
}

/** The lines of a journal that hold some text, by their offsets. */
export interface FoundLines {
  scannedTo: number;
  has(offset: number): boolean;
}

/** With `folds`, a call has whatever a row under it has. Rows beyond what has been searched are left for later. */
export function matchingRows(
  facts: RowFacts,
  terms: Term[],
  folds: boolean,
  linesOf: (term: Term) => FoundLines,
): Selection {
  const { rows, state } = facts.timeline;
  const scannedTo = Math.min(...terms.map((term) => ('test' in term ? Infinity : linesOf(term).scannedTo)));
  const count = firstWhere(rows.count, (row) => rows.get(row, FIELD.offset) >= scannedTo);
  const folded = folds
    ? state.folded.subarray(
        0,
        firstWhere(state.foldedCount, (at) => (state.folded[at] ?? 0) >= count),
      )
    : [];
  const isOut = new Uint8Array(count);
  for (const row of folded) isOut[row] = 1;

  for (const term of terms) {
    const has = new Uint8Array(count);
    if ('test' in term) {
      for (let row = 0; row < count; row++) if (term.test(facts.at(row))) has[row] = 1;
    } else {
      const lines = linesOf(term);
      rows.mark(has, (offset) => lines.has(offset));
    }
    const isOfCall = 'test' in term && !/^method:/i.test(term.source);
    if (!isOfCall) for (const row of folded) if (has[row]) has[rows.get(row, FIELD.parent) - 1] = 1;
    const unwanted = Number(term.isNegated);
    for (let row = 0; row < count; row++) if (has[row] === unwanted) isOut[row] = 1;
  }

  const shown = new Uint32Array(count);
  let length = 0;
  for (let row = isOut.indexOf(0); row !== -1; row = isOut.indexOf(0, row + 1)) shown[length++] = row;
  const kept = shown.slice(0, length);
  return { count: length, rowAt: (position) => kept[position] ?? 0 };
}

export interface SessionRows {
  selection: Selection;
  timeOf: (row: number) => number;
}

const countBefore = ({ selection, timeOf }: SessionRows, time: number, orAt = false) =>
  firstWhereFromEnd(selection.count, (position) => {
    const at = timeOf(selection.rowAt(position));
    return orAt ? at > time : at >= time;
  });

const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

/** Some rows of several sessions merged by time, found without merging the rows before. Ties go to the earlier session. */
export function mergedSlice<L extends SessionRows>(
  all: L[],
  start: number,
  count: number,
): { session: L; row: number }[] {
  const sessions = all.filter(({ selection }) => selection.count > 0);
  const timeAt = (session: SessionRows, position: number) =>
    position < session.selection.count ? session.timeOf(session.selection.rowAt(position)) : Infinity;
  let positions = [start];
  if (sessions.length > 1) {
    const latest = sessions.reduce(
      (time, session) => Math.max(time, timeAt(session, session.selection.count - 1)),
      0,
    );
    const time = firstWhereFromEnd(
      latest + 1,
      (at) => sum(sessions.map((session) => countBefore(session, at, true))) > start,
    );
    const before = sessions.map((session) => countBefore(session, time));
    let tied = start - sum(before);
    positions = sessions.map((session, at) => {
      const taken = Math.min(tied, countBefore(session, time, true) - (before[at] ?? 0));
      tied -= taken;
      return (before[at] ?? 0) + taken;
    });
  }

  const cursors = sessions.map((session, at) => ({
    session,
    position: positions[at] ?? 0,
    time: timeAt(session, positions[at] ?? 0),
  }));
  const slice: { session: L; row: number }[] = [];
  while (slice.length < count && cursors.length > 0) {
    const next = cursors.reduce((earliest, cursor) => (cursor.time < earliest.time ? cursor : earliest));
    if (next.time === Infinity) break;
    slice.push({ session: next.session, row: next.session.selection.rowAt(next.position) });
    next.time = timeAt(next.session, ++next.position);
  }
  return slice;
}

/** The inverse of `mergedSlice`. */
export function mergedPosition(sessions: SessionRows[], own: SessionRows, row: number): number {
  const time = own.timeOf(row);
  const order = sessions.indexOf(own);
  const inOwn = firstWhere(own.selection.count, (position) => own.selection.rowAt(position) >= row);
  return sum(
    sessions.map((session, at) => (session === own ? inOwn : countBefore(session, time, at < order))),
  );
}
