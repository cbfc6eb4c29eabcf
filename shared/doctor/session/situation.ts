import { clientById, identifyClient, type ClientIdentity } from '../../clients/identity';
import type { Digest, RunDigest } from '../../session/digest';
import type { Evidence, Rule } from '../finding';

export interface Situation {
  digest: Digest;
  /** For a session that has ended, the time of its end. */
  now: number;
  live: boolean;
  /** It may have been exported while it was live. */
  isImported?: boolean;
  /** The id of the client to judge for, in place of the one on the wire. */
  client?: string;
}

export type SessionRule = Rule<Situation>;

export function clientOf({ client, digest }: Situation): ClientIdentity {
  return client ? clientById(client) : identifyClient(digest.client);
}

export const STDERR_TITLE = 'Last lines on stderr';

export function stderrEvidence({
  stderrTail,
  unfinishedStderr,
}: Pick<RunDigest, 'stderrTail' | 'unfinishedStderr'>): Evidence {
  const lines = unfinishedStderr ? [...stderrTail, `${unfinishedStderr}…`] : stderrTail;
  return { title: STDERR_TITLE, lines: lines.length > 0 ? lines : ['(nothing)'] };
}

/** Quoted words as a sentence, whether or not they came with a full stop. */
export function sentence(text: string): string {
  return /[.!?…]$/.test(text) ? text : `${text}.`;
}
