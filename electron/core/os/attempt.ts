/** For reading a file or process that may vanish, or turn out to be another user's, at any moment. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
