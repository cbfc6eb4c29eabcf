import { applyRules, rootCauses, type Finding, type Rule } from '../finding';
import { toRule } from './fault-rule';
import { ITEM_RULES } from './item-rules';
import { lossesFrom, type ClientLoss } from './losses';
import { MODEL_RULES } from './model-rules';
import { SCHEMA_RULES } from './schema-rules';
import type { InventorySubject } from './subject';

export type { ClientLoss, InventorySubject };

const FAULT_RULES = [...ITEM_RULES, ...SCHEMA_RULES];

/** The rules cache their work for each subject object, so a changed inventory needs a new one. */
export const INVENTORY_RULES: Rule<InventorySubject>[] = [...FAULT_RULES.map(toRule), ...MODEL_RULES];

/** Worst first. */
export function inventoryFindings(subject: InventorySubject): Finding[] {
  return rootCauses(applyRules(INVENTORY_RULES, { ...subject }));
}

/** The known clients that would lose tools, and which. */
export function clientLosses(given: InventorySubject): ClientLoss[] {
  const subject = { ...given };
  const faults = FAULT_RULES.flatMap((rule) => rule.faults(subject));
  return lossesFrom(faults, subject);
}
