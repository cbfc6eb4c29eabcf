import { resolve } from 'node:path';
import { DECK_CLIENT, UNKNOWN_CLIENT } from '../../../shared/clients/identity';
import { DeckError } from '../../../shared/common/errors';
import { inventoryFindings } from '../../../shared/doctor/inventory';
import { examineCommand, examineUrl } from '../../core/discovery/config-checks';
import { thisMachine } from '../../core/discovery/configs/locations';
import { entryId } from '../../core/discovery/configs/present';
import { examine, type ExamTarget } from '../../core/doctor/examine';
import { placeConfigFinding } from '../../core/doctor/passive';
import { inheritedEnvironment } from '../../core/os/environment';
import { dataPaths } from '../../core/os/paths';
import { commandSpecOf } from '../../core/run/own-spec';
import { isUrlSpec, type ServerSpec, type UrlSpec } from '../../core/run/spec';
import { journalFile } from '../../core/sessions/files';
import type { Invocation, Options } from '../command';
import { openDiscovery } from '../discovery';
import { findNamed, type Named } from '../named-server';
import { statusLine } from '../output';
import { commandOrName } from '../target';
import { withUrlOptions } from '../url-options';
import type { Outcome } from './print';

async function lastLaunch(name: string, client: string) {
  const { SessionCatalogue } = await import('../../core/sessions/catalogue');
  return new SessionCatalogue(dataPaths()).lastLaunch(name, client);
}

/** A file that cannot be read has no entry to start, and why it cannot is the diagnosis. */
async function configTrouble(error: unknown, options: Options): Promise<Outcome> {
  if (!(error instanceof DeckError) || !['not-found', 'bad-config'].includes(error.code)) throw error;
  const { discovery } = await openDiscovery(options);
  const findings = discovery
    .findings()
    .filter(
      ({ file, entry, severity }) =>
        discovery.options.named?.includes(file) && !entry && severity === 'error',
    );
  if (findings.length === 0) throw error;
  return { findings: findings.map(placeConfigFinding) };
}

export async function examineTarget(invocation: Invocation): Promise<Outcome> {
  const { options } = invocation;
  const [paths, shell] = [dataPaths(), { ...thisMachine(), env: inheritedEnvironment() }];
  const { name, words, url } = commandOrName(invocation);
  const given = {
    env: options.env,
    cwd: options.cwd && resolve(options.cwd),
    url: (spec: UrlSpec) => withUrlOptions(spec, options),
  };
  const bare = (spec: ServerSpec) => ({
    source: { spec },
    configFindings: isUrlSpec(spec)
      ? examineUrl(given.url(spec), shell)
      : examineCommand(
          {
            ...spec,
            cwd: given.cwd ?? spec.cwd ?? process.cwd(),
            env: { ...shell.env, ...spec.env, ...given.env },
          },
          shell,
        ),
  });

  let named: Named | undefined;
  try {
    named = (words ?? url) ? undefined : await findNamed(name, options);
  } catch (error) {
    return configTrouble(error, options);
  }
  const entry = named && 'entry' in named ? named : undefined;
  const usual = entry?.entry.client === UNKNOWN_CLIENT ? undefined : entry?.entry.client;
  const client = options.as === 'shell' ? undefined : (options.as ?? usual);
  const definition: Pick<ExamTarget, 'source' | 'configFindings'> = entry
    ? {
        source: { entry: entry.entry },
        configFindings: entry.discovery
          .findings(given.env)
          .filter((finding) => finding.entry === entryId(entry.entry)),
      }
    : bare(
        named && 'own' in named
          ? commandSpecOf(named.own, {})
          : (url ?? { command: '', args: [], ...words, env: {} }),
      );
  const seen = entry && client ? await lastLaunch(name, client) : undefined;

  const progress = statusLine();
  const { examination, env } = await examine(
    { name, client, given, seen, ...definition },
    {
      ...{ paths, shell, folder: process.cwd(), timeoutMs: options.timeout ?? 0 },
      onProgress: ({ activity }) => progress.show(activity ?? ''),
      judgeInventory: (subject) => Promise.resolve(inventoryFindings(subject)),
    },
  ).finally(progress.clear);
  const place = { server: name, client: client ?? DECK_CLIENT };
  return {
    examination,
    env,
    findings: examination.findings.map((finding) => ({ ...finding, ...place })),
    journal: examination.session && journalFile(paths, examination.session),
    named,
  };
}
