import * as z from 'zod/mini';
import type { Handshake } from '../clients/client';
import { DECK_CLIENT } from '../clients/identity';
import { CLIENTS } from '../clients/registry';

const flag = z._default(z.boolean('must be true or false'), true);

/** How MCP Deck presents itself to a server that it launches. */
export const persona = z.object({
  era: z._default(z.enum(['auto', 'legacy', 'modern'], 'must be auto, legacy or modern'), 'auto'),
  name: z._default(z.string('must be text').check(z.minLength(1, 'must not be empty')), DECK_CLIENT),
  elicitation: flag,
  sampling: flag,
  roots: flag,
  /** What `roots/list` is answered with: folders or URIs. */
  rootList: z._default(z.array(z.string('must be text'), 'must be a list'), []),
});

export type Persona = z.output<typeof persona>;

export const DEFAULT_PERSONA = persona.parse({});

type Preset = Omit<Persona, 'rootList'>;

const presetOf = ({ name, era, declares }: Handshake): Preset => ({
  name,
  era,
  elicitation: declares.includes('elicitation'),
  sampling: declares.includes('sampling'),
  roots: declares.includes('roots'),
});

/** By client id, what that client sends in its handshake. */
export const PRESETS: Record<string, Preset> = {
  [DECK_CLIENT]: presetOf({ name: DECK_CLIENT, era: 'auto', declares: ['elicitation', 'sampling', 'roots'] }),
  ...Object.fromEntries(
    CLIENTS.flatMap(({ id, handshake }) => (handshake ? [[id, presetOf(handshake)]] : [])),
  ),
};
