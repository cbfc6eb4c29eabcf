import { expect, test } from 'vitest';
import { writerOf } from '../../../../../shared/doctor/session/stray-writers';

test.for([
  [['◇ injected env (3) from .env'], 'dotenv'],
  [['> start', '> node index.js'], 'the package manager, as it starts a script'],
  [["\x1bc\x1b[32mRestarting 'index.js'\x1b[39m"], 'node --watch'],
  [['\x1b]0;me@host\x07'], 'an interactive shell'],
  [['Now using node v22.1.0 (npm v10.7.0)'], 'nvm'],
  [['\x1b[32mListening\x1b[0m', '> ready'], undefined],
])('the writer of %j is %s', ([lines, name]) => {
  expect(writerOf(lines)?.name).toBe(name);
});
