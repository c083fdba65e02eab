import type { Column } from "../api/types";

/** The fields of some rows, with their types. It shows nothing while they are unknown. */
export function ColumnList({ title, columns }: { title: string; columns?: Column[] }) {
  if (!columns?.length) return null;
  return (
    <div className="columns">
      <h3>{title}</h3>
      <ul aria-label={title}>
        {columns.map(({ name, type }) => (
          <li key={name}>
            <code>{name}</code> <small>{type}</small>
          </li>
        ))}
      </ul>
    </div>
  );
}
