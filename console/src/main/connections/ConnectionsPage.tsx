import { useState } from "react";
import { call } from "../api/client";
import { usePolled } from "../api/hooks";
import type { Connection } from "../api/types";
import { Dialog } from "../ui/Dialog";
import { Outdated } from "../ui/Outdated";
import { ConnectionDialog } from "./ConnectionDialog";
import { ConnectionRow } from "./ConnectionRow";

export function ConnectionsPage() {
  const { data, answeredMs, error, refresh } = usePolled("ListConnections", {}, 5000);
  const [editing, setEditing] = useState<{ old?: Connection }>();
  const [deleting, setDeleting] = useState<string>();
  // A row's health is forgotten when its connection is saved, since it was that of the old settings.
  const [saves, setSaves] = useState<string[]>([]);
  const connections = data?.connections ?? [];
  function onSaved() {
    setSaves([...saves, editing?.old?.name ?? ""]);
    return refresh();
  }
  return (
    <div className="page">
      <div className="bar">
        <h1>Connections</h1>
        <span className="spacer" />
        <button type="button" className="primary" onClick={() => setEditing({})}>
          Add a connection…
        </button>
      </div>
      <Outdated error={error} answeredMs={answeredMs} />
      {data && connections.length === 0 && (
        <div className="card empty">
          <h2>No connections yet</h2>
          <p>
            A connection gives a name to a Kafka cluster, a database or a search server, so that pipelines hold no
            address or password. Files need none.
          </p>
        </div>
      )}
      {connections.length > 0 && (
        <div className="card connections">
          <table>
            <thead>
              <tr>
                <th scope="col">Name</th>
                <th scope="col">Address</th>
                <th scope="col">Health</th>
                <th scope="col">
                  <span className="unseen">Actions</span>
                </th>
              </tr>
            </thead>
            <tbody>
              {connections.map((each) => (
                <ConnectionRow
                  key={`${each.name} ${saves.lastIndexOf(each.name)}`}
                  connection={each}
                  onEdit={() => setEditing({ old: each })}
                  onDelete={() => setDeleting(each.name)}
                />
              ))}
            </tbody>
          </table>
        </div>
      )}
      {editing && (
        <ConnectionDialog
          old={editing.old}
          taken={connections.map((each) => each.name)}
          onSaved={onSaved}
          onClose={() => setEditing(undefined)}
        />
      )}
      {deleting !== undefined && (
        <Dialog
          title={`Delete ${deleting}?`}
          confirm={{
            label: "Delete",
            danger: true,
            action: () => call("DeleteConnection", { name: deleting }).then(refresh),
          }}
          onClose={() => setDeleting(undefined)}
        >
          <p>Its address and its secrets are removed from the server.</p>
        </Dialog>
      )}
    </div>
  );
}
