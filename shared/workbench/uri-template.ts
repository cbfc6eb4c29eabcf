import { parse } from 'uri-template';
import type { Expression, Variable } from 'uri-template/dist/ast';
import { DeckError } from '../common/errors';
import { asObject } from '../common/json';

export interface TemplateVariable {
  name: string;
  /** Written `name*`: it takes a list, or pairs. */
  isExploded: boolean;
  /** A URI without it is still likely to be one that the server knows, as with a query parameter. */
  isOptional: boolean;
}

export interface UriTemplate {
  variables: TemplateVariable[];
  /** An empty value is undefined. An exploded one is `a,b` for a list, or `a=1,b=2` for pairs. */
  expand(values: Record<string, string>): string;
}

/** RFC 6570, appendix A. */
const OPERATORS = {
  '': { first: '', separator: ',' },
  '+': { first: '', separator: ',', keepsReserved: true },
  '#': { first: '#', separator: ',', keepsReserved: true },
  '.': { first: '.', separator: '.' },
  '/': { first: '/', separator: '/' },
  ';': { first: ';', separator: ';', ifEmpty: '' },
  '?': { first: '?', separator: '&', ifEmpty: '=' },
  '&': { first: '&', separator: '&', ifEmpty: '=' },
} as const;

interface Operator {
  first: string;
  separator: string;
  keepsReserved?: boolean;
  /** Set for those that write `name=value`. */
  ifEmpty?: string;
}

const NOT_UNRESERVED = /[^\w.~-]/gu;
const NOT_IN_A_URI = /%(?![\da-fA-F]{2})|[^\w.~:/?#[\]@!$&'()*+,;=%-]/gu;

function percentEncode(char: string): string {
  const isLoneSurrogate = /\p{Surrogate}/u.test(char);
  const encoded = encodeURIComponent(isLoneSurrogate ? '\ufffd' : char);
  return encoded === char ? `%${char.charCodeAt(0).toString(16).toUpperCase()}` : encoded;
}

function expandVariable({ name, modifier }: Variable, value: string, operator: Operator): string[] {
  const encode = (text: string) =>
    text.replace(operator.keepsReserved ? NOT_IN_A_URI : NOT_UNRESERVED, percentEncode);
  const pair = (key: string, text: string) => key + (text ? `=${encode(text)}` : (operator.ifEmpty ?? '='));
  const single = (text: string) => (operator.ifEmpty === undefined ? encode(text) : pair(name, text));
  if (modifier?.type !== 'explode') return [single([...value].slice(0, modifier?.length).join(''))];
  const items = value.split(',');
  if (!items.every((item) => item.indexOf('=') > 0)) return items.map(single);
  return items.map((item) =>
    pair(encode(item.slice(0, item.indexOf('='))), item.slice(item.indexOf('=') + 1)),
  );
}

/** The library's own expansion miscodes emoji, control characters and `%2F`, so only its parser is used. */
function expandExpression(expression: Expression, values: Record<string, string>): string {
  const operator = OPERATORS[expression.operator];
  const items = expression.variables.flatMap((variable) => {
    const value = Object.hasOwn(values, variable.name) ? values[variable.name] : undefined;
    return value ? expandVariable(variable, value, operator) : [];
  });
  return items.length > 0 ? operator.first + items.join(operator.separator) : '';
}

function partsOf(template: string) {
  try {
    return parse(template).ast.parts;
  } catch (error) {
    const { offset } = asObject(asObject(asObject(error).location).start);
    const at = typeof offset === 'number' ? offset : 0;
    const found =
      template[at] === undefined
        ? 'it ends inside an expression'
        : `"${template[at]}" cannot stand at character ${at + 1}`;
    throw new DeckError('bad-template', `This is not an RFC 6570 template: ${found}`);
  }
}

export function parseUriTemplate(template: string): UriTemplate {
  const parts = partsOf(template);
  const variables = new Map<string, TemplateVariable>();
  for (const part of parts) {
    if (part.type === 'literal') continue;
    for (const { name, modifier } of part.variables) {
      const known = variables.get(name);
      variables.set(name, {
        name,
        isExploded: modifier?.type === 'explode' || known?.isExploded === true,
        isOptional: part.operator !== '' && part.operator !== '+' && known?.isOptional !== false,
      });
    }
  }
  return {
    variables: [...variables.values()],
    expand: (values) =>
      parts.map((part) => (part.type === 'literal' ? part.value : expandExpression(part, values))).join(''),
  };
}
