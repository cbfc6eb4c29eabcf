import type { DeckApi } from '../../../shared/api';
import type { TRANSFER_ARGUMENTS } from '../../../shared/transfer/api';
import type { DiscoveryOptions } from '../discovery/discovery';
import { Thread } from '../os/threads';
import type { BundleParts } from '../transfer/bundle';
import type { TransferJobs } from '../transfer/jobs';

/** The deck's end of imports and exports. Its worker starts with the first of them. */
export class TransferThread {
  readonly api: Pick<DeckApi, keyof typeof TRANSFER_ARGUMENTS>;
  readonly #thread: Thread<TransferJobs>;
  #hasImported = false;

  constructor(options: DiscoveryOptions) {
    this.#thread = new Thread('transfer-worker.cjs', options);
    const { beginImport, uploadChunk, advanceImport, beginExport, advanceExport, cancelTransfer } =
      this.#thread.api;
    this.api = {
      ...{ uploadChunk, advanceImport, beginExport, advanceExport, cancelTransfer },
      beginImport: (files) => {
        this.#hasImported = true;
        return beginImport(files);
      },
    };
  }

  failureBundle(parts: BundleParts): ReturnType<DeckApi['failureBundle']> {
    return this.#thread.api.failureBundle(parts);
  }

  async close(): Promise<void> {
    if (this.#hasImported) await this.#thread.api.cancelAll();
    await this.#thread.close();
  }
}
