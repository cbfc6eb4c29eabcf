import { formatDuration } from '../../common/format';
import { baseName, programOf } from '../../processes/program';
import { placeIn } from '../../reload/failure';
import { quote, startupRule } from './pattern';

const FAULTS: Record<string, string> = {
  SIGSEGV: 'a bad memory access',
  SIGBUS: 'a bad memory access',
  SIGILL: 'an instruction that this processor lacks',
  SIGABRT: 'a failed check',
};
const TRACE =
  /^\s+at .*(?::\d+|\))|^Traceback \(|^[\s|]+File ".*", line \d|^goroutine \d+ |panicked at |^Node\.js v\d/;
const THROWN =
  /^(?:Exception in thread "[^"]*" |Unhandled exception\. |error: Uncaught (?:\(in promise\) )?|\s*)((?:[\w.$]*(?:Error|Exception)\b|panic:).*)/;
/** Beyond this, a server that ends with status 0 has done more than fall off the end of its script. */
const AT_ONCE_MS = 10_000;

export const OUT_OF_MEMORY = startupRule({
  id: 'out-of-memory',
  when: 'The runtime reports that it ran out of memory.',
  patterns: [
    /heap out of memory|^MemoryError\b|OutOfMemory(?:Error|Exception)|(?:fatal|error).*out of memory|Cannot allocate memory|std::bad_alloc|memory allocation of \d+ bytes failed|Fatal (?:javascript|process) OOM/i,
  ],
  explain: () => ({
    title: 'Out of memory',
    cause: 'It ran out of memory.',
    fix: 'Have it load less at once, or raise the limit: --max-old-space-size for Node, -Xmx for Java, --memory for Docker.',
  }),
});

/** How a run ended, for when nothing that it said names a cause outside its code. */
export const ENDING_RULES = [
  startupRule({
    id: 'syntax-error',
    when: "The server's source does not parse or compile.",
    patterns: [
      /^(?:error: )?(?:Syntax|Indentation|Tab)Error\b(?!.*JSON)/,
      /\berror (?:TS|CS)\d+:|:\d+:\d+: ERROR: |^\S+\.go:\d+:\d+: |^\S+\.java:\d+: error: |source code could not be parsed|: [Ss]yntax error\b|^error\[E\d+\]/,
    ],
    isInCode: true,
    explain: ({ line }) => ({
      title: 'Syntax error',
      cause: `Its source does not compile: ${quote(line)}.`,
      fix: 'Correct that line. If it is sound, the runtime that ran it is too old for it.',
    }),
  }),
  startupRule({
    id: 'uncaught-exception',
    when: 'The server ends with an exception or a panic that nothing caught.',
    isInCode: true,
    explain({ line }, { stderr, lines, exit }) {
      if (exit?.code === 0 || !stderr.some((text) => TRACE.test(text))) return false;
      const thrown = lines.map((text) => THROWN.exec(text)?.[1]).findLast(Boolean);
      const panic = lines[lines.findIndex((text) => text.includes(' panicked at ')) + 1 || -1];
      const place = placeIn(stderr);
      return {
        title: 'Uncaught exception',
        cause: `It ended on an error that nothing caught: ${quote(panic ?? thrown ?? line)}.`,
        fix: place
          ? `Correct or handle it at ${place.file}:${place.line}.`
          : "Check the entry against the server's instructions, then try another version or send the trace to its author.",
      };
    },
  }),
  startupRule({
    id: 'native-crash',
    when: 'The system ends the server for a fault in compiled code.',
    explain(_, { exit }) {
      const fault = FAULTS[exit?.signal ?? ''];
      if (!fault) return false;
      return {
        title: 'Crash in native code',
        cause: `Compiled code in it was stopped by ${exit?.signal}, for ${fault}.`,
        fix: 'Reinstall the server and its native dependencies for this machine and runtime.',
      };
    },
  }),
  startupRule({
    id: 'exits-at-once',
    when: 'The server ends with status 0 and no error before it has answered.',
    explain(_, { exit, launch, text, waitedMs = 0 }) {
      if (exit?.code !== 0 || waitedMs > AT_ONCE_MS || /error|exception|fatal|failed/i.test(text))
        return false;
      const words = launch ? [launch.command, ...launch.args] : [];
      const lacksInput =
        programOf(words).kind === 'image' &&
        !words.some((word) => /^(-[a-z]*i[a-z]*|--interactive.*)$/.test(word));
      return {
        title: 'Ends at once',
        cause: lacksInput
          ? 'Without -i the container gets no input, so the server in it ends at once.'
          : 'It ran to its end with status 0, so nothing in it waits for messages on stdin.',
        fix: lacksInput
          ? 'Add -i after run.'
          : 'Check that this file connects a stdio transport (server.connect, mcp.run), that no subcommand such as "stdio" is missing, and that it does not go into the background.',
      };
    },
  }),
];

/** Why a run that is still alive has not answered. */
export const SILENCE_RULES = [
  startupRule({
    id: 'waiting-at-prompt',
    when: 'The last thing that a silent server printed asks a person for input or a sign-in.',
    during: 'silence',
    explain(_, { lines, stdout = '' }) {
      const prompt =
        /[[(]y(?:es)?\/no?\b.*[\])]\W*$|Ok to proceed\?|\b(?:password|passphrase|username)\b[^:]*:$|^\W*(?:please )?(?:enter|type|paste|select|choose) .*[:>?]$|press (?:enter|return|any key)|(?:visit|open|go to|navigate to) .*(?:to (?:authori[sz]e|authenticate|sign in|log ?in)|enter the code)|waiting for (?:authori[sz]ation|authentication|login)/i;
      const lastOnStdout = stdout.trimEnd().split('\n').at(-1)?.slice(-200);
      const line = [lines.at(-1), lastOnStdout].find((text) => text && prompt.test(text));
      if (!line) return false;
      return {
        title: 'Waiting at a prompt',
        cause: `It is waiting for a person, and a client cannot answer: ${quote(line)}.`,
        fix: 'Run the command once in a terminal and answer there, or give the answer as a flag or variable (-y for npx).',
      };
    },
  }),
  startupRule({
    id: 'serves-http',
    when: 'A silent server says that it listens on a port, and does not mention stdio.',
    during: 'silence',
    patterns: [
      /\b(?:listening|running|serving|started|available|ready)\b.{0,40}?(?<name>https?:\/\/[^\s'",)]*[^\s'",).])/i,
      /\b(?:listening|running|serving|started)\b.{0,30}(?:\bport\W{1,6}|[\s\d\]t]:)\d{2,5}\b/i,
    ],
    explain: ({ name, line }, { text }) =>
      !/stdio/i.test(text) &&
      !/debugger|metrics|dashboard|callback|health/i.test(line) && {
        title: 'Serves HTTP, not stdio',
        cause: `It listens ${name ? `at ${name}` : 'on a port'} and does not answer on stdin.`,
        fix: 'Choose its stdio transport (often --transport stdio), or run it yourself and give the client its URL.',
      },
  }),
  startupRule({
    id: 'slow-install',
    when: 'A silent server is still being downloaded, installed or compiled by its package manager.',
    during: 'silence',
    severities: ['warning'],
    explain(_, { lines, launch, waitedMs }) {
      const installing =
        /will be installed|^npm (?:warn deprecated|http fetch)|^\s*(?:Downloading|Downloaded|Download|Building|Collecting|Compiling|Resolving) \S+(?: [(@v=]|$)|^Resolved \d+ packages|^Creating virtual environment|^go: downloading|Unable to find image|Pulling (?:from|fs layer)|: (?:Pull|Download) complete/;
      const last = lines.at(-1);
      // npx says nothing while it installs, so silence alone only makes it likely.
      const isLikely =
        !last && launch !== undefined && programOf([launch.command, ...launch.args]).kind === 'package';
      if (!isLikely && !installing.test(last ?? '')) return false;
      const after = waitedMs ? ` after ${formatDuration(waitedMs)}` : '';
      return {
        title: isLikely ? 'May still be installing' : 'Still installing',
        cause: isLikely
          ? `It has printed nothing${after}, and ${baseName(launch.command)} may still be fetching the package.`
          : `It is still being installed${after}, and a client that gives up discards the work.`,
        fix: 'Run the command once in a terminal until it has installed, and pin a version so that it is not fetched again.',
      };
    },
  }),
];
