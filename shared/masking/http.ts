import { literalIn } from '../configs/variables';
import { isSecretVariable, MASK } from './names';

const USER_INFO = /^([a-z]+:\/\/)([^/?#]*)@/i;
const PARAMETER = /([?&#])([^=&#?]+)=([^&#]+)/g;

const isSecretField = (name: string) => isSecretVariable(name) || /(^|[-_])sig(nature)?$/i.test(name);

/** It names the ways to sign in, or lists the names of headers. */
const isAboutSecrets = (name: string) => /^(www-authenticate|access-control-)/i.test(name);

export const isSecretHeader = (name: string) => isSecretField(name) && !isAboutSecrets(name);

/** A user name with no password is a token. */
function splitUserInfo(info: string): [shown: string, secret: string] {
  const end = info.indexOf(':') + 1;
  return [info.slice(0, end), info.slice(end)];
}

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Works on the text, so that a URL with `${VARIABLE}` in it keeps its spelling. */
export function maskUrl(url: string): string {
  const mask = (secret: string) => (literalIn(secret) === '' ? secret : MASK);
  return url
    .replace(USER_INFO, (_, scheme: string, info: string) => {
      const [shown, secret] = splitUserInfo(info);
      return `${scheme}${shown}${mask(secret)}@`;
    })
    .replace(PARAMETER, (whole, lead: string, name: string, value: string) =>
      isSecretField(name) ? `${lead}${name}=${mask(value)}` : whole,
    );
}

export function maskHeaders(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [
      name,
      isSecretHeader(name) ? MASK : name === 'location' ? maskUrl(value) : value,
    ]),
  );
}

/** The `Authorization` header that a URL's user name and password stand for. */
export function basicAuthorization(url: string): string | undefined {
  const info = USER_INFO.exec(url)?.[2];
  if (!info) return undefined;
  const bytes = new TextEncoder().encode(percentDecoded(info.includes(':') ? info : `${info}:`));
  return `Basic ${btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''))}`;
}

function urlSecrets(url: string): string[] {
  const [, password] = splitUserInfo(USER_INFO.exec(url)?.[2] ?? '');
  const values = Array.from(url.matchAll(PARAMETER), ([, , name = '', value = '']) =>
    isSecretField(name) ? value : '',
  );
  return [password, ...values].flatMap((value) => [value, percentDecoded(value)]);
}

/** The values to mask wherever they turn up, as when a server quotes them in an error. */
export function httpSecrets(server: {
  url: string;
  headers: Record<string, string>;
  healthUrl?: string;
}): string[] {
  const { url, headers, healthUrl = '' } = server;
  const sent = [...Object.entries(headers), ['authorization', basicAuthorization(url) ?? ''] as const];
  const ofHeaders = sent.flatMap(([name, value]) => {
    if (!isSecretHeader(name)) return [];
    if (/^cookie$/i.test(name)) return value.split(';').map((pair) => pair.slice(pair.indexOf('=') + 1));
    return value.replace(/^[a-z]+ +/i, '');
  });
  return [...urlSecrets(url), ...urlSecrets(healthUrl), ...ofHeaders].filter(Boolean);
}
