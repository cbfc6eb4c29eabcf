import type { InstanceView } from '../../../shared/health/instance-view';

/** A server at a URL has no process that could crash: it refused us, or could not be reached. */
export const stateLabel = ({ state, session }: InstanceView): string =>
  state === 'crashed' && session?.http ? 'failed' : state;
