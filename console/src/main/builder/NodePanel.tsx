import { useReactFlow } from "@xyflow/react";
import { ColumnList } from "../pipeline/ColumnList";
import { SettingsForm } from "../pipeline/SettingsForm";
import { isSink, schemaOf } from "../pipeline/schema";
import { Field } from "../ui/Field";
import { KindIcon } from "../ui/KindIcon";
import { builderStore, type DraftNode, editNode, type GraphDraft } from "./draft";
import { useFindings } from "./findings";
import { NodeInputs } from "./NodeInputs";

export function NodePanel({ draft, node }: { draft: GraphDraft; node: DraftNode }) {
  const { name, kind, settings } = node.data;
  const schema = schemaOf(kind);
  const flow = useReactFlow();
  const findingsOf = useFindings();
  const { problems, columns } = findingsOf(name);
  const inputs = draft.nodes.filter(({ id }) =>
    draft.edges.some((edge) => edge.source === id && edge.target === node.id),
  );
  const edit = (change: Partial<DraftNode["data"]>) => builderStore.update((old) => editNode(old, node.id, change));
  return (
    <section className="stack">
      <div className="bar">
        <KindIcon kind={kind} />
        <h2>{schema.title}</h2>
        <span className="spacer" />
        <button type="button" onClick={() => flow.deleteElements({ nodes: [node] })}>
          Remove
        </button>
      </div>
      <p className="muted">{schema.description}</p>
      <Field label="Node name" problems={problems.filter((problem) => problem.setting === "id")}>
        {(control) => (
          <input
            {...control}
            spellCheck={false}
            value={name}
            onChange={(event) => edit({ name: event.target.value })}
          />
        )}
      </Field>
      <NodeInputs draft={draft} node={node} />
      {inputs.map(({ id, data }) => (
        <ColumnList key={id} title={`Fields from ${data.name}`} columns={findingsOf(data.name).columns} />
      ))}
      <SettingsForm
        schema={schema}
        settings={settings}
        problems={problems.filter((problem) => problem.setting !== "id")}
        upFront={kind === "source" ? 6 : undefined}
        onChange={(next) => edit({ settings: next })}
      />
      {!isSink(kind) && columns && (
        <footer>
          <ColumnList title="Fields it gives" columns={columns} />
        </footer>
      )}
    </section>
  );
}
