import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseUriTemplate } from '../../../../shared/workbench/uri-template';

const VALUES = {
  var: 'value',
  hello: 'Hello World!',
  path: '/foo/bar',
  x: '1024',
  y: '768',
  list: 'red,green,blue',
  keys: 'semi=;,dot=.',
  half: '50%',
  coded: 'a%2Fb',
  odd: '😀\né',
  empty: '',
};

test.each([
  ['{hello}', 'Hello%20World%21'],
  ['{+hello}', 'Hello%20World!'],
  ['{+path:6}/here', '/foo/b/here'],
  ['{#path,x}/here', '#/foo/bar,1024/here'],
  ['X{.list*}', 'X.red.green.blue'],
  ['{/list*,path:4}', '/red/green/blue/%2Ffoo'],
  ['{;x,y}', ';x=1024;y=768'],
  ['{;keys*}', ';semi=%3B;dot=.'],
  ['{?x,undefined,empty,y}', '?x=1024&y=768'],
  ['{?list*}', '?list=red&list=green&list=blue'],
  ['?fixed=yes{&keys*}', '?fixed=yes&semi=%3B&dot=.'],
  ['a{?constructor,__proto__}', 'a'],
  ['{+half}{+coded} {coded}', '50%25a%2Fb a%252Fb'],
  ['{odd}/{odd:1}', '%F0%9F%98%80%0A%C3%A9/%F0%9F%98%80'],
])('the template %s expands to %s', (template, uri) => {
  expect(parseUriTemplate(template).expand(VALUES)).toBe(uri);
});

test('any value comes back out of an expanded template', () => {
  const template = parseUriTemplate('a://b/{v}{?v}');
  fc.assert(
    fc.property(fc.string({ unit: 'binary', minLength: 1 }), (v) => {
      const [path, query] = template.expand({ v }).slice('a://b/'.length).split('?v=');
      expect([path, query].map(decodeURIComponent)).toEqual([v, v]);
    }),
  );
  expect(template.variables).toEqual([{ name: 'v', isExploded: false, isOptional: false }]);
});

test('a malformed template says where', () => {
  expect(() => parseUriTemplate('a://{b-c}')).toThrow('"-" cannot stand at character 7');
  expect(() => parseUriTemplate('a://{b')).toThrow('it ends inside an expression');
});
