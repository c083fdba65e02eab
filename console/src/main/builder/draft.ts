import type { Edge, Node, XYPosition } from "@xyflow/react";
import { draftStore } from "../pipeline/draftStore";
import { type Draft, freeName, newKey, type Settings } from "../pipeline/file";
import { isSink, isSource } from "../pipeline/schema";

/** A node on the canvas. Its `id` is a key that never changes; `data.name` is its id in the file. */
export type DraftNode = Node<{ name: string; kind: string; settings: Settings }, "step">;

export interface GraphDraft extends Draft {
  /** Changes when another pipeline takes the draft's place. */
  key: string;
  nodes: DraftNode[];
  /** An edge into a join has its side as its `targetHandle`. */
  edges: Edge[];
}

export const SIDES = ["left", "right"] as const;

export const builderStore = draftStore<GraphDraft>("millrace.builder.v1", () => ({
  key: newKey(),
  name: "untitled",
  settings: {},
  samples: {},
  nodes: [],
  edges: [],
}));

export const select = (draft: GraphDraft, key?: string) => ({
  nodes: draft.nodes.map((node) => ({ ...node, selected: node.id === key })),
  edges: draft.edges.map((edge) => ({ ...edge, selected: false })),
});

/** Adds a node, and selects it. */
export function addNode(draft: GraphDraft, kind: string, position: XYPosition): GraphDraft {
  const name = freeName(
    kind === "materializedView" ? "view" : kind,
    draft.nodes.map((node) => node.data.name),
  );
  const node: DraftNode = { id: newKey(), type: "step", position, data: { name, kind, settings: {} } };
  return { ...draft, ...select({ ...draft, nodes: [...draft.nodes, node] }, node.id) };
}

export const editNode = (draft: GraphDraft, key: string, change: Partial<DraftNode["data"]>) => ({
  nodes: draft.nodes.map((node) => (node.id === key ? { ...node, data: { ...node.data, ...change } } : node)),
});

export type Removed = Pick<GraphDraft, "nodes" | "edges">;

/** Puts back what was removed, with those of its edges that still fit. */
export function restore(draft: GraphDraft, removed: Removed): GraphDraft {
  let restored: GraphDraft = {
    ...draft,
    ...select({ ...draft, nodes: [...draft.nodes, ...removed.nodes] }, removed.nodes[0]?.id),
  };
  for (const { source, target, targetHandle } of removed.edges) {
    if (canConnect(restored, source, target)) restored = connect(restored, source, target, targetHandle);
  }
  return restored;
}

/** Whether an edge may lead from one node to another: never out of a sink, into a source, or round in a circle. */
export function canConnect({ nodes, edges }: GraphDraft, source: string, target: string) {
  const kindOf = (key: string) => nodes.find((node) => node.id === key)?.data.kind ?? "";
  const downstream = new Set([target]);
  for (const key of downstream) {
    for (const edge of edges) if (edge.source === key) downstream.add(edge.target);
  }
  return !downstream.has(source) && !isSink(kindOf(source)) && !isSource(kindOf(target));
}

/** Adds an edge. A side of a join takes one, so that the new edge replaces any that it has. */
export function connect(draft: GraphDraft, source: string, target: string, side?: string | null): GraphDraft {
  const gives = (edge: Edge) => edge.target === target && (side ? edge.targetHandle === side : edge.source === source);
  const edge = { id: newKey(), source, target, targetHandle: side };
  return { ...draft, edges: [...draft.edges.filter((each) => !gives(each)), edge] };
}
