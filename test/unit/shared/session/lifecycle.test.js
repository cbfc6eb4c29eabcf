import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RESTART_BUDGET, STARTING, transition } from '../../../../shared/session/lifecycle';

test('a lost server is never given up, nor waited for longer than 8 s', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(200_000), { size: 'medium' }), (gaps) => {
      let [life, time] = [STARTING, 0];
      for (const gap of gaps) {
        const { next, effect } = transition(life, {
          type: 'lost',
          time: (time += gap % 7 ? gap % 100 : gap),
        });
        expect([next.state, effect.delay <= 8000]).toEqual(['restarting', true]);
        life = next;
      }
    }),
  );
});

const steps = fc.array(
  fc.record({
    type: fc.oneof(
      { weight: 8, arbitrary: fc.constant('crashed') },
      { weight: 3, arbitrary: fc.constant('connected') },
      fc.constantFrom('failed', 'restart', 'restart', 'stop'),
    ),
    after: fc.nat(60_000),
  }),
  { maxLength: 60, size: 'max' },
);

test('restarts stay within the budget, stopped is final, and only the user leaves crashed', () => {
  fc.assert(
    fc.property(steps, (inputs) => {
      let [current, time, restarts] = [STARTING, 0, []];
      for (const { type, after } of inputs) {
        const { next, effect } = transition(current, { type, time: (time += after) });
        if (type === 'restart') restarts = [];
        if (effect?.type === 'backoff') restarts.push(time);
        const recent = restarts.filter((then) => time - then < RESTART_BUDGET.windowMs);

        expect(recent.length).toBeLessThanOrEqual(RESTART_BUDGET.restarts);
        if (effect?.type === 'crash-loop') expect(recent).toHaveLength(RESTART_BUDGET.restarts);
        if (current.state === 'stopped') expect([next.state, effect]).toEqual(['stopped', undefined]);
        if (current.state === 'crashed' && type !== 'restart' && type !== 'stop')
          expect([next.state, effect]).toEqual(['crashed', undefined]);
        current = next;
      }
    }),
    { numRuns: 500 },
  );
});

test('a server that crashes once an hour is restarted promptly for ever', () => {
  let current = STARTING;
  for (let hour = 0; hour < 20; hour++) {
    const { next, effect } = transition(current, { type: 'crashed', time: hour * 3600_000 });
    expect(effect).toEqual({ type: 'backoff', delay: RESTART_BUDGET.firstDelayMs });
    current = next;
  }
});
