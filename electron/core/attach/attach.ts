import { realpathSync } from 'node:fs';
import { CLIENTS } from '../../../shared/clients/registry';
import type { AttachPlan, Direction, PlannedChange } from '../../../shared/configs/configured';
import type { ConfigEntry } from '../../../shared/configs/entries';
import { formatOf } from '../../../shared/configs/formats';
import { unwrapEntry, wrapEntry, type Edit, type Undo } from '../../../shared/configs/wrap';
import { DeckError, messageOf } from '../../../shared/errors';
import type { Machine } from '../configs/locations';
import { maskerFor, placeId } from '../configs/present';
import { digestOf } from '../digest';
import type { DataPaths } from '../paths';
import { EditableConfig, excerpt } from './editable';
import { installLauncher, launcherPrefix } from './launcher';
import { changedMeanwhile, writeConfig } from './safe-write';
import { UndoStore, type AttachNote } from './undo-store';

export interface AttachContext {
  paths: DataPaths;
  machine: Machine;
  runtime: string;
}

interface FileWrite {
  file: string;
  before: Buffer;
  after: Buffer;
  undo: Map<string, AttachNote | undefined>;
}

function reasonToSkip(
  direction: Direction,
  entry: ConfigEntry,
): Pick<AttachPlan['skipped'][number], 'reason' | 'done'> | undefined {
  if (direction === 'detach')
    return entry.attached ? undefined : { reason: 'It is not attached', done: true };
  if (entry.attached) return { reason: 'It is already attached', done: true };
  if (entry.command) return undefined;
  return { reason: entry.url ? 'It has a URL, and the tap is for stdio servers' : (entry.problem ?? '') };
}

/** An attach or detach, worked out in full so that it can be shown before anything is written. */
export class Attachment {
  readonly plan: AttachPlan = { files: [], skipped: [], notes: [], stamp: '' };
  readonly #writes: FileWrite[] = [];
  readonly #undoStore: UndoStore;

  constructor(
    readonly context: AttachContext,
    readonly direction: Direction,
    readonly entries: ConfigEntry[],
  ) {
    this.#undoStore = new UndoStore(context.paths);
    // Several clients may read one file, under one name or through links.
    const byFile = new Map<string, Map<string, ConfigEntry>>();
    for (const entry of entries) {
      const target = realpathSync(entry.file);
      const inFile = byFile.get(target) ?? new Map<string, ConfigEntry>();
      if (!inFile.has(String(entry.path))) byFile.set(target, inFile.set(String(entry.path), entry));
    }
    for (const inFile of byFile.values()) this.#planFile([...inFile.values()]);

    const changed = entries.filter(({ file }) => this.#writes.some((write) => write.file === file));
    this.plan.notes = CLIENTS.filter(({ id }) => changed.some(({ client }) => client === id)).map(
      ({ label, takesEffect }) => `${label}: ${takesEffect}`,
    );
    this.plan.stamp = digestOf(direction, ...this.#writes.flatMap(({ file, before }) => [file, before]));
  }

  /** With the `stamp` of a plan that the user was shown, nothing is written unless it is still that plan. */
  apply(stamp = this.plan.stamp): void {
    const { paths, machine, runtime } = this.context;
    if (stamp !== this.plan.stamp) throw changedMeanwhile('A file');
    const attaches = this.direction === 'attach';
    // For snippets too, which name it.
    if (attaches && this.entries.some(({ command }) => command)) installLauncher(paths, machine, runtime);
    for (const { file, before, after, undo } of this.#writes) {
      writeConfig(paths, file, before, after);
      for (const [id, note] of undo) this.#undoStore.set(id, note);
    }
    // Detaching also settles an entry that its client had already written back.
    if (!attaches)
      for (const entry of this.entries) if (!entry.attached) this.#undoStore.set(placeId(entry), undefined);
  }

  #planFile(entries: ConfigEntry[]): void {
    const { file = '' } = entries[0] ?? {};
    const config = new EditableConfig(file);
    const masker = maskerFor(entries);
    const changes: PlannedChange[] = [];
    const undo: FileWrite['undo'] = new Map();
    let { text } = config;

    for (const entry of entries) {
      const { name, client } = entry;
      const skip = reasonToSkip(this.direction, entry);
      let wanted = [entry.command ?? '', ...entry.args];
      try {
        if (skip) {
          this.plan.skipped.push({ name, client, file, ...skip });
          continue;
        }
        const prefix =
          this.direction === 'attach'
            ? launcherPrefix(this.context.paths, this.context.machine, name, wanted)
            : undefined;
        wanted = [...(prefix ?? []), ...wanted];
        if (entry.readOnly) throw new DeckError('cannot-edit', entry.readOnly);
        if (changes.length === 0) config.checkSavable();

        const format = formatOf(file);
        const edit: Edit & { undo?: Undo } = prefix
          ? wrapEntry(format, text, entry.path, prefix)
          : unwrapEntry(format, text, entry.path, this.#undoStore.get(placeId(entry)));
        changes.push({ name, client, ...excerpt(text, edit, masker) });
        undo.set(placeId(entry), edit.undo && { ...edit.undo, project: entry.project });
        text = edit.text;
      } catch (error) {
        const isUseful =
          entry.scope !== 'extension' &&
          (this.direction === 'detach' || wanted.length > entry.args.length + 1);
        const [command, ...args] = masker.args(wanted);
        const snippet = isUseful
          ? `"command": ${JSON.stringify(command)},\n"args": ${JSON.stringify(args)}`
          : undefined;
        this.plan.skipped.push({ name, client, file, reason: messageOf(error), snippet });
      }
    }
    if (changes.length === 0) return;
    this.plan.files.push({ file, changes });
    this.#writes.push({ file, before: config.bytes, after: config.encode(text), undo });
  }
}
