export interface Point {
  x: number;
  y: number;
}

export interface MenuItem {
  label: string;
  action: () => unknown;
}

/** macOS turns neither key into a `contextmenu` event, and the other systems aim it at no row. */
export function isMenuKey({ key, shiftKey }: KeyboardEvent): boolean {
  return key === 'ContextMenu' || (key === 'F10' && shiftKey);
}

/** With text selected, the keys copy that as usual. */
export function isCopyKey({ key, ctrlKey, metaKey }: KeyboardEvent): boolean {
  return key === 'c' && (ctrlKey || metaKey) && !getSelection()?.toString();
}
