import { expect, test } from 'vitest';
import { socketState } from '../../../../electron/core/processes/linux-stdin';

test('a Linux socket with and without its peer', () => {
  const sockets =
    'Num RefCount Protocol Flags Type St Inode Path\n0000: 00000003 00000000 00000000 0001 03  1234\n0000: 00000002 00000000 00000000 0001 03 12345\n';
  expect(['1234', '12345', '123'].map((inode) => socketState(sockets, inode))).toEqual([
    'held',
    'abandoned',
    'unknown',
  ]);
});
