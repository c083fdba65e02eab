import type { Column, Row, Tapped } from "../api/types";

export const KEPT_ROWS = 100;

/** What a tap has seen. */
export interface Tail {
  columns: Column[];
  /** Newest first. */
  rows: Row[];
  cursor: string;
  skipped: bigint;
}

export const NO_TAIL: Tail = { columns: [], rows: [], cursor: "", skipped: 0n };

export function extend(tail: Tail, { columns, rows, cursor, skipped }: Tapped): Tail {
  // A job that is not running may not know its columns. One that was updated may have others, which old rows don't fit.
  const changed = columns.length > 0 && JSON.stringify(columns) !== JSON.stringify(tail.columns);
  return {
    columns: changed ? columns : tail.columns,
    rows: [...[...rows].reverse(), ...(changed ? [] : tail.rows)].slice(0, KEPT_ROWS),
    cursor,
    skipped: tail.skipped + BigInt(skipped),
  };
}
