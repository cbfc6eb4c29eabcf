import type { DeckApi } from '../../../shared/api';
import type { TRANSFER_ARGUMENTS } from '../../../shared/transfer/api';
import type { DiscoveryOptions } from '../discovery/discovery';
import { Thread } from '../os/threads';
import type { SettingsValue } from '../settings/format';
import type { BundleParts } from './bundle';
import type { TransferJobs } from './jobs';

/** The deck's end of imports and exports. Its worker starts with the first of them. */
export class Transfers {
  readonly api: Pick<DeckApi, keyof typeof TRANSFER_ARGUMENTS>;
  readonly #thread: Thread<TransferJobs>;
  #hasImported = false;

  constructor(
    options: DiscoveryOptions,
    readonly settings: () => SettingsValue,
  ) {
    this.#thread = new Thread('transfer-worker.cjs', options);
    const { beginImport, uploadChunk, advanceImport, beginExport, advanceExport, cancelTransfer } =
      this.#thread.api;
    this.api = {
      ...{ uploadChunk, advanceImport, advanceExport, cancelTransfer },
      beginImport: (files) => {
        this.#hasImported = true;
        return beginImport(files, settings());
      },
      beginExport: (session, format) => beginExport(session, format, settings()),
    };
  }

  failureBundle(parts: BundleParts): ReturnType<DeckApi['failureBundle']> {
    return this.#thread.api.failureBundle(parts, this.settings());
  }

  async close(): Promise<void> {
    if (this.#hasImported) await this.#thread.api.cancelAll();
    await this.#thread.close();
  }
}
