function read(): string[] {
  const path = location.hash.startsWith('#/') ? location.hash.slice(2) : '';
  return path.split('/').map((part) => new URLSearchParams(`part=${part}`).get('part') ?? '');
}

function now() {
  // A browser without the Navigation API has buttons of its own.
  const { canGoBack = false, canGoForward = false } = window.navigation ?? {};
  return { parts: read(), canGoBack, canGoForward };
}

/** The screen's name, then its arguments. Kept in the fragment so that back, forward and reload work. */
export const route = $state(now());
addEventListener('hashchange', () => Object.assign(route, now()));

export function href(...parts: string[]): string {
  return `#/${parts.map(encodeURIComponent).join('/')}`;
}

export function go(...parts: string[]): void {
  location.hash = href(...parts);
}
