/** Once the pointer has rested this long, a click is unlikely and the rows are sorted again. */
const AT_REST_MS = 3000;

/** Sorted rows that keep their places while the pointer moves over them. */
export function steadyOrder<Row extends { key: string }>(sorted: () => Row[]) {
  let held = $state.raw<string[]>();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const rows = $derived.by(() => {
    const places = held;
    const placeOf = (row: Row) =>
      places?.includes(row.key) ? places.indexOf(row.key) : (places?.length ?? 0);
    return places ? sorted().toSorted((a, b) => placeOf(a) - placeOf(b)) : sorted();
  });
  const release = () => (held = undefined);
  return {
    get rows() {
      return rows;
    },
    get isHeld() {
      return held !== undefined;
    },
    /** To spread on the element that holds the rows. */
    handlers: {
      onpointermove: () => {
        held ??= rows.map(({ key }) => key);
        clearTimeout(timer);
        timer = setTimeout(release, AT_REST_MS);
      },
      onpointerleave: release,
    },
  };
}
