import {
  findingsOfInstance,
  mergeFindings,
  ownFindings,
  placeConfigFinding,
} from '../../core/doctor/passive';
import { withLiveInstances } from '../../core/services/survey';
import { failureViews, healthContextOf } from '../../core/services/views';
import { SessionCatalogue } from '../../core/sessions/catalogue';
import type { Options } from '../command';
import { openDiscovery } from '../discovery';
import type { Outcome } from './print';

/** Every config and instance, and the failures that the overview still shows. Nothing is started. */
export async function ofEverything(options: Options): Promise<Outcome> {
  const { discovery, settings } = await openDiscovery(options);
  discovery.keepsBroken = true;
  const { paths, machine } = discovery.options;
  const live = await withLiveInstances(discovery, (instances) => instances.map(({ view }) => view));
  const ofConfigs = discovery.findings();
  const catalogue = new SessionCatalogue(paths);
  const ended = await catalogue.recent(new Set(live.flatMap(({ id }) => id ?? [])));
  const views = [
    ...live,
    ...failureViews(ended, live, settings?.dismissed ?? [], healthContextOf({}, ofConfigs)),
  ];
  const hints = await Promise.all(
    views.map(async (view) =>
      findingsOfInstance(view, view.session ? await catalogue.hints(view.session) : []),
    ),
  );
  const findings = [
    ...ofConfigs.map(placeConfigFinding),
    ...(settings?.servers ?? []).flatMap((server) => ownFindings(server, machine)),
    ...views.flatMap((view) => findingsOfInstance(view, view.findings)),
    ...hints.flat(),
  ];
  return {
    findings: mergeFindings(findings, {}).filter(
      ({ client }) => !options.client || client === options.client,
    ),
  };
}
