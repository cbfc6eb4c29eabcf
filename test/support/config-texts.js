import fc from 'fast-check';
import { stringify } from 'yaml';

const q = JSON.stringify;

export const word = fc.oneof(
  fc.constantFrom('node', '-y', '--', '${V}', 'a, b', 'C:\\x', 'é', '# no', '', "it's", '80', 'true'),
  fc.string(),
);
const server = fc.record(
  { command: word.filter(Boolean), args: fc.array(word, { maxLength: 3 }), env: fc.constant({ K: 'v' }) },
  { requiredKeys: ['command'] },
);
const servers = fc.dictionary(fc.constantFrom('a', 'b.c', 'é f'), server, {
  minKeys: 1,
  noNullPrototype: true,
});
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value, name)]));
const underRoot = (root, entries) => Object.keys(entries).map((name) => [root, name]);

const JSON_SHAPES = [
  (entry) => entry,
  ({ command, ...rest }) => ({ ...rest, command }),
  (entry) => ({ transport: entry }),
  ({ command, ...rest }) => ({ command: { path: command, ...rest } }),
  ({ command, args = [] }) => ({ command: [command, ...args] }),
];

/** For each format, a config's text and the paths of its entries. */
export const FILES = {
  'x.json': fc
    .tuple(servers, fc.constantFrom(...JSON_SHAPES), fc.constantFrom(undefined, 2, '\t'), fc.boolean())
    .map(([entries, shape, indent, messy]) => {
      const text = q({ other: 1, servers: mapValues(entries, shape) }, null, indent);
      const commented = `// top\n${text
        .replace(/([^{[,\n])\n/g, '$1,\n')
        .replace(/,\n/g, ', // why\n')
        .replace(/\[\],/g, '[ /* none */ ],')}`;
      return [messy ? commented : text, underRoot('servers', entries)];
    }),
  'x.toml': fc
    .tuple(servers, fc.constantFrom('table', 'dotted', 'inline'), fc.boolean())
    .map(([entries, style, tall]) => {
      const text = (value) => (tall && !value.includes("'") ? `'${value}'` : q(value));
      const value = (item) =>
        typeof item === 'string'
          ? text(item)
          : !Array.isArray(item)
            ? '{ K = "v" }'
            : tall
              ? `[\n${item.map((arg) => `  ${text(arg)}, # why\n`).join('')}]`
              : `[${item.map(text)}]`;
      const blocks = Object.entries(entries).map(([name, entry]) => {
        const fields = Object.entries(entry).map(([key, item]) => `${key} = ${value(item)}`);
        if (style === 'inline') return `${q(name)} = { ${fields.join(', ')} }`;
        return style === 'table'
          ? `[servers.${q(name)}]\n${fields.join(' # why\n')}`
          : fields.map((field) => `  ${q(name)}.${field}`).join('\n');
      });
      return [`# top\nother = 1\n[servers]\n${blocks.join('\n\n')}`, underRoot('servers', entries)];
    }),
  'x.yaml': fc
    .tuple(
      servers,
      fc.boolean(),
      fc.record({
        indentSeq: fc.boolean(),
        collectionStyle: fc.constantFrom('any', 'flow'),
        defaultStringType: fc.constantFrom('PLAIN', 'QUOTE_SINGLE'),
      }),
    )
    .map(([entries, asList, style]) => {
      const goose = mapValues(entries, ({ command, args }) => ({ cmd: command, args, enabled: true }));
      const list = Object.entries(entries).map(([name, entry]) => ({ ...entry, name }));
      const text = stringify(
        { servers: asList ? list : goose, other: 1 },
        { ...style, aliasDuplicateObjects: false },
      );
      return [
        `# top\n${text.replace(/\n/g, ' # why\n')}`,
        asList ? list.map((_, index) => ['servers', index]) : underRoot('servers', entries),
      ];
    }),
};
