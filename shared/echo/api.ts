import * as z from 'zod/mini';

export const ECHO_ARGUMENTS = {
  /** Port 0 is any free one. */
  startEcho: z.tuple([z.int().check(z.minimum(0), z.maximum(65_535))]),
  stopEcho: z.tuple([]),
};
