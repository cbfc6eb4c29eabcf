import * as z from 'zod/mini';
import { safeId } from '../common/argument-shapes';

export const serverId = z.string().check(z.maxLength(5000));

/**
 * A server as a screen knows it: by an overview row's key or a session's id, by its entry in a client's config,
 * by the name of one of the user's own, or by a command that was typed.
 */
export const serverRef = z.union([
  z.object({ instance: z.string().check(z.regex(/^(server:.{1,200}|[\w-]{1,64})$/s)) }),
  z.object({ configured: safeId }),
  z.object({ own: z.string().check(z.maxLength(200)) }),
  z.object({ command: z.string() }),
]);

export type ServerRef = z.output<typeof serverRef>;
