import { asArray, asObject, asString, tryParseJson } from '../../../shared/common/json';
import { outputOf } from '../os/spawn';
import type { ProcessDetails, ProcessInfo, ProcessSource } from './table';

const TIMEOUT_MS = 15_000;
/** Win32_Process counts CPU time in units of 100 ns. */
const UNITS_PER_SECOND = 1e7;

const QUERY = [
  '[Console]::OutputEncoding = [Text.Encoding]::UTF8;',
  'ConvertTo-Json -Compress @(Get-CimInstance Win32_Process | Select-Object',
  'ProcessId, ParentProcessId, Name, KernelModeTime, UserModeTime, WorkingSetSize, ExecutablePath, CommandLine,',
  "@{n='Started'; e={([DateTimeOffset]$_.CreationDate).ToUnixTimeMilliseconds()}})",
].join(' ');

/** Splits as the C runtime does, and unwraps the one quoted string that `cmd /s /c` is given. */
export function splitCommandLine(line: string): string[] {
  const [, shell, wrapped] = /^(.*?\bcmd(?:\.exe)?"? .*?\/s \/c) "(.*)"$/i.exec(line) ?? [];
  const words = (wrapped === undefined ? line : `${shell} ${wrapped.replace(/\^+(.)/g, '$1')}`).match(
    /(?:\\\\|\\"|"(?:\\\\|\\"|[^"])*"?|[^\s"])+/g,
  );
  return (words ?? []).map((word) =>
    word.replace(
      /(\\*)"/g,
      (_, slashes: string) => '\\'.repeat(slashes.length >> 1) + (slashes.length % 2 ? '"' : ''),
    ),
  );
}

export function parseCim(output: string): (ProcessInfo & ProcessDetails)[] {
  const rows = asArray(tryParseJson(output.trim())).map(asObject);
  const started = new Map(rows.map((row) => [row.ProcessId, Number(row.Started)]));
  return rows.map((row) => ({
    pid: Number(row.ProcessId),
    // Windows keeps a dead parent's id, which a younger process may have been given since.
    parent:
      (started.get(row.ParentProcessId) ?? Infinity) <= Number(row.Started)
        ? Number(row.ParentProcessId)
        : -1,
    group: Number(row.ProcessId),
    name: asString(row.Name) ?? '',
    cpuSeconds: (Number(row.KernelModeTime) + Number(row.UserModeTime)) / UNITS_PER_SECOND,
    memoryBytes: Number(row.WorkingSetSize),
    startKey: Number(row.Started),
    startedAt: Number(row.Started),
    argv: splitCommandLine(asString(row.CommandLine) ?? ''),
    executable: asString(row.ExecutablePath),
  }));
}

/** The one query brings the details too. */
let lastDetails = new Map<number, ProcessDetails>();

export const windows: ProcessSource = {
  async list() {
    const rows = parseCim(
      await outputOf('powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', QUERY], TIMEOUT_MS),
    );
    lastDetails = new Map(rows.map(({ pid, argv, executable }) => [pid, { argv, executable }]));
    return rows.map((row) => ({ ...row, argv: undefined }));
  },
  details: () => Promise.resolve(lastDetails),
  // Seeing another process's handles takes native code.
  stdinOf: (pids) => Promise.resolve(new Map(pids.map((pid) => [pid, { state: 'unknown' }]))),
};
