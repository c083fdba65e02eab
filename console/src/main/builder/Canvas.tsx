import {
  applyEdgeChanges,
  applyNodeChanges,
  Background,
  Controls,
  MarkerType,
  Panel,
  ReactFlow,
  useReactFlow,
} from "@xyflow/react";
import { type DragEvent, useMemo, useState } from "react";
import { PALETTE } from "../pipeline/schema";
import { NODE_WIDTH } from "../ui/layout";
import { addNode, builderStore, canConnect, connect, type GraphDraft, type Removed, restore } from "./draft";
import { arrange, COLUMN_GAP } from "./graphFile";
import { KIND_TYPE, Palette } from "./Palette";
import { StepNode } from "./StepNode";

const NODE_TYPES = { step: StepNode };
const EDGES = { markerEnd: { type: MarkerType.ArrowClosed, color: "#7b8a9a" } };
const FIT = { maxZoom: 1, padding: 0.1 };
const DELETE_KEYS = ["Delete", "Backspace"];
const { update } = builderStore;

/** Adds a node in a free place after the selected one, and reads from that one where it can. */
function append(draft: GraphDraft, kind: string) {
  const selected = draft.nodes.find((node) => node.selected);
  const before = kind === "source" ? undefined : (selected ?? draft.nodes.at(-1));
  const place = before
    ? { x: before.position.x + NODE_WIDTH + COLUMN_GAP, y: before.position.y }
    : { ...(draft.nodes[0]?.position ?? { x: 0, y: 0 }) };
  while (
    draft.nodes.some(
      ({ position }) => Math.abs(position.x - place.x) < NODE_WIDTH && Math.abs(position.y - place.y) < 100,
    )
  )
    place.y += 120;
  const added = addNode(draft, kind, place);
  const key = added.nodes.at(-1)?.id ?? "";
  return selected && canConnect(added, selected.id, key)
    ? connect(added, selected.id, key, kind === "join" ? "left" : null)
    : added;
}

export function Canvas({ draft }: { draft: GraphDraft }) {
  const flow = useReactFlow();
  // An empty canvas would fit its view to the first node dropped, and move it from under the pointer.
  const [fitAtFirst] = useState(draft.nodes.length > 0);
  const [removed, setRemoved] = useState<Removed>();
  const nodes = useMemo(
    () => draft.nodes.map((node) => ({ ...node, ariaLabel: `Node ${node.data.name}` })),
    [draft.nodes],
  );
  const nameOf = (key: string) => draft.nodes.find((node) => node.id === key)?.data.name;
  const edges = draft.edges.map((edge) => ({
    ...edge,
    ariaLabel: `Edge from ${nameOf(edge.source)} to ${nameOf(edge.target)}`,
  }));

  function onDrop(event: DragEvent) {
    event.preventDefault();
    const kind = event.dataTransfer.getData(KIND_TYPE);
    const { x, y } = flow.screenToFlowPosition({ x: event.clientX, y: event.clientY });
    if (PALETTE.includes(kind)) update((old) => addNode(old, kind, { x: x - NODE_WIDTH / 2, y: y - 40 }));
  }
  function updateAndFit(change: (old: GraphDraft) => Partial<GraphDraft>) {
    update(change);
    flow.fitView(FIT);
  }

  return (
    <>
      <Palette onAdd={(kind) => updateAndFit((old) => append(old, kind))} />
      <div className="canvas">
        <ReactFlow
          aria-label="Canvas"
          nodes={nodes}
          edges={edges}
          nodeTypes={NODE_TYPES}
          defaultEdgeOptions={EDGES}
          deleteKeyCode={DELETE_KEYS}
          fitView={fitAtFirst}
          fitViewOptions={FIT}
          minZoom={0.2}
          connectionRadius={36}
          onNodesChange={(changes) => update((old) => ({ nodes: applyNodeChanges(changes, old.nodes) }))}
          onEdgesChange={(changes) => update((old) => ({ edges: applyEdgeChanges(changes, old.edges) }))}
          onConnect={({ source, target, targetHandle }) => update((old) => connect(old, source, target, targetHandle))}
          isValidConnection={({ source, target }) => canConnect(builderStore.get(), source, target)}
          onDragOver={(event) => event.preventDefault()}
          onDrop={onDrop}
          onDelete={setRemoved}
        >
          <Background gap={20} />
          <Controls showInteractive={false} fitViewOptions={FIT} />
          {removed && (
            <Panel position="top-left">
              <button
                type="button"
                onClick={() => {
                  update((old) => restore(old, removed));
                  setRemoved(undefined);
                }}
              >
                Undo removal
              </button>
            </Panel>
          )}
          {nodes.length > 1 && (
            <Panel position="top-right">
              <button type="button" onClick={() => updateAndFit((old) => ({ nodes: arrange(old.nodes, old.edges) }))}>
                Arrange
              </button>
            </Panel>
          )}
        </ReactFlow>
        {nodes.length === 0 && (
          <div className="empty over">
            <h2>Start with a source</h2>
            <p>
              Drag one here from the list, or click it. Then add steps, and connect them by dragging from dot to dot.
            </p>
          </div>
        )}
      </div>
    </>
  );
}
