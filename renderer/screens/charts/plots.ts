import { formatBytes, formatCount, formatDuration } from '../../../shared/common/format';
import type { Load } from '../../../shared/charts/usage-history';
import type { Latency } from '../../../shared/traffic/api';

export interface Series {
  /** Said before its value, where a plot has several. */
  name?: string;
  /** By bucket. A gap is drawn as one. */
  values: (number | undefined)[];
  look: 'bars' | 'failing bars' | 'line' | 'dashed line';
}

export interface Plot {
  title: string;
  series: Series[];
  format: (value: number) => string;
  /** The scale reaches at least this, so that noise does not fill the plot. */
  least: number;
  /** What is shown while no bucket is chosen. */
  summary: string;
}

const formatPercent = (percent: number) => `${Number(percent.toFixed(1))}%`;

export function peakOf(series: Series[]): number | undefined {
  const values = series.flatMap(({ values }) => values.filter((value) => value !== undefined));
  return values.length > 0 ? Math.max(...values) : undefined;
}

function counted(title: string, look: Series['look'], values: number[]): Plot {
  const summary = `${formatCount(values.reduce((a, b) => a + b, 0))} in all`;
  return { title, series: [{ values, look }], format: formatCount, least: 1, summary };
}

function measured(title: string, format: Plot['format'], least: number, ...series: Series[]): Plot {
  const peak = peakOf(series);
  return { title, series, format, least, summary: peak === undefined ? 'no data' : `peak ${format(peak)}` };
}

export function callPlots(buckets: Latency[]): Plot[] {
  const column = <Key extends keyof Latency>(key: Key) => buckets.map((bucket) => bucket[key]);
  return [
    counted('Calls', 'bars', column('calls')),
    counted('Errors', 'failing bars', column('errors')),
    measured(
      'Latency',
      formatDuration,
      10,
      { name: 'p50', values: column('p50'), look: 'line' },
      { name: 'p95', values: column('p95'), look: 'dashed line' },
    ),
  ];
}

export function usagePlots(loads: (Load | undefined)[]): Plot[] {
  const line = (key: keyof Load): Series => ({ values: loads.map((load) => load?.[key]), look: 'line' });
  return [
    measured('CPU', formatPercent, 10, line('cpuPercent')),
    measured('Memory', formatBytes, 1e6, line('memoryBytes')),
  ];
}

/** An SVG path through the buckets' middles that breaks at gaps, and one of dots for values that stand alone. */
export function pathsOf(values: Series['values'], x: (at: number) => number, y: (value: number) => number) {
  const paths = { line: '', dots: '' };
  values.forEach((value, at) => {
    if (value === undefined) return;
    const point = `${x(at).toFixed(1)} ${y(value).toFixed(1)}`;
    if (values[at - 1] !== undefined) paths.line += `L${point}`;
    else if (values[at + 1] !== undefined) paths.line += `M${point}`;
    else paths.dots += `M${point}h0`;
  });
  return paths;
}
