/**
 * Electron run as Node looks for these in its whole command line, even after the script and `--`. It exits at
 * most of them, and loads the file that `--env-file` names. The scripts that start it put a mark in each.
 */
export const RUNTIME_FLAGS = [
  'enable-fips',
  'force-fips',
  'openssl-config',
  'use-bundled-ca',
  'use-openssl-ca',
  'env-file',
];

export const ESCAPE_MARK = '--mcpdeck-escaped-';

/** cmd.exe can only replace text, so the mark may stand anywhere in a word. */
export function withoutEscapes(word: string): string {
  return word.replaceAll(ESCAPE_MARK, '--');
}
