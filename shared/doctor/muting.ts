import { settingFor, type ServerId } from '../servers/identity';

/** The rules whose findings are not to count. */
export type Muted = Record<ServerId, string[]>;

export const mutedRules = (muted: Muted, server: ServerId) => settingFor(muted, server) ?? [];
