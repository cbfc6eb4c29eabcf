import type { ToolLimits } from './client';

/** A client that leaves the tool list to the TypeScript SDK, which takes all of it or none. */
export const STRICT_LIST: ToolLimits['reactions'] = {
  malformed: 'loses-all',
  'root-not-object': 'loses-all',
};
