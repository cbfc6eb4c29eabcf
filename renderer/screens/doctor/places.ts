import type { Severity } from '../../../shared/doctor/finding';
import type { HealthLevel } from '../../../shared/health/health';
import type { ServerRef } from '../../../shared/servers/reference';
import { href } from '../../state/route.svelte';

export const LEVELS: Record<Severity, HealthLevel> = {
  error: 'failing',
  warning: 'warning',
  hint: 'unknown',
};

export function doctorHref(ref: ServerRef): string {
  return 'instance' in ref ? href('instance', ref.instance, 'doctor') : href('doctor', ref.configured);
}
