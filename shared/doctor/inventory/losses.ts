import { quoted } from '../../changes/change';
import type { ClientEntry, Reaction, ToolLimits } from '../../clients/client';
import { CLIENTS } from '../../clients/registry';
import { plural } from '../../common/format';
import { itemsOf, type InventorySubject, type Item, type ItemFault } from './subject';

export interface ClientLoss {
  client: string;
  label: string;
  lost: { tool: string; reason: string }[];
  losesAll: boolean;
}

/** How many characters a client leaves for a tool's own name. */
export function roomForName({ name }: ToolLimits, server: string): number {
  return name ? name.maxLength - name.prefix.replace('{server}', () => server).length : Infinity;
}

export function reactionTo(
  { trait, item }: ItemFault,
  { tools }: ClientEntry,
  server: string,
): Reaction | undefined {
  if (!trait || !tools) return undefined;
  const fits = trait === 'name-length' && tools.name && item.label.length <= roomForName(tools, server);
  return fits ? 'accepts' : tools.reactions[trait];
}

/** The tools that are lost through their own faults, and the fault, if any, that takes the rest with them. */
export function lostTools(faults: ItemFault[], client: ClientEntry, server: string) {
  const lost = new Map<Item, { fault: ItemFault; isCertain: boolean }>();
  let fatal: ItemFault | undefined;
  for (const fault of faults) {
    const reaction = reactionTo(fault, client, server) ?? 'accepts';
    if (reaction === 'loses-all') fatal ??= fault;
    if (reaction !== 'accepts' && !lost.get(fault.item)?.isCertain)
      lost.set(fault.item, { fault, isCertain: reaction !== 'may-lose' });
  }
  return { lost, fatal };
}

/** The clients that would lose any tool. */
export function lossesFrom(faults: ItemFault[], subject: InventorySubject): ClientLoss[] {
  const tools = itemsOf(subject, 'tools');
  return CLIENTS.flatMap((client) => {
    const { lost, fatal } = lostTools(faults, client, subject.server);
    const maxTools = client.tools?.maxTools ?? Infinity;
    const withTheRest = fatal && `No tool works while ${quoted(fatal.item.label)} is listed`;
    const pastLimit = `Some versions offer at most ${plural(maxTools, 'tool')}`;
    const reasons = tools.flatMap((tool, index) => {
      const own = lost.get(tool);
      const reason = own?.isCertain
        ? own.fault.problem
        : (withTheRest ??
          (own && `${own.fault.problem} (it depends on the version, model or schema)`) ??
          (index >= maxTools && pastLimit));
      return reason ? [{ tool: tool.label, reason }] : [];
    });
    if (reasons.length === 0) return [];
    const losesAll = fatal !== undefined || tools.every((tool) => lost.get(tool)?.isCertain);
    return { client: client.id, label: client.label, lost: reasons, losesAll };
  });
}
