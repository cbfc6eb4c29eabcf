import { expect, test } from 'vitest';
import { fillTemplate } from '../../../../../electron/core/discovery/configs/locations';

test('variables move a config, and Windows has its own folders', () => {
  const windows = { platform: 'win32', home: 'C:\\Users\\me', env: { CODEX_HOME: 'D:\\codex' } };
  expect(fillTemplate('{CODEX_HOME|~/.codex}/config.toml', windows)).toEqual(['D:\\codex', ['config.toml']]);
  expect(fillTemplate('{app}/Zed/settings.json', windows)).toEqual([
    'C:\\Users\\me\\AppData\\Roaming',
    ['Zed', 'settings.json'],
  ]);
  expect(fillTemplate('{LOCALAPPDATA|}/Packages', windows)).toBeUndefined();
  expect(fillTemplate('{LOCALAPPDATA|{xdg}}/x', { platform: 'linux', home: '/h', env: {} })).toEqual([
    '/h/.config',
    ['x'],
  ]);
});
