import type { ErrorData } from '../common/errors';
import { plural } from '../common/format';

export interface KeptSession {
  id: string;
  code: 'history-not-saved' | 'not-deleted';
  reason: string;
}

/** What came of deleting or pruning some sessions. */
export interface Removal {
  deleted: string[];
  kept: KeptSession[];
  /** Those that were deleted by force, without their inventories in the history. */
  historyLost: string[];
}

export function removalProblem({ kept }: Removal): ErrorData | undefined {
  const [first] = kept;
  if (!first) return undefined;
  const reasons = [...new Set(kept.map(({ reason }) => reason))];
  return { code: first.code, message: `Kept ${plural(kept.length, 'session')}. ${reasons.join('. ')}.` };
}
