import { isSink, isSource } from "../pipeline/schema";

const STEP = "M3 8h10M9 4l4 4-4 4";
const PATHS = new Map([
  ["source", "M6 3H3v10h3M6 8h8M11 5l3 3-3 3"],
  ["filter", "M2 3h12L9.5 8.5V13l-3-1.5v-3z"],
  ["project", "M2.5 3h11v10h-11zM6.2 3v10M9.8 3v10"],
  ["window", "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 5v3.3l2 1.2"],
  ["aggregate", "M12 5V3H4l4.5 5L4 13h8v-2"],
  ["join", "M2 4h3l4 4h5M2 12h3l4-4"],
  ["match", "M2 12h2.5v-2H7v2h2.5V3H12v9h2"],
  ["sql", "M5.5 4.5 2 8l3.5 3.5M10.5 4.5 14 8l-3.5 3.5"],
  ["geoIp", "M8 14s4.5-4.2 4.5-7.5a4.5 4.5 0 0 0-9 0C3.5 9.8 8 14 8 14zM8 5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3z"],
  ["materializedView", "M2.5 3h11v10h-11zM2.5 6.5h11M6.5 6.5V13"],
  ["inspector", "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.3 10.3 14 14"],
  ["sink", "M10 3h3v10h-3M2 8h8M7 5l3 3-3 3"],
]);

/** The steps of a query that do what a kind of node does. */
const LIKE = new Map([
  ["where", "filter"],
  ["having", "filter"],
  ["select", "project"],
]);

/** A kind's picture. Its colour tells sources, steps and sinks apart. */
export function KindIcon({ kind }: { kind: string }) {
  const role = isSource(kind) ? "source" : isSink(kind) ? "sink" : "step";
  return (
    <svg className="kind-icon" data-role={role} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS.get(LIKE.get(kind) ?? kind) ?? PATHS.get(role) ?? STEP} />
    </svg>
  );
}
