import { writeFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { DeckError } from '../../../shared/common/errors';
import type { PlacedFinding } from '../../../shared/doctor/api';
import { RULE_GROUPS } from '../../../shared/health/rule-reference';
import { looksLikeUrl } from '../../../shared/servers/address';
import { liveSessions } from '../../core/control/client';
import { markMuted } from '../../core/doctor/passive';
import { dataPaths, PRIVATE_FILE } from '../../core/os/paths';
import { onlyOperand, type Invocation, type Options } from '../command';
import { readSettings } from '../discovery';
import { print, printError } from '../output';
import { noSuchSession, openJournal } from '../sessions';
import { openSettings } from '../settings';
import { examineTarget } from './examine';
import { printAnnotated, printReport, printReportJson, type Outcome } from './print';

async function ofRecording(journal: string, client?: string): Promise<Outcome> {
  const [paths, id] = [dataPaths(), basename(journal, '.ndjson')];
  const { IndexedSession } = await import('../../core/sessions/indexed-session');
  const session = new IndexedSession(paths, id, journal);
  await session.catchUp();
  const isLive = (await liveSessions(paths)).has(id);
  const summary = session.summary(isLive);
  if (!summary) throw new DeckError('bad-journal', `${journal} holds no session`);
  const place = { server: summary.name, client: client ?? summary.client.id };
  return { journal, findings: session.findings(isLive, client).map((finding) => ({ ...finding, ...place })) };
}

async function setMuted(invocation: Invocation, rule: string, isMuted: boolean): Promise<void> {
  const name = onlyOperand(invocation, 'the name of a server');
  if (!Object.values(RULE_GROUPS).some((rules) => rules.some(({ id }) => id === rule)))
    throw new DeckError('usage', `There is no rule ${rule}. A finding names its rule in brackets`);
  await (await openSettings()).setMuted(name, rule, isMuted);
  print(
    invocation.options.json
      ? JSON.stringify({ server: name, rule, muted: isMuted })
      : `${isMuted ? 'Muted' : 'Unmuted'} ${rule} for ${name}.`,
  );
}

async function outcomeOf(invocation: Invocation): Promise<Outcome> {
  const { operands, command, options } = invocation;
  const [operand] = operands;
  const journal =
    operand &&
    !command &&
    !looksLikeUrl(operand) &&
    (await openJournal(onlyOperand(invocation, 'one server or session'), options, false));
  if (operand === 'latest' && !journal) throw noSuchSession(operand);
  if (!journal && (operand !== undefined || command)) return examineTarget(invocation);
  if (options.fix) throw new DeckError('usage', '--fix needs the name of a server');
  if (journal) return ofRecording(resolve(journal), options.as === 'shell' ? undefined : options.as);
  if (options.as) throw new DeckError('usage', '--as needs a server or a session');
  return import('./everything').then(({ ofEverything }) => ofEverything(options));
}

/** Says what was masked in it. */
async function writeBundle(file: string, outcome: Outcome, options: Options): Promise<string> {
  const [{ failureBundle }, { describeReview }, { userMasker }] = await Promise.all([
    import('../../core/transfer/bundle'),
    import('../../../shared/masking/review'),
    import('../commands/import'),
  ]);
  const { text, review } = await failureBundle(outcome, await userMasker(options));
  writeFileSync(file, text, { mode: PRIVATE_FILE });
  return describeReview(review);
}

export async function runDoctor(invocation: Invocation): Promise<number | void> {
  const {
    json,
    strict,
    bundle,
    muteRule,
    unmuteRule,
    fix,
    annotations = process.env.GITHUB_ACTIONS === 'true',
  } = invocation.options;
  const rule = muteRule ?? unmuteRule;
  if (rule !== undefined) return setMuted(invocation, rule, muteRule !== undefined);

  const [found, settings] = await Promise.all([outcomeOf(invocation), readSettings()]);
  const findings = markMuted(found.findings, settings instanceof Error ? {} : (settings?.muted ?? {}));
  const outcome = { ...found, findings };
  const review = bundle ? await writeBundle(bundle, outcome, invocation.options) : undefined;
  (json ? printReportJson : annotations ? printAnnotated : printReport)(outcome);
  if (review && !json) printError(`Wrote ${bundle}. ${review}`);
  if (fix) return (await import('./fix')).applyRemedy(outcome, invocation.options);
  const fails = ({ muted, severity }: PlacedFinding) =>
    !muted && (severity === 'error' || (strict && severity === 'warning'));
  return findings.some(fails) ? 1 : 0;
}
