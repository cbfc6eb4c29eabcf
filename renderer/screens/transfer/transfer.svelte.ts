import { describeImport, UPLOAD_CHUNK_BYTES } from '../../../shared/transfer/api';
import { api, attempt, deck } from '../../state/deck.svelte';
import { go } from '../../state/route.svelte';

/** Of the progress bar; reading has the rest. */
const UPLOAD_SHARE = 0.4;

class Transfer {
  running = $state<{ title: string; progress: number; isCancelled: boolean }>();
  /** What the last import found, in sentences. */
  outcome = $state<string[]>();
}

export const transfer = new Transfer();

export const FILE_PICKER_ID = 'file-picker';
export const chooseFiles = () => document.getElementById(FILE_PICKER_ID)?.click();

/** `work` reports its progress, and is told whether to go on. */
async function runJob(
  title: string,
  begin: () => Promise<string>,
  work: (job: string, goesOn: (progress: number) => boolean) => Promise<void>,
): Promise<void> {
  if (transfer.running) return void (deck.error = `${transfer.running.title} has not finished yet`);
  transfer.outcome = undefined;
  transfer.running = { title, progress: 0, isCancelled: false };
  const { running } = transfer;
  const goesOn = (progress: number) => {
    running.progress = progress;
    return !running.isCancelled;
  };
  await attempt(begin().then((job) => work(job, goesOn).finally(() => api.cancelTransfer(job))));
  transfer.running = undefined;
}

function base64Of(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/^[^,]*,/, ''));
    reader.onerror = () => reject(new Error('It could not be read. Give a file, not a folder'));
    reader.readAsDataURL(blob);
  });
}

export function importFiles(files: File[]): Promise<void> {
  const uploads = files.map(({ name, size, lastModified }) => ({
    name,
    bytes: size,
    modifiedAt: lastModified,
  }));
  const total = files.reduce((sum, { size }) => sum + size, 0);
  const title = `Importing ${files.map(({ name }) => name).join(' and ')}`;
  return runJob(
    title,
    () => api.beginImport(uploads),
    async (job, goesOn) => {
      let sent = 0;
      for (const [index, file] of files.entries()) {
        for (let at = 0; at < file.size; at += UPLOAD_CHUNK_BYTES) {
          const chunk = file.slice(at, at + UPLOAD_CHUNK_BYTES);
          await api.uploadChunk(job, index, await base64Of(chunk));
          if (!goesOn((UPLOAD_SHARE * (sent += chunk.size)) / total)) return;
        }
      }
      for (;;) {
        const { progress, result } = await api.advanceImport(job);
        if (result) {
          transfer.outcome = [describeImport(result), ...result.notes];
          return go('instance', result.id, 'traffic');
        }
        if (!goesOn(UPLOAD_SHARE + (1 - UPLOAD_SHARE) * progress)) return;
      }
    },
  );
}
