import { isMenuKey, type MenuItem, type Point } from './menu';

interface Menu {
  label: string;
  groups: MenuItem[][];
}

class Menus {
  /** The one menu that is open, if any. */
  open = $state.raw<Menu & { at: Point }>();
}

export const menus = new Menus();

/** To spread on a link, or on a row that has one: its menu opens by pointer and by key. */
export function menuHandlers(menu: () => Menu) {
  type Aimed<E> = E & { currentTarget: HTMLElement };
  return {
    oncontextmenu(event: Aimed<MouseEvent>) {
      event.preventDefault();
      // The menu gives the focus back to where it was.
      (event.currentTarget.querySelector('a') ?? event.currentTarget).focus();
      menus.open = { ...menu(), at: { x: event.clientX, y: event.clientY } };
    },
    onkeydown(event: Aimed<KeyboardEvent>) {
      if (!isMenuKey(event)) return;
      event.preventDefault();
      const { left, bottom } = (event.target as Element).getBoundingClientRect();
      menus.open = { ...menu(), at: { x: left, y: bottom } };
    },
  };
}
