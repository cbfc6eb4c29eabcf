import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from '@playwright/test';
import { splitWords } from '../../shared/servers/command-line';
import { httpServer } from '../support/http.js';
import { NODE, real } from '../support/sandbox.js';
import { openElectron } from '../support/windows.js';
import { saveNextDownload, test } from './deck-page.js';
import { panesPage } from './panes-page.js';

const DOCUMENT = 'demo://resource/static/document/features.md';
const DYNAMIC = 'demo://resource/dynamic';

async function open(box) {
  const { app, page, errors } = await openElectron(box);
  const deck = panesPage(page);
  const clipboard = () => app.evaluate(({ clipboard }) => clipboard.readText());
  async function runCopiedCommand(verb) {
    await deck.press('Copy as command');
    await expect.poll(clipboard).toContain(`mcpdeck ${verb} `);
    return (await box.cli(splitWords(await clipboard()).slice(1))).stdout;
  }
  return { ...deck, app, page, errors, box, clipboard, runCopiedCommand };
}

async function resources({ choose, press, field, answer, suggestions, ...deck }, isModern) {
  await choose('Resources', DOCUMENT);
  await expect(answer).toBeHidden();
  await press('Read');
  await expect(answer.getByRole('heading', { name: 'Everything Server - Features' })).toBeVisible();

  await choose('Resources', `${DYNAMIC}/text/{resourceId}`);
  await field('resourceId').fill('7');
  await expect(suggestions.getByRole('button')).toHaveText(['7']);
  await expect(field('URI')).toHaveValue(`${DYNAMIC}/text/7`);
  await press('Read');
  await expect(answer).toContainText('Resource 7: This is a plaintext resource');
  await field('URI').fill('demo://nothing');
  await field('URI').press('Enter');
  await expect(answer).toContainText(/Protocol error.*not found/is);

  await choose('Resources', `${DYNAMIC}/blob/{resourceId}`);
  await field('resourceId').fill('2');
  await press('Read');
  const file = join(deck.box.home, 'saved');
  await saveNextDownload(deck.app, file);
  await press('Save', answer);
  await expect.poll(() => existsSync(file) && readFileSync(file, 'utf8')).toMatch(/^Resource 2: .* blob/);

  await deck.call('gzip-file-as-resource', { name: 'a.gz', data: 'data:text/plain,hello' });
  await answer.getByRole('button', { name: /^Open demo:.*a\.gz$/ }).click();
  await press('Read');
  await expect(answer).toContainText('application/gzip · 25 B');

  if (!isModern) return;
  await choose('Resources', 'demo://resource/collection/by-category/{category}');
  await field('category').focus();
  await press('accessories', suggestions);
  await press('Read');
  await expect(answer).toContainText(/Summer Hat.*Beach Towel.*Sunglasses/s);
}

async function subscriptions({ choose, press, call, answer, page }, isModern) {
  const listed = page.getByRole('region', { name: 'Subscriptions' });
  await choose('Resources', DOCUMENT);
  await press('Subscribe');
  await expect(listed).toContainText('No update yet');
  await (isModern ? call('trigger-resource-update', { uri: DOCUMENT }) : call('toggle-subscriber-updates'));
  await expect(answer).toContainText('OK');
  await choose('Resources', DOCUMENT);
  await expect(listed).toContainText(/\d updates?, last at .*Updated since it was read/s);
  const sentAt = () => answer.getByTitle(/^Sent at/).getAttribute('title');
  const first = await sentAt();
  await listed.getByLabel('Read again after each update').check();
  await expect.poll(sentAt).not.toBe(first);
  await press('Unsubscribe');
  await expect(listed).toBeHidden();
}

async function prompts({ choose, press, field, answer, suggestions }) {
  async function get(name, args) {
    await choose('Prompts', name);
    for (const [key, value] of Object.entries(args)) await field(key).fill(value);
    await press('Get prompt');
  }
  await get('simple-prompt', {});
  await expect(answer).toContainText(/user.*a simple prompt without arguments/s);
  await get('args-prompt', {});
  await expect(answer).toContainText(/Protocol error.*city/s);
  await get('args-prompt', { city: 'Brno' });
  await expect(answer).toContainText("What's weather in Brno?");
  await get('resource-prompt', { resourceType: 'Text', resourceId: '3' });
  await expect(answer).toContainText('Resource 3: This is a plaintext resource');

  await choose('Prompts', 'completable-prompt');
  await field('department').fill('S');
  await expect(suggestions.getByRole('button')).toHaveText(['Sales', 'Support']);
  await press('Sales', suggestions);
  await field('name').focus();
  await expect(suggestions.getByRole('button')).toHaveText(['David', 'Eve', 'Frank']);
  await press('Eve', suggestions);
  await press('Get prompt');
  await expect(answer).toContainText('Please promote Eve to the head of the Sales team.');
}

async function logs({ call, tab, field, answer, console, page }, isModern) {
  await tab('Console');
  await field("Server's log level").selectOption(isModern ? 'warning' : 'debug');
  await call(isModern ? 'trigger-log-messages' : 'toggle-simulated-logging');
  await expect(answer).toContainText('OK');
  await tab('Console');
  await field('Source').selectOption('Logs only');
  await page.getByRole('searchbox').fill('level');
  if (!isModern) return expect(console).toContainText(/level[ -]message/);
  await expect(console).toContainText(/warning.*error.*critical.*alert.*emergency/s);
  await expect(console).not.toContainText('notice');
  await field('Levels shown').selectOption('From alert');
  await expect(page.getByText('2 lines')).toBeVisible();
  await expect(console).not.toContainText('critical');
}

async function elicitation({ call, press, field, question, answer }, isModern) {
  await call('trigger-elicitation-request');
  await expect(question).toContainText('subject asks for your input');
  await press('Accept', question);
  await expect(field('name', question)).toHaveAttribute('aria-invalid', 'true');
  await field('name', question).fill('Ada');
  await press('Accept', question);
  await expect(answer).toContainText(/Name: Ada.*Favorite Integer: 42.*hero-1/is);
  for (const [action, heard] of [
    ['Decline', 'User declined'],
    ['Cancel', 'User cancelled'],
  ]) {
    await press('Send');
    await press(action, question);
    await expect(answer).toContainText(heard);
  }

  await call('trigger-url-elicitation', { url: 'https://sign-in.invalid/a' });
  await expect(question).toContainText('It leads to sign-in.invalid');
  await expect(question.getByRole('link')).toHaveCount(0);
  await press('Accept', question);
  await expect(answer).toContainText('User completed the URL elicitation');

  await call('trigger-elicitation-request-async');
  await field('name', question).fill('Grace');
  await press('Accept', question);
  await expect(answer).toContainText('Name: Grace');

  if (!isModern) {
    await call('trigger-url-elicitation', { url: 'https://sign-in.invalid/a', errorPath: true });
    return expect(answer).toContainText(/-32042.*satisfy the prerequisite/s);
  }
  await call('trigger-multi-step-elicitation');
  await field('name', question).fill('Ada');
  await press('Accept', question);
  await expect(question).toContainText('Thanks, Ada');
  await field('color', question).selectOption({ index: 1 });
  await press('Accept', question);
  await expect(answer).toContainText("Ada's favorite color is");
}

async function sampling({ call, press, field, question, answer }) {
  for (const tool of ['trigger-sampling-request', 'trigger-sampling-request-async']) {
    await call(tool, { prompt: 'Name a bird', maxTokens: 12 });
    await expect(question).toContainText(/System prompt.*helpful.*user.*Name a bird.*Most tokens\s*12/s);
    await field('Your answer', question).fill('Wren');
    await field('Model', question).fill('pencil');
    await field('Model', question).press('Control+Enter');
    await expect(answer).toContainText(/(?=.*Wren)(?=.*pencil).*endTurn/s);
  }
  await call('trigger-sampling-request', { prompt: 'Name a fish' });
  await press('Refuse', question);
  await expect(answer).toContainText('refused');
}

async function roots({ call, press, field, dialog, answer, box }) {
  await press('Connect as');
  await field('List of roots').fill(box.home);
  await press('Save', dialog);
  await expect(dialog).toBeHidden();
  // A legacy server asks for the new list in its own time.
  await expect(async () => {
    await call('get-roots-list');
    await expect(answer).toContainText(pathToFileURL(box.home).href, { timeout: 2000 });
  }).toPass();
}

for (const name of ['everything', 'everything-modern']) {
  for (const transport of ['stdio', 'HTTP']) {
    test(`${name} over ${transport}: resources, prompts, logs and questions`, async ({ box }) => {
      const target = transport === 'HTTP' ? [(await httpServer(box, name)).url] : ['--', ...real(name)];
      await box.cli(['add', 'subject', '--autostart', ...target]);
      const deck = await open(box);
      await deck.open('subject');
      for (const part of [resources, subscriptions, prompts, logs, elicitation, sampling, roots])
        await test.step(part.name, () => part(deck, name === 'everything-modern'));
      expect(deck.errors).toEqual([]);
    });
  }
}

test('questions of two servers wait their turn, keep their drafts, and go when withdrawn', async ({
  box,
}) => {
  await box.cli(['add', 'old', '--autostart', '--', ...real('everything')]);
  await box.cli(['add', 'new', '--autostart', '--', ...real('everything-modern')]);
  const { call, press, field, question, questions, answer, page, ...deck } = await open(box);

  await deck.open('old');
  await call('trigger-elicitation-request');
  await expect(question).toBeVisible();
  await expect(questions.locator(':focus')).toHaveCount(0);
  await page.keyboard.press('F6');
  await expect(question.locator(':focus')).toHaveCount(1);
  await field('integer', question).fill('500');
  await press('Put aside');
  await deck.open('new');
  await call('trigger-sampling-request', { prompt: '<img src=x>' });
  await expect(question).toContainText(/new asks for a model’s answer.*<img src=x>/s);
  await deck.passesAxe();
  await press('Put aside');
  await press('Cancel', answer);
  await press('1 question from old');

  await deck.open('old', 'Tools');
  await expect(field('integer', question)).toHaveValue('500');
  await press('Accept', question);
  await expect(deck.button('Accept anyway')).toBeVisible();
  await deck.passesAxe();
  await press('Accept anyway');
  await expect(answer).toContainText('Favorite Integer: 500');
  await expect(questions).toBeHidden();
  expect(deck.errors).toEqual([]);
});

test('an attached server is read on a copy, and gets variables with its client still connected', async ({
  box,
}) => {
  const client = await box.client({ name: 'claude-code', version: '1' }, real('everything'), [
    '--name',
    'theirs',
  ]);
  await Promise.all([client.listResources(), client.listResourceTemplates(), client.listPrompts()]);
  const seen = async () => JSON.parse((await client.callTool({ name: 'get-env' })).content[0].text).TRACE;
  const { press, field, dialog, answer, page, ...deck } = await open(box);
  const launched = async () => (await box.json(['ps'])).filter(({ control }) => control === 'launched');

  await deck.open('theirs', 'Console');
  await expect(page.getByText('Claude Code decides which levels')).toBeVisible();
  await expect(deck.console).toContainText(/stderr\s+Starting default/);
  await press('Copy');
  await expect.poll(deck.clipboard).toMatch(/^[\d:.]{12} stderr +Starting default/m);
  await press('Variables');
  await field('Variables').fill('TRACE');
  await press('Restart with these');
  await expect(dialog).toContainText('Line 1 is not NAME=value');
  await field('Variables').fill('TRACE=once');
  await deck.passesAxe();
  await press('Restart with these');
  await expect(dialog).toBeHidden();
  expect(await seen()).toBe('once');
  await expect(deck.button('Extra variables: TRACE, until the next restart')).toBeVisible();
  await box.cli(['restart', 'theirs']);
  expect(await seen()).toBeUndefined();

  await press('Variables');
  await field('Variables').fill('TRACE=kept');
  await field('Until switched off').check();
  await press('Restart with these');
  await expect(dialog).toBeHidden();
  await box.cli(['restart', 'theirs']);
  expect(await seen()).toBe('kept');
  await deck.screen('Overview');
  await press('Extra variables: TRACE, until switched off', deck.row('theirs'));
  await expect(field('Variables')).toHaveValue('TRACE=kept');
  await press('Switch off and restart');
  await expect(dialog).toBeHidden();
  expect(await seen()).toBeUndefined();

  await deck.open('theirs');
  await deck.choose('Resources', `${DYNAMIC}/text/{resourceId}`);
  await field('resourceId').fill('4');
  expect(await launched()).toEqual([]);
  await press('Subscribe');
  await press('Read');
  await expect(answer).toContainText('Resource 4');
  expect(await launched()).toHaveLength(1);
  await deck.passesAxe();
  expect(deck.errors).toEqual([]);
});

test("a persona's name, era and capabilities reach the server, and commands are copied", async ({ box }) => {
  await box.cli(['add', 'subject', '--autostart', '--', ...real('everything-modern')]);
  const { press, field, dialog, ...deck } = await open(box);
  await deck.open('subject');
  await deck.choose('Prompts', 'args-prompt');
  await field('city').fill("St John's");
  expect(await deck.runCopiedCommand('prompt')).toContain("What's weather in St John's?");
  await deck.choose('Resources', DOCUMENT);
  expect(await deck.runCopiedCommand('read')).toContain('# Everything Server - Features');

  await press('Connect as');
  await field('Preset').selectOption('Gemini CLI');
  await expect(field('Client name')).toHaveValue('gemini-cli-mcp-client');
  await field('Client name').fill('my-agent');
  await dialog.getByRole('checkbox', { name: 'Sampling' }).check();
  await deck.passesAxe();
  await press('Save and connect again');
  await expect(dialog).toBeHidden();
  const handshake = async () => {
    const [{ session }] = await box.json(['ps']);
    return (await box.log(session)).findLast(({ message }) => message?.method === 'initialize')?.message
      .params;
  };
  await expect.poll(handshake).toMatchObject({ clientInfo: { name: 'my-agent' } });
  expect(Object.keys((await handshake()).capabilities)).toEqual(
    expect.arrayContaining(['roots', 'sampling']),
  );
  expect((await handshake()).capabilities).not.toHaveProperty('elicitation');
  expect(deck.errors).toEqual([]);
});

/** Asks for sampling with tools, asks a question only to withdraw it, and lists a malformed template. */
const UNUSUAL = `
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const tool = (name) => ({ name, inputSchema: { type: 'object', properties: { unit: { default: 'C' } } } });
const results = {
  initialize: {
    protocolVersion: '2025-11-25',
    capabilities: { tools: {}, resources: {} },
    serverInfo: { name: 'unusual', version: '1' },
  },
  ping: {},
  'tools/list': { tools: ['sample', 'ask', 'withdraw'].map(tool) },
  'resources/list': { resources: [] },
  'resources/templates/list': { resourceTemplates: [{ name: 'a', uriTemplate: 'a://{b' }] },
};
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (!method) return send({ id: Number(id.slice(1)), result: { content: [], structuredContent: result } });
  if (params?.name === 'sample')
    return send({ id: 's' + id, method: 'sampling/createMessage', params: { messages: [], maxTokens: 1, tools: [tool('weather')] } });
  if (params?.name === 'ask')
    send({ id: 'q', method: 'elicitation/create', params: { message: 'Well?', requestedSchema: { type: 'object', properties: {} } } });
  if (params?.name === 'withdraw') send({ method: 'notifications/cancelled', params: { requestId: 'q' } });
  const known = method === 'tools/call' ? { content: [] } : results[method];
  if (id !== undefined) send(known ? { id, result: known } : { id, error: { code: -32601, message: 'No' } });
});`;

test('sampling is answered with a tool, a withdrawn question goes, and a bad template says why', async ({
  box,
}) => {
  await box.cli(['add', 'unusual', '--autostart', '--', NODE, box.write('unusual.cjs', UNUSUAL)]);
  const { call, press, question, questions, answer, page, ...deck } = await open(box);
  await deck.open('unusual');
  await call('sample');
  await press('Use weather', question);
  await press('Send answer', question);
  await expect(answer).toContainText(/"tool_use".*"weather".*"unit": "C".*"toolUse"/s);

  await call('ask');
  await expect(question).toContainText('Well?');
  await press('Put aside');
  await call('withdraw');
  await expect(questions).toBeHidden();

  await deck.choose('Resources', 'a://{b');
  await expect(page.getByRole('main')).toContainText(
    'not an RFC 6570 template: it ends inside an expression',
  );
  expect(deck.errors).toEqual([]);
});
