import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Undo } from '../../../shared/configs/wrap';
import { attempt } from '../attempt';
import { makePrivateFolder, PRIVATE_FILE, type DataPaths } from '../paths';

export interface AttachNote extends Undo {
  /** So that the entry is found again from any folder. */
  project?: string;
}

/** A note for each entry that we attached. It is kept here because clients reject or drop marks in their files. */
export class UndoStore {
  constructor(readonly paths: DataPaths) {}

  ids(): Set<string> {
    return new Set(attempt(() => readdirSync(this.paths.attachments)));
  }

  projects(): string[] {
    return [...this.ids()].flatMap((id) => this.get(id)?.project ?? []);
  }

  get(id: string): AttachNote | undefined {
    return attempt(() => JSON.parse(readFileSync(join(this.paths.attachments, id), 'utf8')) as AttachNote);
  }

  set(id: string, undo: AttachNote | undefined): void {
    makePrivateFolder(this.paths.attachments);
    const file = join(this.paths.attachments, id);
    if (undo) writeFileSync(file, JSON.stringify(undo), { mode: PRIVATE_FILE });
    else rmSync(file, { force: true });
  }
}
