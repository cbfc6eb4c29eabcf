import { parentPort } from 'node:worker_threads';
import { Masker } from '../../../shared/masking/masker';
import type { EncodedJob, JobMessage } from './encoder-thread';
import { encodeJob } from './stream-encoder';

const masker = new Masker();

parentPort?.on('message', ({ job, learned }: JobMessage) => {
  for (const secret of learned) masker.known.add(secret);
  const { size } = masker.known;
  const records = new TextEncoder().encode(encodeJob(job, masker));
  const encoded: EncodedJob = { records, learned: masker.known.list().slice(size) };
  parentPort?.postMessage(encoded, [records.buffer]);
});
