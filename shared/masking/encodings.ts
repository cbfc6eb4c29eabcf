/** Shorter base64 turns up by chance in images. */
const MIN_BASE64_LENGTH = 8;

export const toBase64 = (text: string) =>
  btoa(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(''));

/** Nothing, unless it is the base64 of printable ASCII. */
export function fromBase64(encoded: string): string | undefined {
  if (!/^(?:[A-Za-z\d+/]{4})+(?:[A-Za-z\d+/]{2}(?:==)?|[A-Za-z\d+/]{3}=?)?$/.test(encoded)) return undefined;
  const decoded = atob(encoded);
  return /^[ -~]+$/.test(decoded) ? decoded : undefined;
}

/** How a value reads once it has been put into JSON, a URL or XML. */
export function escapedForms(value: string): string[] {
  if (/^[\w.-]*$/.test(value)) return [value];
  const inJson = JSON.stringify(value).slice(1, -1);
  const asUnicode = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const inForm = new URLSearchParams({ _: value }).toString().slice(2);
  return [
    value,
    inJson,
    inJson.replace(/[^ -~]/g, asUnicode),
    inJson.replace(/[<>&]/g, asUnicode),
    inJson.replaceAll('/', '\\/'),
    inForm,
    inForm.replaceAll('+', '%20'),
    inForm.replaceAll('+', '%20').replace(/%(?:21|27|28|29|7E)/g, decodeURIComponent),
    value.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;').replaceAll('"', '&quot;'),
  ];
}

/**
 * What a value looks like within longer base64, where it may begin at any of three offsets. The characters at
 * either end that depend on its neighbours are left out.
 */
export function base64Forms(value: string): string[] {
  return [0, 1, 2]
    .map((offset) => {
      const encoded = toBase64(' '.repeat(offset) + value);
      return encoded.replace(/.=+$/, '').slice(offset && offset + 1);
    })
    .filter((form) => form.length >= MIN_BASE64_LENGTH)
    .flatMap((form) => [form, form.replaceAll('+', '-').replaceAll('/', '_')]);
}
