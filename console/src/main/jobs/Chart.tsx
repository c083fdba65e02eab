import { useEffect, useMemo, useRef, useState } from "react";
import uPlot from "uplot";
import type { Sample } from "../api/types";
import { clock } from "../ui/format";
import { type Measure, plotOf } from "./measures";

const AXIS = {
  stroke: "#5b6b7b",
  font: "11px system-ui, sans-serif",
  ticks: { show: false },
  grid: { stroke: "#e9edf1", width: 1 },
};
const LEAST_SPAN_MS = 59_000;

function options(measure: Measure, small: boolean, onCursor: (at: number | undefined) => void): uPlot.Options {
  return {
    width: 0,
    height: 0,
    ms: 1,
    padding: small ? [4, 4, 2, 2] : [12, 24, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false } },
    scales: {
      x: { range: (plot) => span(plot.data[0]) },
      y: { range: (_plot, min, max) => [Math.min(0, min * 1.1), Math.max(max * 1.15, 1)] },
    },
    axes: [
      { ...AXIS, show: !small, size: 24, space: 60, grid: { show: false }, values: (_plot, ticks) => ticks.map(clock) },
      { ...AXIS, show: !small, size: 58, space: 28, values: (_plot, ticks) => distinct(ticks.map(measure.format)) },
    ],
    series: [
      {},
      ...measure.series.map(
        ({ color }, at): uPlot.Series => ({
          stroke: color,
          width: 1.5,
          fill: at === 0 ? `${color}14` : undefined,
          // A value between two gaps has no line, and needs a dot.
          points: { show: false, size: 4, fill: color, filter: (plot, index) => lone(plot.data[index] ?? []) },
        }),
      ),
    ],
    hooks: { setCursor: [(plot) => onCursor(plot.cursor.idx ?? undefined)] },
  };
}

function span(times: ArrayLike<number>): [number, number] {
  const last = times[times.length - 1] ?? 0;
  return [Math.min(times[0] ?? 0, last - LEAST_SPAN_MS), last];
}

/** A tick between two whole numbers would get the label of the next. */
const distinct = (labels: string[]) => labels.map((label, at) => (label === labels[at + 1] ? "" : label));

const lone = (values: ArrayLike<number | null | undefined>) =>
  Array.from(values).flatMap((value, at) =>
    value != null && values[at - 1] == null && values[at + 1] == null ? [at] : [],
  );

interface Props {
  measure: Measure;
  samples: Sample[];
  /** Whether the last sample is of now. */
  live: boolean;
  small: boolean;
}

/** One measure over time. Its legend has the values of now, or those under the pointer. */
export function Chart({ measure, samples, live, small }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const [plot, setPlot] = useState<uPlot>();
  const [hovered, setHovered] = useState<number>();
  const data = useMemo(() => plotOf(samples, measure), [samples, measure]);

  useEffect(() => {
    const element = host.current;
    if (!element) return;
    const created = new uPlot(options(measure, small, setHovered), [[]], element);
    const observer = new ResizeObserver(() =>
      created.setSize({ width: element.clientWidth, height: element.clientHeight }),
    );
    observer.observe(element);
    setPlot(created);
    return () => {
      observer.disconnect();
      created.destroy();
    };
  }, [measure, small]);
  useEffect(() => plot?.setData(data), [plot, data]);

  const [times, ...values] = data;
  const at = hovered ?? (live ? times.length - 1 : -1);
  const blank = values.flat().every((value) => value === null);
  const hoveredMs = hovered === undefined ? undefined : times[hovered];
  return (
    <figure className={small ? "chart small" : "chart card"} aria-label={measure.title}>
      <figcaption>
        <h3 title={measure.meaning}>
          {measure.title} {hoveredMs !== undefined && <small>at {clock(hoveredMs)}</small>}
        </h3>
        <div className="legend">
          {measure.series.map(({ label, color }, index) => {
            const value = values[index]?.[at];
            return (
              <span key={label}>
                <i style={{ background: color }} />
                {label} <b>{value == null ? "–" : measure.format(value)}</b>
              </span>
            );
          })}
        </div>
      </figcaption>
      <div className="plot">
        <div ref={host} style={{ visibility: blank ? "hidden" : undefined }} />
        {blank && <p>{samples.length > 0 ? measure.absent : "No samples"}</p>}
      </div>
    </figure>
  );
}
