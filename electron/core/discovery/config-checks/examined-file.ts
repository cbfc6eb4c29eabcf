import { statSync } from 'node:fs';
import { messageOf } from '../../../../shared/common/errors';
import type { KeyPath } from '../../../../shared/common/json';
import { maskFinding } from '../../../../shared/doctor/config';
import { ConfigDocument, type ConfigFile } from '../../../../shared/doctor/config/document';
import { examineFile } from '../../../../shared/doctor/config/file-rules';
import type { QuotedEvidence } from '../../../../shared/doctor/config/quote';
import type { Finding } from '../../../../shared/doctor/finding';
import { Masker } from '../../../../shared/masking/masker';
import { attempt } from '../../os/attempt';
import { readConfig, stampOf } from '../configs/read-config';
import type { ScannedFile } from '../configs/scan';

const START_BYTES = 4;

/** What has been worked out from one version of a config file. Its text, which may be huge, is not kept. */
export class ExaminedFile {
  readonly findings: Finding[];
  readonly #quotes = new Map<string, QuotedEvidence>();
  #document?: ConfigDocument;

  static stampOf(scanned: ScannedFile): string | undefined {
    return attempt(() => stampOf(statSync(scanned.file)) + JSON.stringify(scanned));
  }

  constructor(
    readonly scanned: ScannedFile,
    readonly stamp: string,
  ) {
    let findings: Finding[];
    try {
      const { bytes, text } = readConfig(scanned.file);
      findings = this.#examine({ text, start: [...bytes.subarray(0, START_BYTES)] });
    } catch (error) {
      // Nesting too deep to walk ends here too, so that one file hides no other's findings.
      findings = this.#examine({ text: '', start: [], unreadable: messageOf(error) });
    }
    this.findings = findings.map((finding) => maskFinding(finding, new Masker()));
  }

  #examine(read: Omit<ConfigFile, keyof ScannedFile>): Finding[] {
    this.#document = new ConfigDocument(this.scanned.file, read.text, this.scanned.roots);
    return examineFile({ ...this.scanned, ...read }, this.#document);
  }

  quote(path: KeyPath, masker: Masker): QuotedEvidence {
    const { file, roots } = this.scanned;
    const key = JSON.stringify(path);
    const shown =
      this.#quotes.get(key) ??
      // The file may have been broken or removed since the scan.
      attempt(() =>
        (this.#document ??= new ConfigDocument(file, readConfig(file).text, roots)).quote(path, masker),
      );
    if (shown) this.#quotes.set(key, shown);
    return shown ?? { evidence: [], location: { file, line: 1 } };
  }

  dropText(): void {
    this.#document = undefined;
  }
}
