import type { Change, ChangeSeverity } from '../changes/change';
import type { AlignedCall, CallComparison, CallFacts, Timing } from './calls';
import type { Report } from './report';
import type { SideBySide } from './side-by-side';

/** A row of the inventory view: one item, with its changes. */
export interface ItemRow {
  kind: Change['kind'];
  name: string;
  from?: string;
  /** Its worst change. */
  severity?: ChangeSeverity;
  word?: string;
  changes: Change[];
  hidden: Change[];
}

export interface InventoryView extends Pick<Report, 'labels' | 'impacts' | 'notes' | 'tokens'> {
  rows: ItemRow[];
  hidden: number;
  markdown: string;
  /** Whether each side is a recording, with calls. */
  hasCalls: [boolean, boolean];
}

export interface CallsView {
  counts: Record<CallComparison, number>;
  /** How many rows there are, with equal stretches folded or not. */
  rows: number;
  timings: Timing[];
  notes: string[];
}

export type ShownCall = Pick<CallFacts, 'label' | 'detail' | 'outcome' | 'took'>;

/** `index` counts the calls; a fold stands for that many equal ones. */
export type CallRow = (AlignedCall<ShownCall> & { index: number }) | { folded: number };

export interface CallDetail {
  diff: SideBySide;
  paths: string[];
}

export interface ReplayOffer {
  tools: { name: string; calls: number; readOnly: boolean }[];
  /** Reads of resources and prompts. */
  others: number;
  maskedFields: string[];
}
