<script lang="ts">
  import { bucketAt, roundUp, type TimeAxis } from '../../../shared/charts/axis';
  import { formatAge, formatClock, formatDateTime, NONE } from '../../../shared/common/format';
  import type { RunMark } from '../../../shared/traffic/api';
  import PlotLines from './PlotLines.svelte';
  import { peakOf, type Plot, type Series } from './plots';

  const { axis, plots, marks }: { axis: TimeAxis; plots: Plot[]; marks: RunMark[] } = $props();
  const [HEAD, ROW, PLOT, FOOT, SCALE] = [14, 44, 34, 16, 54];
  const TICK_EVERY_PX = 130;
  const MARKS_LISTED = 3;
  const DAY_MS = 86_400_000;
  /** In the order in which they are drawn, so that a failure is never covered. */
  const SIGNS = {
    exit: { name: 'Exit', path: 'm-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0 -7 0' },
    restart: { name: 'Restart', path: 'm0 -4.5l4.5 4.5l-4.5 4.5l-4.5 -4.5z' },
    failure: { name: 'Crash or failed start', path: 'm-3.5 -3.5h7v7h-7z' },
  };

  let fullWidth = $state(0);
  /** A time, so that the cursor stays with its bucket as the chart moves on. */
  let chosen = $state<number>();

  const width = $derived(Math.max(0, fullWidth - SCALE));
  const height = $derived(HEAD + plots.length * ROW);
  const step = $derived(width / axis.count);
  const within = (at: number) => Math.max(0, Math.min(axis.count - 1, at));
  const cursor = $derived(chosen === undefined ? undefined : within(bucketAt(axis, chosen)));
  const timeOf = (at: number) => axis.start + at * axis.bucketMs;
  const xOf = (time: number) => Math.round(((time - axis.start) / axis.bucketMs) * step) + 0.5;

  function formatTime(time: number): string {
    const text = formatDateTime(time);
    const withDay = axis.count * axis.bucketMs > DAY_MS / 2;
    return text.slice(withDay ? 5 : 11, axis.bucketMs < 60_000 ? undefined : -3);
  }

  const ticks = $derived.by(() => {
    const every = [1, 2, 3, 4, 6, 12, 20, 30].find((some) => some * step >= TICK_EVERY_PX) ?? 60;
    return Array.from({ length: axis.count }, (_, at) => timeOf(at)).filter(
      (time) => (time / axis.bucketMs) % every === 0,
    );
  });
  const signs = $derived(
    Object.entries(SIGNS)
      .map(([kind, sign]) => ({
        ...{ kind, ...sign },
        places: [...new Set(marks.filter((mark) => mark.kind === kind).map(({ time }) => xOf(time)))],
      }))
      .filter(({ places }) => places.length > 0),
  );

  function valueOf({ format }: Plot, { values }: Series, at: number): string {
    const value = values[at];
    return value === undefined ? NONE : format(value);
  }

  function describeBucket(at: number): string {
    const here = marks.filter(({ time }) => bucketAt(axis, time) === at);
    return [
      `${formatTime(timeOf(at))} to ${formatTime(timeOf(at + 1))}`,
      ...here.slice(0, MARKS_LISTED).map(({ time, label }) => `${formatClock(time)} ${label}`),
      ...(here.length > MARKS_LISTED ? [`${here.length - MARKS_LISTED} more`] : []),
    ].join(' · ');
  }

  function screenReaderText(at: number): string {
    const values = plots.flatMap((plot) =>
      plot.series.map((series) => `${series.name ?? plot.title} ${valueOf(plot, series, at)}`),
    );
    return `${describeBucket(at)}: ${values.join(', ')}`;
  }

  function onkeydown(event: KeyboardEvent) {
    const moves = { ArrowLeft: -1, ArrowRight: 1, PageDown: -10, PageUp: 10, Home: -Infinity, End: Infinity };
    const move = (moves as Record<string, number>)[event.key];
    if (event.key === 'Escape') chosen = undefined;
    if (move === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    chosen = timeOf(within((cursor ?? axis.count) + move));
  }
</script>

<div class="chart">
  <dl style:padding-top="{HEAD}px">
    {#each plots as plot (plot.title)}
      <div style:height="{ROW}px">
        <dt>
          {plot.title}
          {#each plot.series.filter(({ name }) => name) as { name, look } (name)}
            <span class={['key dim', look]}>{name}</span>
          {/each}
        </dt>
        <dd class={{ dim: cursor === undefined }}>
          {cursor === undefined
            ? plot.summary
            : plot.series.map((series) => valueOf(plot, series, cursor)).join(' · ')}
        </dd>
      </div>
    {/each}
  </dl>
  <div
    bind:clientWidth={fullWidth}
    role="slider"
    tabindex="0"
    aria-label="Time in the charts"
    aria-valuemin={0}
    aria-valuemax={axis.count - 1}
    aria-valuenow={cursor ?? axis.count - 1}
    aria-valuetext={screenReaderText(cursor ?? axis.count - 1)}
    {onkeydown}
    onpointermove={({ clientX, currentTarget }) =>
      (chosen = timeOf(within(Math.floor((clientX - currentTarget.getBoundingClientRect().left) / step))))}
    onpointerleave={() => (chosen = undefined)}
    onblur={() => (chosen = undefined)}
  >
    <svg width="100%" height={height + FOOT} aria-hidden="true">
      {#if cursor !== undefined}<rect x={cursor * step} width={step} {height} />{/if}
      {#each ticks as time (time)}
        <path class="tick" d="M{xOf(time)} {height}v4" />
        <text x={xOf(time)} y={height + 14} text-anchor={xOf(time) < 40 ? 'start' : 'middle'}>
          {formatTime(time)}
        </text>
      {/each}
      {#each signs as { kind, path, places } (kind)}
        <path class={['rule', kind]} d={places.map((x) => `M${x} 10V${height}`).join('')} />
        <path class={['sign', kind]} d={places.map((x) => `M${x} 6${path}`).join('')} />
      {/each}
      {#each plots as plot, index (plot.title)}
        {const top = $derived(roundUp(Math.max(plot.least, peakOf(plot.series) ?? 0)))}
        <g transform="translate(0 {HEAD + (index + 1) * ROW - PLOT - 1})">
          <PlotLines {plot} {top} {width} height={PLOT} />
          <text x={width + 8} y="5">{plot.format(top)}</text>
        </g>
      {/each}
    </svg>
  </div>
  <p class="clip" title={cursor === undefined ? undefined : describeBucket(cursor)}>
    {#if cursor === undefined}
      <span class="dim">Steps of {formatAge(axis.bucketMs)}</span>
      {#each signs as { kind, name, path } (kind)}
        <span class="legend dim">
          <svg width="10" height="10" aria-hidden="true"><path class={['sign', kind]} d="M5 5{path}" /></svg>
          {name}
        </span>
      {/each}
    {:else}
      {describeBucket(cursor)}
    {/if}
  </p>
</div>

<style>
  .chart {
    display: grid;
    grid-template-columns: 162px minmax(0, 1fr);
    font-size: 12px;
  }

  dl > div {
    display: grid;
    align-content: end;
    line-height: 1.35;
  }

  dt {
    font-weight: 500;
  }

  .key {
    margin-left: 6px;
    font-size: 11px;
    font-weight: 400;
  }

  .key::before {
    content: '';
    display: inline-block;
    width: 12px;
    margin-right: 3px;
    border-top: 1.5px solid var(--accent);
    vertical-align: middle;
  }

  .key.dashed::before {
    border-top: 1.5px dashed var(--dim);
  }

  [role='slider'] {
    outline-offset: 2px;
  }

  [role='slider'] > svg {
    display: block;
    overflow: visible;
  }

  p {
    grid-column: 2;
    margin-top: 7px;
  }

  .legend {
    margin-left: 14px;
  }

  rect {
    fill: var(--selected);
  }

  text {
    fill: var(--dim);
    font: 10px var(--mono);
  }

  .tick {
    stroke: var(--line);
  }

  .rule,
  .sign {
    color: var(--dim);
    fill: currentColor;
    stroke: currentColor;
  }

  .rule {
    opacity: 0.5;
    stroke-dasharray: 2 3;
  }

  .exit {
    fill: var(--bg);
  }

  .failure {
    color: var(--failing);
  }
</style>
