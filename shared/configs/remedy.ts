import * as z from 'zod/mini';
import { index } from '../common/argument-shapes';

const text = z.string().check(z.maxLength(32_768));

/**
 * One change to a server's entry. Steps name places instead of repeating the entry, whose words may hold
 * secrets. An index counts the server's own arguments, behind any tap, as they are before the first step.
 */
export const editStep = z.discriminatedUnion('type', [
  z.object({ type: z.literal('set-command'), command: text }),
  /** The words go before the command, which becomes an argument. */
  z.object({ type: z.literal('prefix-command'), words: z.array(text) }),
  z.object({ type: z.literal('set-argument'), index, value: text }),
  z.object({ type: z.literal('insert-argument'), index, value: text }),
  z.object({ type: z.literal('remove-argument'), index }),
  z.object({ type: z.literal('set-cwd'), cwd: text }),
  z.object({ type: z.literal('set-variable'), name: text, value: text }),
  /** With the value that the user's shell has, read only when the edit is planned. */
  z.object({ type: z.literal('copy-variable'), name: text }),
]);

export type EditStep = z.output<typeof editStep>;

export interface Remedy {
  /** Such as "Use the absolute path". */
  label: string;
  steps: EditStep[];
}

/** A remedy worked out against the file, to be shown before anything is written. */
export interface FixPlan {
  file: string;
  /** The lines that change, masked. */
  before: string;
  after: string;
  /** The variables whose secret values it would write. Applying needs the user's consent for them. */
  secrets: string[];
  /** What the client needs before the edit takes effect. */
  note?: string;
  /** Stands for the file as it was read. Applying is refused if it no longer matches. */
  stamp: string;
}
