import { useState } from "react";
import { usePolled } from "../api/hooks";
import type { Job } from "../api/types";
import { Notice } from "../ui/Notice";
import { RowTable } from "../ui/RowTable";

/** The server waits for a job's recovery, and loads a stopped job's view from its journal. */
const VIEW_PATIENCE_MS = 90_000;

/** A materialized view's rows, or one key's. */
export function ViewsPane({ job }: { job: Job }) {
  const [picked, setPicked] = useState<string>();
  const [typed, setTyped] = useState("");
  const [key, setKey] = useState("");
  const view = job.views.find((each) => each === picked) ?? job.views[0];
  const { data, error } = usePolled(
    "GetView",
    { view: `${job.name}/${view}`, key: key || undefined },
    1000,
    VIEW_PATIENCE_MS,
  );
  function onType(text: string) {
    setTyped(text);
    if (text === "") setKey("");
  }
  return (
    <div className="pane">
      <form
        className="bar"
        onSubmit={(event) => {
          event.preventDefault();
          setKey(typed);
        }}
      >
        <label>
          View
          <select value={view} onChange={(event) => setPicked(event.target.value)}>
            {job.views.map((each) => (
              <option key={each} value={each}>
                {each}
              </option>
            ))}
          </select>
        </label>
        <label>
          Key
          <input
            type="search"
            autoComplete="off"
            placeholder="All keys"
            value={typed}
            onChange={(event) => onType(event.target.value)}
          />
        </label>
        <button type="submit">Look up</button>
        {data?.more && <span className="muted">It has more keys than these {data.rows.length}.</span>}
      </form>
      <Notice>{error?.message}</Notice>
      {data && !error && (
        <RowTable
          label="View rows"
          columns={data.columns}
          rows={data.rows}
          empty={key ? "No row has that key." : "The view is empty."}
        />
      )}
    </div>
  );
}
