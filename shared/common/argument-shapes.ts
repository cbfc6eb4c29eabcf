import * as z from 'zod/mini';

/** It can stand in a file's name. */
export const safeId = z.string().check(z.regex(/^[\w-]{1,64}$/));
export const index = z.int().check(z.minimum(0));
