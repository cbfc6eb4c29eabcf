import * as z from 'zod/mini';

/** A server as a screen knows it: by an overview row's key or a session's id, or by its entry in a config. */
export const serverRef = z.union([
  z.object({ instance: z.string().check(z.regex(/^(server:.{1,200}|[\w-]{1,64})$/s)) }),
  z.object({ configured: z.string().check(z.regex(/^[\w-]{1,64}$/)) }),
]);

export type ServerRef = z.output<typeof serverRef>;
