import { quoted, type Change } from '../../../shared/changes/change';
import { plural } from '../../../shared/common/format';
import { alignCalls, type AlignedCall } from '../../../shared/compare/calls';
import { differingPaths } from '../../../shared/compare/results';
import { comparedAnswer, type RecordedCall, type RecordedCalls } from './read-calls';

/** Two recordings, call against call. */
export class SessionDiff {
  readonly rows: AlignedCall<RecordedCall>[];
  /** Then no call can be told from another of the same tool, and there are no rows. */
  readonly lacksPayloads: boolean;
  readonly sides: [RecordedCalls, RecordedCalls];

  /** `skipped` leaves calls of the first out, by their position. */
  constructor(before: RecordedCalls, after: RecordedCalls, skipped: number[] = []) {
    const leftOut = new Set(skipped);
    this.sides = [{ ...before, calls: before.calls.filter((_, at) => !leftOut.has(at)) }, after];
    this.lacksPayloads = this.sides.some((side) => side.lacksPayloads);
    this.rows = this.lacksPayloads ? [] : alignCalls(this.sides[0].calls, after.calls);
  }

  answers({ before, after }: AlignedCall<RecordedCall>): unknown[] {
    return [comparedAnswer(this.sides[0], before), comparedAnswer(this.sides[1], after)];
  }

  /** What could not be compared, to be said wherever the changes are. */
  notes(): string[] {
    const masked = this.rows.reduce(
      (total, { verdict, before }) => total + (verdict === 'same' ? (before?.masked ?? 0) : 0),
      0,
    );
    return masked > 0
      ? [`${plural(masked, 'masked value')} could not be compared, in calls that are otherwise the same.`]
      : [];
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
