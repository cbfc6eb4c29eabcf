import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect } from 'vitest';
import { FileReplacement, replaceFile } from '../../electron/core/os/replace-file.ts';
import { test } from '../support/test.js';

test('a file keeps its old text until its replacement is committed', ({ box }) => {
  const file = box.write('folder/file', 'old');
  const replacement = new FileReplacement(file);
  writeFileSync(replacement.fd, 'new ');
  writeFileSync(replacement.fd, 'text');
  expect(readFileSync(file, 'utf8')).toBe('old');
  replacement.commit();
  replacement.dispose();
  expect(readFileSync(file, 'utf8')).toBe('new text');
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readdirSync(dirname(file))).toEqual(['file']);
});

test('a write that fails leaves the old file, and nothing beside it', ({ box }) => {
  const file = box.write('folder/file', 'old');
  const fail = (fd) => {
    writeFileSync(fd, 'half');
    throw new Error('stopped');
  };
  expect(() => replaceFile(file, fail)).toThrow('stopped');
  expect(readFileSync(file, 'utf8')).toBe('old');
  expect(readdirSync(dirname(file))).toEqual(['file']);
});
