import type { Problem } from "../api/types";
import { isObject, newKey, type Settings, textOf } from "../pipeline/file";
import { toText } from "../pipeline/settingText";
import type { QueryDraft } from "./draft";

/** The file's line that holds the query's first. The name and `"query": [` come before it. */
const FIRST_LINE = 4;
/** The column of a query line's first character, after its indent and quote. */
const FIRST_COLUMN = 6;

/** A source or sink in its shortest form: nothing, a path, or its settings. */
function shorten(settings: Settings) {
  const names = Object.keys(settings);
  if (names.length === 0) return undefined;
  return names.length === 1 && names[0] === "path" ? settings.path : settings;
}

function lengthen(value: unknown, what: string): Settings {
  if (typeof value === "string") return { path: value };
  if (isObject(value)) return value;
  throw new Error(`${what} must be a path, or an object of settings.`);
}

/** The file, with each line of the query on a line of its own. An input with no settings and no pasted rows is left out. */
export function writeQuery({ name, query, inputs, output, settings, samples }: QueryDraft) {
  const used = inputs.filter(
    (input) =>
      shorten(input.settings) !== undefined || (Object.hasOwn(samples, input.name) && samples[input.name]?.trim()),
  );
  return textOf({
    name,
    query: query.split("\n"),
    inputs:
      used.length > 0
        ? Object.fromEntries(used.map((input) => [input.name, shorten(input.settings) ?? {}]))
        : undefined,
    output: shorten(output),
    ...settings,
  });
}

/** A graph of the inputs alone, by which their fields are known while the query is not yet whole. */
export function writeInputs({ inputs }: QueryDraft) {
  const nodes = inputs
    .filter((input) => shorten(input.settings) !== undefined)
    .map((input) => ({ id: input.name, source: input.settings }));
  return nodes.length > 0 ? textOf({ name: "inputs", graph: { nodes } }) : undefined;
}

export function readQuery({ name, query, inputs = {}, output = {}, ...settings }: Settings): QueryDraft {
  if (![query].flat().every((line) => typeof line === "string"))
    throw new Error('"query" must be text, or a list of lines.');
  if (!isObject(inputs)) throw new Error('"inputs" must be an object, from each name to its source.');
  return {
    key: newKey(),
    name: String(name ?? "untitled"),
    settings,
    samples: {},
    query: toText(query).replace(/\r\n?/g, "\n"),
    inputs: Object.entries(inputs).map(([input, source]) => ({
      key: newKey(),
      name: input,
      settings: lengthen(source, `The input "${input}"`),
    })),
    output: lengthen(output, '"output"'),
  };
}

/** Where in the query a problem of its file is: line and column from 1, and the offset. Undefined if it is elsewhere. */
export function placeInQuery(query: string, problem: Pick<Problem, "line" | "column">) {
  const lines = query.split("\n");
  const at = problem.line - FIRST_LINE;
  const line = lines[at];
  if (line === undefined) return undefined;
  let inFile = FIRST_COLUMN;
  let index = 0;
  for (const character of line) {
    // The server counts code points, and the editor UTF-16 units.
    inFile += [...JSON.stringify(character)].length - 2;
    if (inFile > problem.column) break;
    index += character.length;
  }
  return {
    line: at + 1,
    column: index + 1,
    offset: lines.slice(0, at).reduce((sum, each) => sum + each.length + 1, index),
  };
}
