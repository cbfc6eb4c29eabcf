import { statSync } from 'node:fs';
import { asObject } from '../../../shared/common/json';
import { limitsOf, recordsPayloads, type Limits } from '../../../shared/session/recording-settings';
import { attempt } from '../os/attempt';
import { settingsFile, type DataPaths } from '../os/paths';
import { settingsMentioning } from './stored-settings';

/** What the settings say about recording, read without a validator so that the tap can afford it. */
export class StoredPolicy {
  limits: Limits = limitsOf({});
  recordsPayloads = true;
  #stamp?: string;

  constructor(
    readonly paths: DataPaths,
    readonly server = '',
  ) {}

  /** Costs one `stat` unless the file has changed. */
  async refresh(): Promise<this> {
    const stats = attempt(() => statSync(settingsFile(this.paths), { throwIfNoEntry: false }));
    const stamp = stats && `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
    if (stamp === this.#stamp) return this;
    this.#stamp = stamp;
    const text = settingsMentioning(this.paths, 'recording') ?? '';
    try {
      const settings = asObject(text && (await import('../../../shared/common/jsonc')).parseJsonc(text));
      this.limits = limitsOf(settings);
      this.recordsPayloads = recordsPayloads(settings, this.server);
    } catch {
      // A slip in the file must neither record what was not to be, nor delete what a higher limit kept.
      const listed = /"withoutPayloads"([^\]]*)/.exec(text)?.[1] ?? '';
      this.recordsPayloads &&= !listed.includes(JSON.stringify(this.server));
      const totalMiB = Number(/"totalMiB"\D*(\d+)/.exec(text)?.[1]);
      this.limits.totalBytes = Math.max(
        this.limits.totalBytes,
        limitsOf({ recording: { totalMiB } }).totalBytes,
      );
    }
    return this;
  }
}
