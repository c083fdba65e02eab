import dagre from "@dagrejs/dagre";

export const NODE_WIDTH = 190;
const NODE_HEIGHT = 84;

/** Places nodes from left to right, with `gap` between columns. It gives each one's top left corner. */
export function layout(ids: string[], edges: { from: string; to: string }[], gap: number) {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: "LR", ranksep: gap, nodesep: 44 });
  // By number, since the library keeps names as an object's keys.
  const key = (id: string) => `n${ids.indexOf(id)}`;
  for (const id of ids) graph.setNode(key(id), { width: NODE_WIDTH, height: NODE_HEIGHT });
  for (const { from, to } of edges) graph.setEdge(key(from), key(to), {});
  dagre.layout(graph);
  return (id: string) => {
    const { x, y } = graph.node(key(id));
    return { x: x - NODE_WIDTH / 2, y: y - NODE_HEIGHT / 2 };
  };
}
