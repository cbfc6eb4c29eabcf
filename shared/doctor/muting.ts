/** By server name, the rules whose findings are not to count. */
export type Muted = Record<string, string[]>;

export function mutedRules(muted: Muted, server: string): string[] {
  return (Object.hasOwn(muted, server) && muted[server]) || [];
}
