import * as z from 'zod/mini';

export const THEMES = ['system', 'light', 'dark'] as const;

const flag = z.optional(z.boolean('must be true or false'));

export const PREFERENCE_FIELDS = {
  theme: z.optional(z.enum(THEMES, 'must be system, light or dark')),
  tray: flag,
  /** After the window is closed, where there is a way back to it. */
  keepRunning: flag,
  notifyCrash: flag,
  notifyRebuild: flag,
  notifyBreaking: flag,
};

/** The `preferences` field of the settings. It holds only what the user has chosen. */
export type StoredPreferences = z.output<z.ZodMiniObject<typeof PREFERENCE_FIELDS>>;
export type Preferences = Required<StoredPreferences>;

export const DEFAULT_PREFERENCES: Preferences = {
  theme: 'system',
  tray: true,
  keepRunning: false,
  notifyCrash: true,
  notifyRebuild: true,
  notifyBreaking: true,
};
