import { expect, test } from 'vitest';
import { tableOf } from '../../../../electron/core/processes/table';
import { usageOf } from '../../../../electron/core/processes/usage';
import { parseCim, splitCommandLine } from '../../../../electron/core/processes/windows';

test('Windows command lines', () => {
  const split = (strings) => splitCommandLine(strings.raw[0]).join('|');
  expect(split`"C:\Program Files\node.exe"  "a \"b\"" C:\dir\ "C:\c d\\"`).toBe(
    'C:\\Program Files\\node.exe|a "b"|C:\\dir\\|C:\\c d\\',
  );
  expect(split`C:\Windows\cmd.exe /d /s /c "npx ^"-y^" ^"a^ b^""`).toBe(
    'C:\\Windows\\cmd.exe|/d|/s|/c|npx|-y|a b',
  );
});

test("Windows CIM output, where a dead parent's id has been reused", () => {
  const row = (ProcessId, ParentProcessId, Name, Started) => ({
    ProcessId,
    ParentProcessId,
    Name,
    Started,
    KernelModeTime: 5e6,
    UserModeTime: 1e7,
    WorkingSetSize: 1000,
  });
  const rows = [
    row(8, 4, 'cmd.exe', 100),
    row(12, 8, 'conhost.exe', 101),
    row(16, 8, 'node.exe', 102),
    row(20, 8, 'older.exe', 50),
  ];
  const table = tableOf(parseCim(`\ufeff${JSON.stringify(rows)}\r\n`));
  expect(usageOf(table.byPid.get(8), { table, time: 0 })).toEqual({
    pid: 16,
    memoryBytes: 3000,
    processes: 3,
  });
  expect(table.byPid.get(16).cpuSeconds).toBe(1.5);
});
