import type { Rule } from './finding';

/** Its subject is why the journal cannot be written, if it cannot. */
export const NOT_RECORDING: Rule<string | undefined> = {
  id: 'not-recording',
  severities: ['warning'],
  when: 'The journal cannot be written.',
  check: (problem) =>
    problem !== undefined && {
      title: 'Not being recorded',
      cause: 'Its journal cannot be written, so its health cannot be judged; the server is not affected.',
      evidence: [{ title: 'The error', lines: [problem] }],
      fix: 'Free some disk space or make the data folder writable, then start the server again.',
    },
};
