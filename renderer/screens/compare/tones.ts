import type { Severity } from '../../../shared/changes/change';

export const TONES: Record<Severity, 'failing' | 'warning' | 'ok'> = {
  breaking: 'failing',
  review: 'warning',
  compatible: 'ok',
};
