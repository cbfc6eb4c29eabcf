import { expect, test } from 'vitest';
import { payloadOf } from '../../../../../renderer/screens/traffic/payload';

const of = (message, isToolCall = true) => payloadOf(JSON.stringify(message), isToolCall);
const text = (text) => ({ type: 'text', text });

test.each([
  [{ params: { arguments: {} } }, true, 'params.arguments'],
  [{ params: { arguments: {} } }, false, 'params'],
  [{ result: {}, error: {} }, true, 'error'],
  [{ method: 'ping' }, false, ''],
])('%j (tool call: %s) shows "%s"', (message, isToolCall, path) => {
  expect(of(message, isToolCall).path).toBe(path);
});

test('a result is shown as text only when that hides nothing', () => {
  expect(of({ result: { content: [text('hi')], isError: true } })).toMatchObject({
    text: 'hi',
    isJsonText: false,
  });
  expect(of({ result: { content: [text('{"a":1}')] } }).isJsonText).toBe(true);
  for (const result of [
    { content: [text('a'), text('b')] },
    { content: [text('a')], structuredContent: {} },
    { content: [{ ...text('a'), annotations: {} }] },
  ])
    expect(of({ result }).text).toBeUndefined();
});
