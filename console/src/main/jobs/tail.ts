import type { Column, Question, Row, Tapped } from "../api/types";

export const KEPT_ROWS = 100;

/** What a tap has seen. */
export interface Tail {
  columns: Column[];
  /** Newest first. */
  rows: Row[];
  cursor: string;
  skipped: bigint;
  /** Absent for a node that always keeps its rows. */
  openedMs?: string;
  /** The job ended with the tap closed. */
  closed: boolean;
}

export const NO_TAIL: Tail = { columns: [], rows: [], cursor: "", skipped: 0n, closed: false };

export function extend(tail: Tail, { columns, rows, cursor, skipped, openedMs, gap, closed }: Tapped): Tail {
  // A job that is not running may not know its columns. One that was updated may have others, which old rows don't fit.
  const changed = columns.length > 0 && JSON.stringify(columns) !== JSON.stringify(tail.columns);
  // Rows from before the tap was closed would pass for those just before the new ones.
  const earlier = gap || closed ? NO_TAIL : tail;
  return {
    columns: changed ? columns : tail.columns,
    rows: [...[...rows].reverse(), ...(changed ? [] : earlier.rows)].slice(0, KEPT_ROWS),
    cursor,
    skipped: earlier.skipped + BigInt(skipped),
    openedMs,
    closed,
  };
}

/** Asks for what is behind one of the rows. Equal rows of one sequence are told apart by their order. */
export function questionOf(node: string, { rows }: Tail, index: number): Question {
  const { sequence = "0", json } = rows[index] ?? {};
  const repeat = rows.slice(index + 1).filter((row) => row.sequence === sequence && row.json === json).length;
  return { node, sequence, json, repeat };
}

/** Which rows these are, and why there may be none. */
export function describe({ openedMs, closed }: Tail): { caption: string; empty: string } {
  if (closed) {
    return { caption: "", empty: "This node keeps rows only while it is watched, and the job has ended." };
  }
  if (openedMs === undefined) return { caption: `The last ${KEPT_ROWS}, newest first.`, empty: "No rows yet." };
  const time = new Date(Number(openedMs)).toLocaleTimeString();
  return {
    caption: `The last ${KEPT_ROWS} since ${time}, newest first.`,
    empty: `No rows since ${time}. This node keeps rows only while it is watched.`,
  };
}
