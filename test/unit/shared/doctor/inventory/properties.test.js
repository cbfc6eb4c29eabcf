import {
  PromptSchema,
  ResourceSchema,
  ResourceTemplateSchema,
  ToolSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CLIENTS } from '../../../../../shared/clients/registry';
import { readSnapshot } from '../../../../../shared/compare/snapshot';
import { INVENTORY_RULES, clientLosses, inventoryFindings } from '../../../../../shared/doctor/inventory';
import { described } from '../../../../support/inventories.js';

const RUNS = { seed: 6, numRuns: 300 };
const words = (text) => fc.constantFrom(...text.split(' '));
const subject = (lists, client) => ({
  inventory: readSnapshot(JSON.stringify({ protocolVersion: '2025-11-25', ...lists }), 'test'),
  server: 'shop',
  client,
});

/** JSON that often has the keys and values that the rules look at. */
const jsonWith = (keys) =>
  fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(
        words('object array string str # #/$defs/type ( a.b x://{a} light user'),
        fc.constantFrom(null, true, 1, -2),
      ),
      fc.array(tie('value'), { maxLength: 2 }),
      tie('object'),
    ),
    object: fc.dictionary(words(keys), tie('value'), { maxKeys: 3 }),
  })).object;

const FIELDS =
  'name title description uri uriTemplate icons src sizes theme annotations audience priority lastModified readOnlyHint ' +
  'arguments required size mimeType _meta execution taskSupport inputSchema outputSchema type';
const KEYWORDS =
  'type properties required items enum pattern anyOf allOf not $ref $defs minimum maxLength title default';

test('any JSON as items gives findings that keep to their rules', () => {
  const item = fc.oneof(
    fc.jsonValue(),
    jsonWith(FIELDS),
    jsonWith(`${KEYWORDS} $id $schema __proto__`).map((schema) =>
      described('a', { inputSchema: schema, outputSchema: schema }),
    ),
  );
  const client = fc.constantFrom(undefined, ...CLIENTS.map(({ id }) => id));
  fc.assert(
    fc.property(fc.array(item, { maxLength: 5 }), client, (items, id) => {
      const given = subject({ tools: items, resources: items, resourceTemplates: items, prompts: items }, id);
      const findings = inventoryFindings(given);
      for (const { rule, severity, cause, evidence, fix } of findings) {
        expect(INVENTORY_RULES.find((entry) => entry.id === rule).severities).toContain(severity);
        expect(`${cause}\n${fix}`).toMatch(/^.+\.\n.+\.$/);
        expect(evidence[0].lines.length).toBeGreaterThan(0);
      }
      for (const { client: loser, lost, losesAll } of clientLosses(given)) {
        if (losesAll) expect(lost).toHaveLength(items.length);
        if (losesAll && loser === id) expect(findings[0].severity).toBe('error');
      }
    }),
    RUNS,
  );
});

test.for([
  ['tools', ToolSchema, described('a')],
  ['resources', ResourceSchema, { name: 'a', uri: 'shop://a' }],
  ['resourceTemplates', ResourceTemplateSchema, { name: 'a', uriTemplate: 'shop://{a}' }],
  ['prompts', PromptSchema, { name: 'a' }],
])('%s are malformed exactly when the SDK refuses them', ([kind, schema, sound]) => {
  fc.assert(
    fc.property(jsonWith(FIELDS), (fields) => {
      const item = { ...sound, ...fields };
      const isMalformed = inventoryFindings(subject({ [kind]: [item] })).some(
        ({ rule }) => rule === 'malformed-item',
      );
      expect(isMalformed).toBe(!schema.safeParse(item).success);
    }),
    RUNS,
  );
});

test('an output schema that the SDK cannot compile gets a finding', () => {
  const validators = new AjvJsonSchemaValidator();
  let refused = 0;
  fc.assert(
    fc.property(jsonWith(KEYWORDS), (total) => {
      const outputSchema = { type: 'object', properties: { total } };
      try {
        validators.getValidator(outputSchema);
      } catch {
        refused++;
        expect(inventoryFindings(subject({ tools: [described('a', { outputSchema })] }))).not.toEqual([]);
      }
    }),
    RUNS,
  );
  expect(refused).toBeGreaterThan(50);
});
