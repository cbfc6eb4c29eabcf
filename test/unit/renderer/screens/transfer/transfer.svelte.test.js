import { expect, test, vi } from 'vitest';
import { host } from '../../page.svelte.js';
import { importFiles, transfer } from '../../../../../renderer/screens/transfer/transfer.svelte';
import { deck } from '../../../../../renderer/state/deck.svelte';
import { UPLOAD_CHUNK_BYTES } from '../../../../../shared/transfer/api';

vi.stubGlobal(
  'FileReader',
  class {
    async readAsDataURL(blob) {
      this.result = `data:;base64,${Buffer.from(await blob.arrayBuffer()).toString('base64')}`;
      this.onload();
    }
  },
);

const file = new File(['x'.repeat(UPLOAD_CHUNK_BYTES), 'end'], 'big.log');

function serveImport(calls) {
  Object.assign(host, {
    beginImport: () => 'job',
    uploadChunk: vi.fn(),
    advanceImport: vi.fn(),
    cancelTransfer: vi.fn(),
    ...calls,
  });
}

test('a file is uploaded whole in chunks, and a failure is shown and ends the job', async () => {
  serveImport({ advanceImport: () => Promise.reject(new Error('No format')) });
  await importFiles([file]);
  expect(host.uploadChunk.mock.calls.map(([, , chunk]) => atob(chunk)).join('')).toBe(await file.text());
  expect([deck.error, transfer.running]).toEqual(['No format', undefined]);
  expect(host.cancelTransfer).toHaveBeenCalledWith('job');
});

test('Cancel stops after the chunk that is on its way', async () => {
  serveImport({ uploadChunk: vi.fn(() => void (transfer.running.isCancelled = true)) });
  await importFiles([file, file]);
  expect(host.uploadChunk).toHaveBeenCalledOnce();
  expect(host.advanceImport).not.toHaveBeenCalled();
  expect(host.cancelTransfer).toHaveBeenCalledWith('job');
});
