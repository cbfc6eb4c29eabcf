import { DeckError } from '../common/errors';
import { parseAssignment } from '../servers/command-line';

const QUOTED = /^(["'])(.*)\1$/s;

/** One `NAME=value` a line, as pasted from a shell or a `.env` file. Nothing is expanded. */
export function parseVariableLines(text: string): Record<string, string> {
  const variables = new Map<string, string>();
  text.split(/\r?\n/).forEach((written, at) => {
    const line = written.trim();
    if (line === '' || line.startsWith('#')) return;
    const [name, value] = parseAssignment(line.replace(/^export\s+/, '')) ?? [];
    if (name === undefined || value === undefined)
      throw new DeckError('bad-server', `Line ${at + 1} is not NAME=value`);
    if (variables.has(name)) throw new DeckError('bad-server', `${name} is set twice`);
    variables.set(name, QUOTED.exec(value)?.[2] ?? value);
  });
  return Object.fromEntries(variables);
}

export function formatVariableLines(variables: Record<string, string>): string {
  return Object.entries(variables)
    .map(([name, value]) => `${name}=${value !== value.trim() || QUOTED.test(value) ? `"${value}"` : value}`)
    .join('\n');
}
