import { existsSync, mkdirSync, readFileSync, readlinkSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { commandStatus, installCommand, removeCommand } from '../../electron/core/services/install/command';
import { test } from '../support/test.js';

const machineOf = (box, PATH = '/usr/bin') => ({ platform: 'linux', home: box.home, env: { PATH } });

test('the command is installed, found on PATH and removed, each any number of times', ({ box }) => {
  const file = join(box.home, '.local/bin/mcpdeck');
  const machine = machineOf(box);
  expect(commandStatus(machine)).toEqual({ installed: false, file, isOnPath: false, isManaged: false });
  installCommand(machine);
  installCommand(machine);
  expect(statSync(file).mode & 0o777).toBe(0o755);
  expect(commandStatus(machineOf(box, `:/usr/bin:${dirname(file)}/`))).toMatchObject({
    installed: true,
    isOnPath: true,
  });
  removeCommand(machine);
  removeCommand(machine);
  expect(existsSync(file)).toBe(false);
});

test("another's file is neither replaced nor removed", ({ box }) => {
  const file = box.write('.local/bin/mcpdeck', 'theirs');
  expect(() => installCommand(machineOf(box))).toThrow(`did not write ${file}`);
  removeCommand(machineOf(box));
  expect(readFileSync(file, 'utf8')).toBe('theirs');
});

test("another's link is neither replaced nor removed, even one that leads nowhere", ({ box }) => {
  const { file } = commandStatus(machineOf(box));
  mkdirSync(dirname(file), { recursive: true });
  symlinkSync('gone', file);
  expect(() => installCommand(machineOf(box))).toThrow('did not write');
  removeCommand(machineOf(box));
  expect(readlinkSync(file)).toBe('gone');
});

test('on Windows it goes in WindowsApps, which PATH may spell in any case', () => {
  const local = String.raw`C:\Users\Zoë\AppData\Local`;
  const env = { LOCALAPPDATA: local, Path: `C:\\Windows;${local}\\microsoft\\windowsapps\\;` };
  expect(commandStatus({ platform: 'win32', home: String.raw`C:\Users\Zoë`, env })).toMatchObject({
    file: String.raw`${local}\Microsoft\WindowsApps\mcpdeck.cmd`,
    isOnPath: true,
  });
});
