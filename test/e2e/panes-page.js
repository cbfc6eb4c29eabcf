import { passesAxe } from './axe.js';
import { deckPage } from './deck-page.js';

/** The workbench's panes, by the names that a user sees. */
export function panesPage(page) {
  const deck = deckPage(page);
  const questions = page.getByRole('complementary', { name: 'Questions from servers' });
  const question = questions.getByRole('region');
  const press = (name, scope) => deck.button(name, scope).click();

  async function choose(tab, name) {
    await deck.tab(tab);
    await page.getByRole('searchbox', { name: `Search ${tab.toLowerCase()}` }).fill(name);
    await deck.options(tab).getByText(name, { exact: true }).click();
  }

  return {
    ...deck,
    press,
    choose,
    questions,
    question,
    answer: page.getByRole('region', { name: 'Answer', exact: true }),
    console: page.getByRole('region', { name: 'stderr and logs' }),
    suggestions: page.getByRole('group', { name: 'Suggestions' }),
    field: (name, scope = page) => scope.getByLabel(name, { exact: true }),
    async call(tool, args = {}) {
      await choose('Tools', tool);
      const details = page.getByRole('region', { name: 'Details' });
      await press('JSON', details.getByRole('group', { name: 'Editor' }));
      await details.getByLabel('Arguments as JSON').fill(JSON.stringify(args));
      await press('Send', details);
    },
    passesAxe: () => passesAxe(page),
  };
}
