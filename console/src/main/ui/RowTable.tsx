// biome-ignore-all lint/suspicious/noArrayIndexKey: rows and cells have no identity but their place.
import type { ReactNode } from "react";
import type { Column, Row } from "../api/types";

const isNumber = (column?: Column) => /^(BIGINT|DOUBLE|DECIMAL|NUMBER)/.test(column?.type ?? "");

interface Props {
  label: string;
  columns: Column[];
  rows: Row[];
  empty: string;
  /** A column of its own before the rows' values. */
  lead?: { heading: string; cell: (row: Row, index: number) => ReactNode };
}

/** Rows as the server wrote them, digit for digit. */
export function RowTable({ label, columns, rows, empty, lead }: Props) {
  return (
    <div className="rows">
      <table aria-label={label}>
        <thead>
          <tr>
            {lead && columns.length > 0 && <th scope="col">{lead.heading}</th>}
            {columns.map((column, at) => (
              <th key={at} scope="col" className={isNumber(column) ? "number" : undefined}>
                {column.name} <small>{column.type}</small>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {lead && <th scope="row">{lead.cell(row, index)}</th>}
              {row.cells.map((cell, at) => (
                <td key={at} className={isNumber(columns[at]) ? "number" : undefined}>
                  {cell.text ?? <i className="muted">NULL</i>}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length === 0 && <p className="placeholder">{empty}</p>}
    </div>
  );
}
