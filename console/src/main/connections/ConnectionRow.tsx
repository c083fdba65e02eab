import { useState } from "react";
import { call } from "../api/client";
import { useAction } from "../api/hooks";
import type { Connection, Health } from "../api/types";
import { dateTime } from "../ui/format";
import { kindOf } from "./kinds";

interface Props {
  connection: Connection;
  onEdit: () => void;
  onDelete: () => void;
}

export function ConnectionRow({ connection, onEdit, onDelete }: Props) {
  const { name, address, settings, secrets, fixed } = connection;
  const [health, setHealth] = useState<Health>();
  const { busy, error, run } = useAction();
  const known = !busy && !error && health;
  return (
    <tr>
      <th scope="row">
        {name}
        <small>{kindOf(connection)?.title}</small>
      </th>
      <td>
        <code>{address}</code>
        <small>
          {[
            ...Object.entries(settings).map((pair) => pair.join(": ")),
            ...secrets.map((secret) => `${secret}: stored`),
          ].join(" · ")}
        </small>
      </td>
      <td aria-live="polite">
        {known ? (
          <>
            <span className={`badge dotted ${known.healthy ? "good" : "error"}`}>
              {known.healthy ? `Healthy, ${known.elapsedMs} ms` : "Unhealthy"}
            </span>
            <small>Checked on {dateTime(known.timeMs)}</small>
            <small>{known.message}</small>
          </>
        ) : (
          <span className={error ? "error" : "muted"}>{error ?? (busy ? "Checking…" : "Not checked")}</span>
        )}
      </td>
      <td>
        <div className="bar">
          <button
            type="button"
            aria-label={`Check ${name}`}
            aria-busy={busy}
            onClick={() => busy || run(() => call("CheckConnection", { name }).then(setHealth))}
          >
            Check
          </button>
          {fixed ? (
            <span className="muted">Set on the command line</span>
          ) : (
            <>
              <button type="button" aria-label={`Edit ${name}`} onClick={onEdit}>
                Edit…
              </button>
              <button type="button" aria-label={`Delete ${name}`} onClick={onDelete}>
                Delete…
              </button>
            </>
          )}
        </div>
      </td>
    </tr>
  );
}
