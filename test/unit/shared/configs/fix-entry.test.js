import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readEntry } from '../../../../shared/configs/entry-shapes';
import { valueAt } from '../../../../shared/common/json';
import { fixEntry } from '../../../../shared/configs/fix-entry';
import { formatOf } from '../../../../shared/configs/formats';
import { applySteps } from '../../../../shared/configs/steps';
import { unwrapEntry, wrapEntry } from '../../../../shared/configs/wrap';
import { FILES, word } from '../../../support/config-texts.js';

const SHELL = { API_TOKEN: 'sh,"ort', PLAIN: 'plain', DATABASE: 'postgres://me:hunter2hunter2@localhost/db' };
const step = (type, fields) => fc.record({ type: fc.constant(type), ...fields }, { noNullPrototype: true });
const index = fc.nat(3);
const anySteps = fc.array(
  fc.oneof(
    step('set-command', { command: word.filter(Boolean) }),
    step('prefix-command', { words: fc.array(word.filter(Boolean), { maxLength: 2 }) }),
    step('set-argument', { index, value: word }),
    step('insert-argument', { index, value: word }),
    step('remove-argument', { index }),
    step('set-cwd', { cwd: word }),
    step('set-variable', { name: fc.constantFrom('K', 'NEW', 'a.b c', 'true'), value: word }),
    step('copy-variable', { name: fc.constant('PLAIN') }),
  ),
  { maxLength: 5 },
);

test.for(Object.keys(FILES))(
  'steps change an entry in %s as they change a command, attached or not',
  (file) => {
    const format = formatOf(file);
    const launchAt = (text, path) => {
      const { command, args, env, cwd } = readEntry(valueAt(format.parse(text), path));
      return { command, args, env, cwd };
    };
    fc.assert(
      fc.property(
        FILES[file],
        anySteps,
        fc.boolean(),
        fc.boolean(),
        ([written, [path, ...others]], drawn, isAttached, isCrlf) => {
          const text = isCrlf ? written.replaceAll('\n', '\r\n') : written;
          const before = launchAt(text, path);
          const steps = drawn.filter(
            ({ type, index = -1 }) => index < before.args.length + (type === 'insert-argument'),
          );
          const wrapped = isAttached
            ? wrapEntry(format, text, path, ['/x/mcpdeck-launcher', '--'])
            : { text };
          const fixed = fixEntry(
            format,
            wrapped.text,
            { client: 'unknown', path, variables: [] },
            steps,
            (name) => SHELL[name],
          ).text;
          const after = isAttached ? unwrapEntry(format, fixed, path, wrapped.undo).text : fixed;

          expect(launchAt(after, path)).toEqual(applySteps(before, steps, SHELL));
          for (const other of others) expect(launchAt(after, other)).toEqual(launchAt(text, other));
          expect(fixed.match(/(#|\/\/) why/g)).toEqual(wrapped.text.match(/(#|\/\/) why/g));
          if (text.includes('\r\n')) expect(fixed).not.toMatch(/(?<!\r)\n/);
        },
      ),
      { numRuns: 200 },
    );
  },
);
