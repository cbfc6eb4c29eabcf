import { AxeBuilder } from '@axe-core/playwright';
import { expect } from '@playwright/test';

export const seriousOf = (violations) =>
  violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes }) => `${id} ${nodes[0].html}`);

export async function passesAxe(page, colorSchemes = ['dark', 'light']) {
  for (const colorScheme of colorSchemes) {
    await page.emulateMedia({ colorScheme });
    // Electron cannot open the blank page that axe otherwise uses.
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    expect(seriousOf(violations), colorScheme).toEqual([]);
  }
}
