import { median } from './measure.js';

export const show = (page, ...route) =>
  page.evaluate((hash) => (location.hash = hash), `#/${route.map(encodeURIComponent).join('/')}`);

export const shown = (page, text) =>
  page.waitForFunction((wanted) => document.body?.innerText.includes(wanted), text, { timeout: 180_000 });

/** The median time from a key in a search box to the next frame. */
export async function perSearchKey(box) {
  const times = await box.evaluate(async (input) => {
    // React does not notice a value that is simply assigned.
    const { set } = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(input), 'value');
    const measured = [];
    for (const length of [1, 2, 3, 4, 5, 6, 7, 6, 5]) {
      const start = performance.now();
      set.call(input, 'tool_77'.slice(0, length));
      input.dispatchEvent(new Event('input', { bubbles: true }));
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      measured.push(performance.now() - start);
    }
    return measured;
  });
  return median(times);
}
