import type { InstanceView } from '../../../shared/health/instance-view';

export interface Copies {
  /** The same whichever of them is worst. */
  key: string;
  views: [InstanceView, ...InstanceView[]];
}

const likeness = ({ key, own, live, name, client, control, observed }: InstanceView) =>
  own || !live ? key : JSON.stringify([name, client.id, control, observed?.orphan]);

/** The live copies of one server under one client, each group in the place of its first. */
export function groupCopies(views: InstanceView[]): Copies[] {
  const groups = new Map<string, Copies>();
  for (const view of views) {
    const group = groups.get(likeness(view));
    if (!group) groups.set(likeness(view), { key: view.key, views: [view] });
    else {
      group.views.push(view);
      if (view.key < group.key) group.key = view.key;
    }
  }
  return [...groups.values()];
}
