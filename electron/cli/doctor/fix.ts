import { DeckError } from '../../../shared/common/errors';
import type { EditStep } from '../../../shared/configs/remedy';
import { Fix } from '../../core/discovery/edits/fix';
import { OwnFix } from '../../core/doctor/own-fix';
import { inheritedEnvironment } from '../../core/os/environment';
import { dataPaths } from '../../core/os/paths';
import type { Options } from '../command';
import { confirm } from '../confirm';
import type { Named } from '../named-server';
import { print, printEdit } from '../output';
import { openSettings } from '../settings';
import { offeredRemedies, type Outcome } from './print';

async function fixOf(named: Named, steps: EditStep[]): Promise<Fix | OwnFix> {
  const env = inheritedEnvironment();
  return 'entry' in named
    ? new Fix(dataPaths(), named.entry, steps, env)
    : new OwnFix(await openSettings(), named.own.name, steps, env);
}

export async function applyRemedy(outcome: Outcome, options: Options): Promise<void> {
  const { named, examination } = outcome;
  if (!named && examination)
    throw new DeckError('usage', '--fix edits a config, so it needs the name of a server');
  const remedy = offeredRemedies(outcome)[(options.fix ?? 1) - 1];
  if (!named || !remedy)
    throw new DeckError('no-remedy', 'There is no such edit on offer, so nothing was written');

  const fix = await fixOf(named, remedy.steps);
  const { file, secrets, stamp, note } = fix.plan;
  print(`\n${remedy.label}, in ${file}`, 'bold');
  printEdit(fix.plan);
  if (secrets.length > 0 && !options.writeSecrets)
    throw new DeckError(
      'needs-consent',
      `That writes the value of ${secrets.join(', ')} into the file. Add --write-secrets to allow it`,
    );
  if (!options.yes) await confirm('Make this edit?', 'Nothing was written');
  await fix.apply(stamp, options.writeSecrets === true);
  print(['Written.', note].filter(Boolean).join(' '));
}
