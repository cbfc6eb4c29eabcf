import { truncate } from '../../common/format';
import { causeIn, isFaultInCode, placeIn } from '../../reload/failure';
import type { Exit, Launch } from '../../session/journal';
import type { Rule, Severity } from '../finding';
import { stderrEvidence } from '../session/context';

/** A run that exited unasked, or has not answered. */
export interface StartupSubject {
  /** Its last lines, without escape codes. */
  stderr: string[];
  launch?: Launch;
  /** Absent while it is still running. */
  exit?: Exit;
  /** A sample of the text on stdout that was no message. */
  stdout?: string;
  waitedMs?: number;
}

export interface StderrReading extends StartupSubject {
  /** The lines that can name the cause. */
  lines: string[];
  /** The same, joined. */
  text: string;
}

export interface StartupExplanation {
  title: string;
  cause: string;
  fix: string;
}

/** What a pattern caught in its group `name`, and the line that it matched. */
export interface PatternMatch {
  name: string | undefined;
  line: string;
}

interface StartupPattern {
  id: string;
  when: string;
  /** The state of the run in which it means something. `exited` unless set. */
  during?: 'silence' | 'either';
  severities?: Severity[];
  /** Earlier patterns win. With none, `explain` alone decides. */
  patterns?: RegExp[];
  /** Set if the fault may be at the line that a trace points to. */
  isInCode?: true;
  /** Tried on all lines together, if no pattern matches one. */
  across?: RegExp[];
  explain(match: PatternMatch, reading: StderrReading): StartupExplanation | false | undefined;
}

export const START_SYMPTOMS = ['exited-before-handshake', 'crashed', 'crash-loop', 'silent'];

/** Keeps the cost of every pattern small, whatever a server prints. */
const LONGEST_LINE = 500;
const LONGEST_QUOTE = 160;
const STDOUT_LINES = 10;

/** A log level or a wording which says that the program carried on. */
const HARMLESS =
  /^[^a-z]{0,40}(?:T[\d:.+-]{8,21}Z?\W{1,4})?(?:[a-z][\w.-]{0,30}\W{1,4})?(?:info|debug|trace|notice|note|hint|tip|warn|warning)\b(?![./\\'"])|level\W+(?:info|debug|warn)|^\S*:\d+: \w+Warning:|^\(node:\d+\)|\b(?:falling back|continuing|skipping|ignor(?:ed|ing)|using (?:the )?defaults?|optional\b(?! dep))/i;
const FATAL = /^(?:[\w.]*(?:Error|Exception)|error|fatal)\b/;
/** Python's margin in a group of exceptions, and the words with which old Node lets a rejection pass. */
const MARGIN = /^ {2,}[|+] |^\(node:\d+\) UnhandledPromiseRejectionWarning: (?=\w*Error)/;
const FRAME = /^\s+(?:at |File ")/;

/** Runtimes quote the source around a fault, and the source may hold any words. */
function isTrace(line: string, at: number, lines: string[]): boolean {
  return (
    FRAME.test(line) ||
    (/^\s+File "/.test(lines[at - 1] ?? '') && /^\s/.test(line)) ||
    (/^\s*[\^~]+$/.test(lines[at + 1] ?? '') && !/^error\b/.test(line)) ||
    /^\s*\d+ \| /.test(line)
  );
}

function stdoutLines({ stdout = '' }: StartupSubject): string[] {
  const lines = stdout.split(/\r?\n/).filter(Boolean).slice(-STDOUT_LINES);
  return lines.map((line) => truncate(line, LONGEST_LINE));
}

function read(subject: StartupSubject, keepsLogs: boolean): StderrReading {
  const all = [...stdoutLines(subject), ...subject.stderr].map((line) =>
    truncate(line, LONGEST_LINE).trimEnd().replace(MARGIN, ''),
  );
  const said = all.filter(
    (line, at) =>
      line !== '' && !isTrace(line, at, all) && (keepsLogs || FATAL.test(line) || !HARMLESS.test(line)),
  );
  // Whatever was logged before a fault in the code, the program survived it.
  const cause = causeIn(said) ?? '';
  const lines = isFaultInCode(cause) ? said.slice(said.findLastIndex((line) => line.includes(cause))) : said;
  return { ...subject, lines, text: lines.join('\n') };
}

function find(patterns: RegExp[], lines: string[]): PatternMatch | undefined {
  for (const pattern of patterns) {
    const line = lines.findLast((candidate) => pattern.test(candidate));
    if (line !== undefined) return { line: line.trim(), name: pattern.exec(line)?.groups?.name };
  }
  return undefined;
}

/** A line of output, fit to end a sentence. */
export function quote(line: string): string {
  return truncate(line.trim().replace(/[\s.:{[]{1,9}$/, ''), LONGEST_QUOTE);
}

export function startupRule(entry: StartupPattern): Rule<StartupSubject> {
  const { id, when, during, patterns, severities = ['error'] } = entry;
  return {
    id,
    when,
    severities,
    check(subject) {
      if (during !== 'either' && (during === 'silence') === (subject.exit !== undefined)) return false;
      const reading = read(subject, during === 'silence');
      const match = patterns
        ? (find(patterns, reading.lines) ?? find(entry.across ?? [], [reading.text]))
        : { name: undefined, line: causeIn(reading.lines) ?? '' };
      const explanation = match && entry.explain(match, reading);
      if (!explanation) return false;
      const stderr = subject.stderr.map((line) => truncate(line, LONGEST_LINE));
      const stdout = stdoutLines(subject);
      const location = entry.isInCode && placeIn(stderr);
      return {
        ...explanation,
        evidence: [
          stderrEvidence({ stderrTail: stderr }),
          ...(stdout.length === 0 ? [] : [{ title: 'Text on stdout', lines: stdout }]),
        ],
        ...(location && { location }),
        explains: START_SYMPTOMS,
      };
    },
  };
}
