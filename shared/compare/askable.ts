/** What a client can be asked for. A server may offer a tool only to clients that have what it needs. */
const ASKABLE = ['elicitation', 'roots', 'sampling'];

const askableOf = (capabilities: string[] = []) => ASKABLE.filter((name) => capabilities.includes(name));

export const isEquallyAskable = (a?: string[], b?: string[]) => String(askableOf(a)) === String(askableOf(b));

export function describeUnequalClients(before: string[], after: string[]): string {
  const [a, b] = [before, after].map((capabilities) => askableOf(capabilities).join(', ') || 'none');
  return `The clients had different capabilities (before: ${a}; after: ${b}), which can change what a server offers.`;
}
