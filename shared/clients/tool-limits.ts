// The command-line agents were watched offering such tools to a mock model. The rest comes from each
// client's source, docs and bug reports.
import type { Reaction, ToolLimits, ToolTrait } from './client';

function reactions(byReaction: Partial<Record<Reaction, ToolTrait[]>>): ToolLimits['reactions'] {
  const pairs = Object.entries(byReaction).flatMap(([reaction, traits]) =>
    traits.map((trait) => [trait, reaction]),
  );
  return Object.fromEntries(pairs) as ToolLimits['reactions'];
}

/** The TypeScript SDK takes all of a list or none of it. */
const REFUSED_BY_THE_SDK: ToolTrait[] = [
  'malformed',
  'null-field',
  'root-not-object',
  'malformed-input-root',
  'malformed-output-root',
];
const TUPLES: ToolTrait[] = ['declared-tuple', 'undeclared-tuple'];

export const CLAUDE_DESKTOP: ToolLimits = {
  reactions: reactions({
    'may-lose': [
      ...TUPLES,
      'invalid-input-schema',
      'root-union',
      'older-output-dialect',
      'name-characters',
      'name-length',
    ],
    accepts: ['array-without-items'],
  }),
  name: { prefix: '', maxLength: 64 },
};

export const CLAUDE_CODE: ToolLimits = {
  reactions: reactions({
    // It sends the name as it is, and the API refuses the whole request.
    'loses-all': ['name-length'],
    'loses-tool': [
      'malformed',
      'root-not-object',
      'malformed-input-root',
      'invalid-input-schema',
      'undeclared-tuple',
      'property-key',
    ],
    'may-lose': ['declared-tuple'],
    accepts: [
      'null-field',
      'malformed-output-root',
      'boolean-property',
      'root-union',
      'array-without-items',
      'name-characters',
    ],
  }),
  name: { prefix: 'mcp__{server}__', maxLength: 128 },
};

export const CODEX: ToolLimits = {
  reactions: reactions({
    'loses-all': ['malformed'],
    'loses-tool': [...TUPLES, 'malformed-input-root'],
    'may-lose': ['invalid-input-schema'],
    accepts: [
      'null-field',
      'root-not-object',
      'malformed-output-root',
      'boolean-property',
      'invalid-output-schema',
      'array-without-items',
      'property-key',
      'name-characters',
    ],
  }),
};

export const GEMINI_CLI: ToolLimits = {
  reactions: reactions({
    'loses-all': [...REFUSED_BY_THE_SDK, 'boolean-property'],
    accepts: ['invalid-output-schema', 'property-key', 'name-characters', 'name-length'],
  }),
};

export const OPENCODE: ToolLimits = {
  reactions: reactions({
    'loses-all': [...REFUSED_BY_THE_SDK, 'boolean-property', 'invalid-output-schema'],
    // It sends the name as it is, and OpenAI's API has this limit.
    'may-lose': ['name-length'],
    accepts: ['name-characters'],
  }),
  name: { prefix: '{server}_', maxLength: 64 },
};

export const COPILOT_CLI: ToolLimits = {
  reactions: reactions({
    accepts: [
      'malformed',
      'null-field',
      'root-not-object',
      'boolean-property',
      'invalid-output-schema',
      'root-union',
      'array-without-items',
      'name-characters',
      'name-length',
    ],
  }),
};

export const CURSOR: ToolLimits = {
  reactions: reactions({ 'may-lose': ['name-length'], accepts: ['array-without-items'] }),
  name: { prefix: '{server}', maxLength: 60 },
  maxTools: 40,
};

export const VSCODE: ToolLimits = {
  reactions: reactions({
    'loses-all': ['array-without-items'],
    'loses-tool': ['invalid-input-schema'],
    accepts: [...TUPLES, 'root-union'],
  }),
  maxTools: 128,
};

export const WINDSURF: ToolLimits = { reactions: {}, maxTools: 100 };

export const ROO: ToolLimits = {
  reactions: reactions({ 'loses-all': REFUSED_BY_THE_SDK, accepts: ['name-length'] }),
};

export const CONTINUE: ToolLimits = { reactions: reactions({ 'loses-all': REFUSED_BY_THE_SDK }) };
