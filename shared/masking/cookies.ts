import { spanOfGroup } from './tokens';
import { isPlaceholder, secretIn, type Span } from './values';

/** `name=value` with a cookie's attributes after it, as a header or a browser's tools write them. */
const COOKIE =
  /(?<![^\s"'`])[\w.-]{1,80}=([^\s;]{1,4096})(?= \(domain: |(?:; ?[\w-]{1,10}(?:=[^;\n]{0,80})?){0,6}?; ?(?:HttpOnly|SameSite=))/dgi;

/** It begins with rare characters, which keeps the quick look quick. */
export const COOKIE_HINT = /\(domain: |Only(?<=ttpOnly)|Site(?<=ameSite)|; ?(?:httponly|samesite)/;
const ATTRIBUTE = /^(?:path|domain|expires|max-age|samesite)=/i;

/** The values of cookies, whatever their names are. */
export function findCookies(text: string): Span[] {
  if (!COOKIE_HINT.test(text)) return [];
  return [...text.matchAll(COOKIE)].flatMap((match) => {
    const [cookie, value = ''] = match;
    return ATTRIBUTE.test(cookie) || isPlaceholder(value)
      ? []
      : secretIn(value, spanOfGroup(match, 1).start, 'secret');
  });
}
