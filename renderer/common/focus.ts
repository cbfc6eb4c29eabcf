/** Returns a function that restores the present focus, or focuses the screen if that element has gone. */
export function rememberFocus(): () => void {
  const place = document.activeElement as HTMLElement | null;
  return () => {
    place?.focus();
    if (place === document.body || place !== document.activeElement) document.querySelector('main')?.focus();
  };
}
