/** A slice of a string keeps the whole of it in memory, and a copy does not. */
export const detached = (text: string) => structuredClone(text);
