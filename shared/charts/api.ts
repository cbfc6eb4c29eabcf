import * as z from 'zod/mini';
import type { UsageSpan } from './usage-history';

export const CHART_ARGUMENTS = {
  /** By a session's id, or an observed instance's. Empty for one that did not run while the app was open. */
  usageHistory: z.tuple([z.string().check(z.regex(/^[\w-]{1,64}$/))]),
};

export interface ChartResults {
  usageHistory: UsageSpan[];
}
