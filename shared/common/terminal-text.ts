/* eslint-disable no-control-regex -- control characters are this file's subject */
import stripAnsi from 'strip-ansi';

const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Makes control characters visible, so that a server's text cannot drive the user's terminal. */
export function escapeControls(text: string): string {
  return text.replace(CONTROLS, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A line of stderr as a person reads it: no colour, no line end. */
export function plainLine(text: string): string {
  return escapeControls(stripAnsi(text).replace(/[\r\n]/g, '')).trimEnd();
}

/** The length of a trailing CR or escape sequence that the next chunk may still complete. */
export function unfinishedSequenceLength(text: string): number {
  return /(?:\r|\x1b(?:\[[0-?]*|\][^\x07\x1b\n]*\x1b?)?)$/.exec(text.slice(-512))?.[0].length ?? 0;
}

const KEPT_OR_ESCAPE =
  /(\x1b\[[\d;:]*[mKG])|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b\[[0-?]*[ -/]*[@-~]|\x1b.?|[\x80-\x9f]/g;

/** Keeps colour and edits within a line. Clearing the screen or moving up would hide evidence. */
export function keepColourOnly(text: string): string {
  return text.replace(KEPT_OR_ESCAPE, (_, kept: string | undefined) => kept ?? '');
}
