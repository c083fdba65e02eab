import { expect, test } from "vitest";
import { placeInQuery, readQuery, writeQuery } from "../../main/editor/queryFile";
import { parseFile } from "../../main/pipeline/file";

test("a file comes back whole, with its query as lines", () => {
  const file = {
    name: "q",
    inputs: { a: "a.csv", b: { path: "b.csv", table: true } },
    output: "out.csv",
    onError: "drop",
  };
  const text = writeQuery(readQuery({ ...file, query: "SELECT *\r\nFROM a" })).text;
  expect(JSON.parse(text)).toEqual({ ...file, query: ["SELECT *", "FROM a"] });
});

test.each([
  ["HERE", 1, 1, 0],
  ["SELECT a,\n\n  HERE", 3, 3, 13],
  ['grep [.a == "x\\y" &&\tHERE]', 1, 22, 21],
  ["SELECT 'é😀', HERE", 1, 15, 14],
])("a place in the file maps back into the query %j", (query, line, column, offset) => {
  const lines = writeQuery(readQuery({ name: "q", description: "d", query })).text.split("\n");
  const at = lines.findIndex((each) => each.includes("HERE"));
  expect(placeInQuery(query, { line: at + 1, column: [...lines[at].split("HERE")[0]].length + 1 })).toEqual({
    line,
    column,
    offset,
  });
});

test("a file may have a byte order mark, comments and trailing commas", () => {
  expect(parseFile('\uFEFF// Mine\n{"query": "cat //a.csv", /* b */}')).toEqual({ query: "cat //a.csv" });
  expect(() => parseFile('{"name": "a"}')).toThrow('either a "graph" or a "query"');
});

test("keys and choices in any letter case, and settings left out as null or blank, are read as the server does", () => {
  const query = `{"Name": "a", "QUERY": "q", "graph": null, "on_error": "Drop", "late": "", "output": null,
    "inputs": {"My_Trades": {"Path": "A_b.csv", "timeunit": "MS", "time": null, "Colour": "Red"}, "other": "B.csv"}}`;
  expect(parseFile(query)).toEqual({
    name: "a",
    query: "q",
    onError: "drop",
    inputs: { My_Trades: { path: "A_b.csv", timeUnit: "ms", Colour: "Red" }, other: "B.csv" },
  });
  const graph = `{"Graph": {"Nodes": [{"ID": "J", "Join": {"Type": "as_of"}, "sink": null, "position": null}],
    "edges": [{"From": "A", "to_id": "J", "side": "LEFT"}]}, "query": null}`;
  expect(parseFile(graph)).toEqual({
    graph: { nodes: [{ id: "J", join: { type: "asOf" } }], edges: [{ from: "A", toId: "J", side: "left" }] },
  });
  expect(() => parseFile('{"query": "a", "Query": "b"}')).toThrow('"Query" is given twice');
});

test("a place before or after the query is not in it", () => {
  expect([0, 3, 4, 5].map((line) => placeInQuery("SELECT", { line, column: 99 })?.offset)).toEqual([
    undefined,
    undefined,
    6,
    undefined,
  ]);
});
