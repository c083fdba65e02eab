import type { Edge } from "@xyflow/react";
import { isObject, newKey, type Settings, textOf } from "../pipeline/file";
import { isSink, isSource, KINDS } from "../pipeline/schema";
import { layout } from "../ui/layout";
import { type DraftNode, type GraphDraft, SIDES } from "./draft";

export const COLUMN_GAP = 60;

export function writeGraph(draft: GraphDraft, { positions }: { positions: boolean }) {
  const names = new Map(draft.nodes.map((node) => [node.id, node.data.name]));
  const nodes = draft.nodes.map(({ data, position }) => ({
    id: data.name,
    [data.kind]: data.settings,
    position: positions ? { x: Math.round(position.x), y: Math.round(position.y) } : undefined,
  }));
  const edges = draft.edges.map((edge) => ({
    from: names.get(edge.source),
    to: names.get(edge.target),
    side: edge.targetHandle ?? undefined,
  }));
  return textOf({ name: draft.name, ...draft.settings, graph: { nodes, edges } });
}

/** The draft for a file with a graph. What the canvas can't show is refused by name, never left out. */
export function readGraph({ name, graph, ...settings }: Settings): GraphDraft {
  const { nodes: nodeList, edges: edgeList = [], ...others } = isObject(graph) ? graph : ({} as Settings);
  refuseOthers("The graph", others);
  const nodes = objects(nodeList, "nodes").map(readNode);
  const names = nodes.map((node) => node.data.name);
  const twice = names.find((each, at) => names.indexOf(each) !== at);
  if (twice !== undefined) throw new Error(`Two nodes have the id "${twice}": rename one.`);

  const edges = objects(edgeList, "edges").map((edge) => readEdge(edge, nodes));
  for (const join of nodes.filter((node) => node.data.kind === "join")) giveSides(join, edges);
  const unplaced = nodes.some((node) => Number.isNaN(node.position.x));
  return {
    key: newKey(),
    name: String(name ?? "untitled"),
    settings,
    samples: {},
    nodes: unplaced ? arrange(nodes, edges) : nodes,
    edges,
  };
}

export function arrange(nodes: DraftNode[], edges: Edge[]): DraftNode[] {
  const place = layout(
    nodes.map((node) => node.id),
    edges.map((edge) => ({ from: edge.source, to: edge.target })),
    COLUMN_GAP,
  );
  return nodes.map((node) => ({ ...node, position: place(node.id) }));
}

function objects(value: unknown, name: string): Settings[] {
  if (Array.isArray(value) && value.every(isObject)) return value;
  throw new Error(`The graph's "${name}" must be a list of objects.`);
}

function refuseOthers(owner: string, others: Settings) {
  const [other] = Object.keys(others);
  if (other !== undefined) throw new Error(`${owner} has the unknown setting "${other}": remove it.`);
}

function readNode({ id, position, ...rest }: Settings, at: number): DraftNode {
  if (typeof id !== "string") throw new Error(`Node ${at + 1} needs an "id", in quotes.`);
  const [kind = "", ...more] = Object.keys(rest);
  const settings = rest[kind];
  if (more.length > 0 || !KINDS.includes(kind) || !isObject(settings)) {
    const found = Object.keys(rest).join(" and ") || "no kind";
    throw new Error(`Node "${id}" has ${found}. It needs an object of settings under one of: ${KINDS.join(", ")}.`);
  }
  const { x, y } = isObject(position) ? position : ({} as Settings);
  const place = typeof x === "number" && typeof y === "number" ? { x, y } : { x: Number.NaN, y: Number.NaN };
  return { id: newKey(), type: "step", position: place, data: { name: id, kind, settings } };
}

function readEdge({ fromId, toId, from = fromId, to = toId, side, ...others }: Settings, nodes: DraftNode[]): Edge {
  const edge = `The edge from "${from}" to "${to}"`;
  refuseOthers(edge, others);
  const [source, target] = [from, to].map((id) => nodes.find((node) => node.data.name === id));
  if (!source || !target) throw new Error(`${edge} names "${source ? to : from}", which is no node's id.`);
  if (isSink(source.data.kind) || isSource(target.data.kind))
    throw new Error(`${edge} leaves a sink or enters a source: remove it.`);
  const targetHandle = SIDES.find((each) => each === side);
  if (side !== undefined && (!targetHandle || target.data.kind !== "join")) {
    throw new Error(`${edge} has the side "${side}". Only an edge into a join has one, left or right.`);
  }
  return { id: newKey(), source: source.id, target: target.id, targetHandle };
}

/** An edge that names no side takes the first that is free. */
function giveSides(join: DraftNode, edges: Edge[]) {
  const entering = edges.filter((edge) => edge.target === join.id);
  for (const edge of entering) {
    edge.targetHandle ??= entering.some((other) => other.targetHandle === "left") ? "right" : "left";
  }
}
