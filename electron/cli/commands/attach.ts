import { Option } from 'commander';
import { clientById } from '../../../shared/clients/identity';
import { isInAll, type AttachPlan, type Direction } from '../../../shared/configs/configured';
import { DeckError } from '../../../shared/errors';
import { plural } from '../../../shared/format';
import type { Discovery } from '../../core/discovery/discovery';
import { CLIENT_OPTION, CONFIG_OPTION, JSON_OPTION, type CliCommand, type Invocation } from '../command';
import { openDiscovery } from '../discovery';
import { print, printEdit, printError, printJson } from '../output';
import { openSettings } from '../settings';

const OPTIONS = [
  new Option('--all', 'every server, or with --client every one of that client'),
  CLIENT_OPTION,
  CONFIG_OPTION,
  new Option('--dry-run', 'show the edit and write nothing'),
  JSON_OPTION,
];

function printPlan({ files, skipped }: AttachPlan): void {
  for (const { file, changes } of files) {
    print(file, 'bold');
    for (const { name, before, after } of changes) {
      print(`@ ${name}`, 'dim');
      printEdit({ before, after });
    }
  }
  for (const { name, client, file, reason, snippet } of skipped) {
    print(`Skipped ${name} (${clientById(client).label}): ${reason}.`, 'dim');
    if (snippet)
      print(`  To do it by hand, put this in its entry in ${file}:\n${snippet.replace(/^/gm, '    ')}`);
  }
}

async function setReload(names: Set<string>, on: boolean, discovery: Discovery): Promise<void> {
  const settings = await openSettings();
  for (const name of names) await settings.setReloadSettings(name, { on });
  const { withLiveInstances } = await import('../../core/deck/survey');
  await withLiveInstances(discovery, (instances) =>
    Promise.all(
      instances.map(
        async (instance) =>
          names.has(instance.view.name) && instance.view.canRestart && instance.reconfigure?.(),
      ),
    ),
  );
}

async function run(direction: Direction, { operands: names, options }: Invocation): Promise<number> {
  if (names.length > 0 === (options.all === true))
    throw new DeckError('usage', 'Give the names of servers, or --all');
  const { discovery } = await openDiscovery(options);
  await discovery.findClients();
  const { servers, problems } = discovery.configs();
  for (const { file, message } of problems) printError(`warning: Cannot read ${file}: ${message}`);

  const ofClient = servers.filter(({ client }) => options.client === undefined || options.client === client);
  const isNamed = ({ file }: { file: string }) => discovery.options.named?.includes(file) === true;
  const named = names.flatMap((name) => {
    const namesakes = ofClient.filter((server) => server.name === name);
    if (namesakes.length === 0)
      throw new DeckError('not-found', `No client's config has a server named ${name}. See mcpdeck servers`);
    return namesakes.some(isNamed) ? namesakes.filter(isNamed) : namesakes;
  });
  const chosen = options.all
    ? ofClient.filter((server) => isNamed(server) || isInAll(direction, server))
    : named;
  const ids = chosen.map(({ id }) => id);
  const plan = discovery.planAttach(direction, ids);
  const leftAlone =
    options.all && direction === 'attach' ? ofClient.filter((server) => !chosen.includes(server)) : [];
  for (const { name, client, file } of leftAlone) {
    plan.skipped.push({
      name,
      client,
      file,
      reason: "It is in a project's file, which may be under version control. Name it to attach it",
    });
  }

  if (!options.json) printPlan(plan);
  if (!options.dryRun) discovery.applyAttach(direction, ids, plan.stamp);
  if (!options.dryRun && options.reload !== undefined) {
    await setReload(
      new Set(chosen.flatMap(({ name, command }) => (command ? name : []))),
      options.reload,
      discovery,
    );
    if (options.reload)
      plan.notes.push('Restart on rebuild is on: what a server has not saved by the time it exits is lost.');
  }
  const changed = plan.files.flatMap(({ file, changes }) => changes.map((change) => ({ file, ...change })));
  if (options.json)
    printJson({ dryRun: options.dryRun === true, changed, skipped: plan.skipped, notes: plan.notes });
  else if (options.dryRun || (changed.length === 0 && options.reload === undefined))
    print('Nothing was written.');
  else
    print(
      [
        `${direction === 'attach' ? 'Attached' : 'Detached'} ${plural(changed.length, 'server')}.`,
        ...plan.notes,
      ].join('\n'),
    );

  const isSettled = (name: string) =>
    [...changed, ...plan.skipped.filter(({ done }) => done)].some((server) => server.name === name);
  return names.every(isSettled) ? 0 : 1;
}

export const attach: CliCommand = {
  usage: 'NAME... | --all',
  summary: "Route a client's servers through the tap",
  description:
    "Route a client's servers through the tap. Only each entry's command and arguments change, and the file is backed up first. --all leaves projects' own files alone. Exits 1 if a server that was named could not be attached.",
  options: [
    new Option(
      '--reload',
      'also restart it on each rebuild, under every client; what it holds only in memory is lost',
    ),
    new Option('--no-reload', 'turn that off again'),
    ...OPTIONS,
  ],
  examples: ['attach orders --dry-run', 'attach orders --reload', 'attach --all --client claude-desktop'],
  run: (invocation) => run('attach', invocation),
};

export const detach: CliCommand = {
  usage: 'NAME... | --all',
  summary: 'Put attached entries back as they were',
  options: OPTIONS,
  examples: ['detach orders', 'detach --all'],
  run: (invocation) => run('detach', invocation),
};
