import { Field } from "../ui/Field";
import { builderStore, canConnect, connect, type DraftNode, type GraphDraft, SIDES } from "./draft";

/** A node's entering edges as form controls, so that a keyboard can make them too. */
export function NodeInputs({ draft, node }: { draft: GraphDraft; node: DraftNode }) {
  const entering = draft.edges.filter((edge) => edge.target === node.id);
  const edgeFrom = (source: string) => entering.find((edge) => edge.source === source);
  const choices = draft.nodes.filter((each) => edgeFrom(each.id) || canConnect(draft, each.id, node.id));
  const remove = (key?: string) =>
    builderStore.update((old) => ({ edges: old.edges.filter((edge) => edge.id !== key) }));
  const add = (source: string, side?: string) => builderStore.update((old) => connect(old, source, node.id, side));

  if (node.data.kind === "join") {
    return SIDES.map((side) => {
      const edge = entering.find((each) => each.targetHandle === side);
      return (
        <Field key={side} label={`Reads on the ${side}`}>
          {(control) => (
            <select
              {...control}
              value={edge?.source ?? ""}
              onChange={({ target }) => (target.value ? add(target.value, side) : remove(edge?.id))}
            >
              <option value="">Nothing</option>
              {choices.map((each) => (
                <option key={each.id} value={each.id}>
                  {each.data.name}
                </option>
              ))}
            </select>
          )}
        </Field>
      );
    });
  }
  return (
    choices.length > 0 && (
      <fieldset className="choices">
        <legend>Reads from</legend>
        {choices.map(({ id, data }) => (
          <label key={id}>
            <input
              type="checkbox"
              checked={edgeFrom(id) !== undefined}
              onChange={({ target }) => (target.checked ? add(id) : remove(edgeFrom(id)?.id))}
            />
            {data.name}
          </label>
        ))}
      </fieldset>
    )
  );
}
