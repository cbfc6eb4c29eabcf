import { DeckError } from '../../../shared/common/errors';
import { styled } from './output';

/** Throws unless the user says yes. `otherwise` says what then stays as it was. */
export async function confirm(question: string, otherwise: string): Promise<void> {
  if (!process.stdin.isTTY) throw new DeckError('needs-confirmation', `${question} Add --yes to do it`);
  const { createInterface } = await import('node:readline/promises');
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await prompt.question(styled(`${question} [y/N] `)).finally(() => prompt.close());
  if (!/^y/i.test(answer)) throw new DeckError('cancelled', otherwise);
}
