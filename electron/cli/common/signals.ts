/** Resolves when the user or the system asks a command that serves to end. */
export function endSignal(): Promise<unknown> {
  // Not `once`: the library that `conf` writes with raises a signal again, which must not end us early.
  return new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve).on('SIGHUP', resolve));
}
