/** Notes where the focus is, and gives the way to put it back. If that place has gone, the screen takes it. */
export function noteFocus(): () => void {
  const place = document.activeElement as HTMLElement | null;
  return () => {
    place?.focus();
    if (place === document.body || place !== document.activeElement) document.querySelector('main')?.focus();
  };
}
