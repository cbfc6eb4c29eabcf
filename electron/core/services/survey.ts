import type { InstanceView } from '../../../shared/health/instance-view';
import { RemoteInstances } from '../control/client';
import type { InstanceActions } from '../control/server';
import type { Discovery } from '../discovery/discovery';
import { SessionCatalogue } from '../sessions/catalogue';
import { healthContextOf, liveView, observedView } from './views';

export interface LiveInstance extends InstanceActions {
  view: InstanceView;
  /** Every PID by which the user may know it. */
  pids: (number | undefined)[];
}

/** One look at the live instances, for a process that supervises none itself. */
export async function withLiveInstances<T>(
  discovery: Discovery,
  use: (instances: LiveInstance[]) => Promise<T> | T,
): Promise<T> {
  const { paths } = discovery.options;
  const remote = new RemoteInstances(paths);
  try {
    await remote.discover();
    const handles = remote.all;
    const ids = handles.map(({ status }) => status.session);
    const [sessions, survey] = await Promise.all([
      new SessionCatalogue(paths).summaries(ids, new Set(ids)),
      discovery.survey(handles.flatMap(({ status }) => status.pid ?? [])),
    ]);
    const knowledge = healthContextOf(discovery.choices.muted, survey.findings);
    const supervised = handles.map((handle) => {
      const { pid, session } = handle.status;
      const view = liveView(
        handle.status,
        sessions.find(({ id }) => id === session),
        survey.supervised.get(pid ?? -1),
        knowledge,
      );
      return { ...handle, view, pids: [pid, view.pid] };
    });
    const observed = survey.observed.map((instance) => ({
      view: observedView(instance, knowledge),
      pids: [instance.outerPid, instance.usage.pid],
      stop: () => discovery.stopObserved(instance.id),
    }));
    return await use([...supervised, ...observed]);
  } finally {
    remote.close();
  }
}
