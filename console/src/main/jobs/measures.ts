import type { Sample } from "../api/types";
import { count, micros, millis, rate } from "../ui/format";

export interface Measure {
  title: string;
  meaning: string;
  /** What to say when no sample has a value. */
  absent: string;
  format: (value: number) => string;
  series: { label: string; color: string; of: (sample: Sample) => number | undefined }[];
}

export const MEASURES: Measure[] = [
  {
    title: "Throughput",
    meaning: "Rows read and written in a second.",
    absent: "No samples",
    format: rate,
    series: [
      { label: "in", color: "#0d7490", of: (sample) => sample.rowsInPerSecond },
      { label: "out", color: "#d97706", of: (sample) => sample.rowsOutPerSecond },
    ],
  },
  {
    title: "Lag",
    meaning: "How far the slowest input's watermark is behind the clock.",
    absent: "No watermark",
    format: millis,
    series: [{ label: "behind", color: "#0d7490", of: (sample) => sample.lagMs }],
  },
  {
    title: "Latency",
    meaning: "From a row's entry until a sink has a result of it.",
    absent: "No row was timed",
    format: micros,
    series: [
      { label: "p50", color: "#0d7490", of: (sample) => sample.latencyP50Us },
      { label: "p99", color: "#d97706", of: (sample) => sample.latencyP99Us },
      { label: "p99.9", color: "#9333ea", of: (sample) => sample.latencyP999Us },
    ],
  },
];

const UNREAD: Measure = {
  title: "Unread",
  meaning: "The messages that wait in the job's topics.",
  absent: "No samples",
  format: (messages) => count(Math.round(messages)),
  series: [
    { label: "messages", color: "#0d7490", of: ({ unread }) => (unread === undefined ? undefined : Number(unread)) },
  ],
};

/** A job that reads a topic also shows what waits there, in place of its lag if it has no watermark. */
export function measuresOf(samples: Sample[]): Measure[] {
  if (samples.every((sample) => sample.unread === undefined)) {
    return MEASURES;
  }
  const lag = (measure: Measure) => (samples.some((sample) => sample.lagMs !== undefined) ? [measure] : []);
  return MEASURES.flatMap((measure) => (measure.title === "Lag" ? [...lag(measure), UNREAD] : [measure]));
}

/** Samples come each second, so a longer silence means that the job did not run. */
const GAP_MS = 3000;

/** A measure's times in milliseconds, then each series' values. A null breaks the line where nothing is known. */
export function plotOf(samples: Sample[], measure: Measure): [number[], ...(number | null)[][]] {
  const points = samples.flatMap((sample, at): { ms: number; sample?: Sample }[] => {
    const point = { ms: Number(sample.timeMs), sample };
    const before = Number(samples[at - 1]?.timeMs ?? point.ms);
    return point.ms - before > GAP_MS ? [{ ms: before + 1000 }, point] : [point];
  });
  const values = measure.series.map(({ of }) => points.map(({ sample }) => (sample && of(sample)) ?? null));
  return [points.map((point) => point.ms), ...values];
}
