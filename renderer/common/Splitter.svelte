<script lang="ts">
  interface Props {
    label: string;
    /** The width of the pane before it. It lies on the left edge of the pane after, which holds it. */
    size: number;
    unit?: '%' | 'px';
    least?: number;
    most?: number;
  }

  let { label, size = $bindable(), unit = '%', least = 20, most = 70 }: Props = $props();
  const STEPS = { '%': 2, px: 16 };
  const resize = (wanted: number) => (size = Math.max(least, Math.min(most, wanted)));

  function onpointermove({ currentTarget, pointerId, clientX }: PointerEvent & { currentTarget: Element }) {
    const both = currentTarget.parentElement?.parentElement?.getBoundingClientRect();
    if (both && currentTarget.hasPointerCapture(pointerId))
      resize((clientX - both.left) * (unit === '%' ? 100 / both.width : 1));
  }

  function onkeydown(event: KeyboardEvent) {
    const step = { ArrowLeft: -STEPS[unit], ArrowRight: STEPS[unit], Home: -most, End: most }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    resize(size + step);
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions (ARIA's window splitter is a separator that takes the focus) -->
<div
  class="splitter"
  role="separator"
  tabindex="0"
  aria-label={label}
  aria-orientation="vertical"
  aria-valuemin={least}
  aria-valuemax={most}
  aria-valuenow={Math.round(size)}
  onpointerdown={(event) => {
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
  }}
  {onpointermove}
  {onkeydown}
></div>

<style>
  :global(.column:has(> .splitter)) {
    position: relative;
  }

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
