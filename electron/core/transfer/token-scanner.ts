import { lintSource } from '@secretlint/core';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { looksRandom } from '../../../shared/masking/values';

/**
 * The masker reads URLs, private keys and AWS's settings itself, and more exactly. `gcp` looks at files on disk.
 * With `filter-comments`, a comment in a server's result could switch the scan off.
 */
const LEFT_OUT = /-(basicauth|database-connection-string|privatekey|aws|gcp|filter-comments)$/;

const config = {
  rules: rules.filter(({ meta }) => !LEFT_OUT.test(meta.id)).map((rule) => ({ id: rule.meta.id, rule })),
};

/** The tokens that secretlint knows by their shape. It is too slow for the tap. */
export async function scanForTokens(json: string): Promise<string[]> {
  // Its patterns expect a word to end at a line break, and not at the `n` of one.
  const content = json.replace(/\\+[nrt"]/g, ' ');
  const { messages } = await lintSource({
    source: { content, filePath: 'export.txt', contentType: 'text' },
    options: { config, noPhysicFilePath: true },
  });
  return messages
    .map(({ range }) => content.slice(...range))
    .filter((token) => token.split(/[/.]/).some(looksRandom));
}
