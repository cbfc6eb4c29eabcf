import { alignCalls, type AlignedCall } from '../../../shared/compare/calls';
import { quoted, type Change } from '../../../shared/compare/change';
import { comparable, differingPaths } from '../../../shared/compare/results';
import {
  answerOf,
  readCalls,
  responseOf,
  type RecordedCall,
  type RecordedCalls,
  type Recording,
} from './read-calls';

export const CALLS_NOT_COMPARED = 'Calls are not compared, because a session lacks their payloads.';

/** Two recordings, call against call. */
export class SessionDiff {
  readonly rows: AlignedCall<RecordedCall>[];
  /** Then no call can be told from another of the same tool, and there are no rows. */
  readonly lacksPayloads: boolean;

  /** `skipped` leaves calls of the first out, by their position. */
  static async of(
    before: Recording,
    after: Recording,
    muted: string[],
    skipped: number[] = [],
  ): Promise<SessionDiff> {
    const [a, b] = [await readCalls(before, muted), await readCalls(after, muted)];
    const left = new Set(skipped);
    return new SessionDiff(
      [before, after],
      [{ ...a, calls: a.calls.filter((_, at) => !left.has(at)) }, b],
      muted,
    );
  }

  private constructor(
    readonly recordings: [Recording, Recording],
    readonly sides: [RecordedCalls, RecordedCalls],
    readonly muted: string[],
  ) {
    this.lacksPayloads = sides.some((side) => side.lacksPayloads);
    this.rows = this.lacksPayloads ? [] : alignCalls(sides[0].calls, sides[1].calls);
  }

  /** A row's two answers, as they are compared. */
  answers({ before, after }: AlignedCall<RecordedCall>): unknown[] {
    return [before, after].map((call, side) => {
      const response = call && responseOf(this.recordings[side]?.file ?? '', call);
      return response && comparable(answerOf(response), this.muted);
    });
  }

  changes(): Change[] {
    return this.rows.flatMap((row): Change | [] => {
      const { verdict, before, after } = row;
      const { label: name = '', detail = '' } = before ?? after ?? {};
      const call = detail === '' ? 'The call' : `The call with ${quoted(detail)}`;
      const common = { kind: 'call', name, severity: 'review', path: '' } as const;
      if (verdict === 'same') return [];
      if (!after) return { ...common, change: 'removed', message: `${call} was made only before.` };
      if (!before) return { ...common, change: 'added', message: `${call} was made only after.` };
      if (verdict === 'outcome') {
        const severity = before.outcome === 'ok' ? 'breaking' : 'review';
        return {
          ...common,
          change: 'changed',
          severity,
          message: `${call} went from ${before.outcome} to ${after.outcome}.`,
        };
      }
      const [a, b] = this.answers(row);
      const [path = '', ...more] = differingPaths(a, b);
      return {
        ...common,
        change: 'changed',
        path,
        message: `${call} has a different result at ${quoted(path)}${more.length > 0 ? ` and ${more.length} more` : ''}.`,
      };
    });
  }
}
