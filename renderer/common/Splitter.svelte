<script lang="ts">
  /** Lies on the left edge of a pane. `share` is that pane's part of the split's width, in percent. */
  let { label, share = $bindable() }: { label: string; share: number } = $props();
  const [LEAST, MOST, STEP] = [20, 70, 2];
  const resize = (wanted: number) => (share = Math.max(LEAST, Math.min(MOST, wanted)));

  function onpointermove({ currentTarget, pointerId, clientX }: PointerEvent & { currentTarget: Element }) {
    const split = currentTarget.closest('.split')?.getBoundingClientRect();
    if (split && currentTarget.hasPointerCapture(pointerId))
      resize((100 * (split.right - clientX)) / split.width);
  }

  function onkeydown(event: KeyboardEvent) {
    const step = { ArrowLeft: STEP, ArrowRight: -STEP, Home: -100, End: 100 }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    resize(share + step);
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions (ARIA's window splitter is a separator that takes the focus) -->
<div
  role="separator"
  tabindex="0"
  aria-label={label}
  aria-orientation="vertical"
  aria-valuemin={LEAST}
  aria-valuemax={MOST}
  aria-valuenow={Math.round(share)}
  onpointerdown={(event) => {
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
  }}
  {onpointermove}
  {onkeydown}
></div>

<style>
  div {
    position: absolute;
    z-index: 1;
    inset: 0 auto 0 -2px;
    width: 6px;
    cursor: col-resize;
    touch-action: none;
  }

  div:hover {
    background: color-mix(in srgb, var(--accent) 45%, transparent);
  }
</style>
