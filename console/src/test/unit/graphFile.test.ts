import { expect, test } from "vitest";
import { canConnect, connect, editNode } from "../../main/builder/draft";
import { readGraph, writeGraph } from "../../main/builder/graphFile";
import { PALETTE } from "../../main/pipeline/schema";

const written = (draft, positions = false) => JSON.parse(writeGraph(draft, { positions }).text);
const keyOf = (draft, name) => draft.nodes.find((node) => node.data.name === name).id;
const JOIN = [
  { id: "a", source: {} },
  { id: "b", source: {} },
  { id: "j", join: {} },
];

test("the palette has Millrace's kinds, and not TypeStream's", () => {
  expect(PALETTE.join(" ")).toBe(
    "source filter project window aggregate join match sql geoIp materializedView inspector sink",
  );
});

test("a file comes back whole, with its places and the settings that no form shows", () => {
  const file = {
    $schema: "millrace.schema.json",
    name: "big",
    version: 3,
    graph: {
      nodes: [
        { id: "in", source: { path: "a.csv", rate: 0.5, colour: "red" }, position: { x: -20, y: 7 } },
        { id: "q", sql: { query: ["SELECT a", "FROM t"] }, position: { x: 300, y: 0 } },
      ],
      edges: [{ from: "in", to: "q" }],
    },
  };
  expect(written(readGraph(file), true)).toEqual(file);
});

test("a TypeStream file opens, laid out from left to right", () => {
  const nodes = [
    { id: "out", kafkaSink: { topicName: "big" } },
    { id: "in", kafkaSource: { topicPath: "/dev/kafka/local/topics/fills" } },
  ];
  const draft = readGraph({ name: "t", graph: { nodes, edges: [{ fromId: "in", toId: "out" }] } });
  expect(written(draft).graph).toEqual({ nodes, edges: [{ from: "in", to: "out" }] });
  expect(draft.nodes.map((node) => node.position)).toEqual([
    { x: 250, y: 0 },
    { x: 0, y: 0 },
  ]);
});

test.each([
  [
    [undefined, undefined],
    ["left", "right"],
  ],
  [
    [undefined, "left"],
    ["right", "left"],
  ],
  [
    ["right", undefined],
    ["right", "left"],
  ],
])("a join's edges with the sides %j get %j", ([first, second], sides) => {
  const edges = [
    { from: "a", to: "j", side: first },
    { from: "b", to: "j", side: second },
  ];
  expect(written(readGraph({ graph: { nodes: JOIN, edges } })).graph.edges.map((edge) => edge.side)).toEqual(sides);
});

test.each([
  [{ nodes: [{ id: "g", tika: {} }] }, 'Node "g" has tika'],
  [{ nodes: [{ id: "g", source: {}, sink: {} }] }, 'Node "g" has source and sink'],
  [{ nodes: [...JOIN, JOIN[0]] }, 'Two nodes have the id "a"'],
  [{ nodes: JOIN, edges: [{ from: "a", to: "x" }] }, 'names "x", which is no node'],
  [{ nodes: JOIN, edges: [{ from: "j", to: "a" }] }, "enters a source"],
  [{ nodes: JOIN, edges: [{ from: "a", to: "j", side: "up" }] }, 'the side "up"'],
  [{ nodes: JOIN, links: [] }, 'unknown setting "links"'],
  [{ nodes: "a" }, '"nodes" must be a list'],
])("what the canvas can't show is refused by name: %j", (graph, message) => {
  expect(() => readGraph({ graph })).toThrow(message);
});

test("edges follow a renamed node, and a join's side takes one edge", () => {
  let draft = readGraph({
    graph: {
      nodes: JOIN,
      edges: [
        { from: "a", to: "j" },
        { from: "a", to: "j" },
      ],
    },
  });
  draft = connect(draft, keyOf(draft, "b"), keyOf(draft, "j"), "right");
  draft = { ...draft, ...editNode(draft, keyOf(draft, "a"), { name: "trades" }) };
  expect(written(draft).graph.edges).toEqual([
    { from: "trades", to: "j", side: "left" },
    { from: "b", to: "j", side: "right" },
  ]);
});

test("no edge may close a circle", () => {
  const nodes = ["a", "b", "c"].map((id) => ({ id, filter: {} }));
  const draft = readGraph({
    graph: {
      nodes,
      edges: [
        { from: "a", to: "b" },
        { from: "b", to: "c" },
      ],
    },
  });
  const allowed = ["ac", "ca", "bb"].map(([from, to]) => canConnect(draft, keyOf(draft, from), keyOf(draft, to)));
  expect(allowed).toEqual([true, false, false]);
});
