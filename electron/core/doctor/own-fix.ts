import { applySteps } from '../../../shared/configs/steps';
import type { EditStep, FixPlan } from '../../../shared/doctor/remedy';
import { DeckError } from '../../../shared/errors';
import { Masker } from '../../../shared/masking/masker';
import { formatCommandLine } from '../../../shared/servers/command-line';
import type { CommandDefinition } from '../../../shared/servers/definition';
import { changedMeanwhile } from '../attach/safe-write';
import { digestOf } from '../digest';
import type { Settings } from '../settings/settings';

/** A remedy for one of the user's own servers, with the same preview and consent as one for a client's entry. */
export class OwnFix {
  readonly plan: FixPlan;
  readonly #fixed: CommandDefinition;

  constructor(
    settings: Settings,
    name: string,
    steps: EditStep[],
    shellEnv: NodeJS.ProcessEnv,
    readonly save = (fixed: CommandDefinition) => settings.editServer(name, fixed),
  ) {
    const server = settings.server(name);
    if ('url' in server)
      throw new DeckError('no-remedy', `${name} has a URL, and these edits are for a command`);
    const fixed = (this.#fixed = { ...server, ...applySteps(server, steps, shellEnv) });
    const masker = new Masker();
    masker.learn(fixed.env, fixed.args);
    const linesOf = ({ env, cwd, ...words }: CommandDefinition) => [
      formatCommandLine({ ...words, args: masker.args(words.args) }),
      ...(cwd ? [`in ${cwd}`] : []),
      ...Object.entries(env).map(([key, value]) => `${key}=${masker.text(value)}`),
    ];
    const only = (lines: string[], others: string[]) =>
      lines.filter((line) => !others.includes(line)).join('\n');
    const [before, after] = [linesOf(server), linesOf(fixed)];
    this.plan = {
      file: settings.file,
      before: only(before, after),
      after: only(after, before),
      secrets: Object.entries(fixed.env).flatMap(([key, value]) =>
        value !== server.env[key] && masker.text(value) !== value ? key : [],
      ),
      stamp: digestOf(server),
    };
  }

  async apply(stamp: string, allowSecrets: boolean): Promise<void> {
    if (stamp !== this.plan.stamp) throw changedMeanwhile(this.plan.file);
    if (this.plan.secrets.length > 0 && !allowSecrets)
      throw new DeckError('needs-consent', `That would write the value of ${this.plan.secrets.join(', ')}`);
    await this.save(this.#fixed);
  }
}
