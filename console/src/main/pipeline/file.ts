import JSON5 from "json5";
import type { PipelineText } from "../api/types";
import { FILE, resolve, type Schema } from "./schema";

export type Settings = Record<string, unknown>;

/** What a draft of either sort has. */
export interface Draft {
  name: string;
  /** The file's other top-level settings. */
  settings: Settings;
  /** By source, the pasted rows that a preview reads in its place. They are no part of the file. */
  samples: Record<string, string>;
}

export const isObject = (value: unknown): value is Settings =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const knownName = (name: string, known: string[]) =>
  known.find((each) => each.toLowerCase() === name.replaceAll("_", "").toLowerCase());

/**
 * A value as the server reads it: keys and choices in any letter case or with underscores, and null or "" for a setting
 * that is left out. Whatever else doesn't fit stays, for the server to name.
 */
function normalize(value: unknown, given: Schema): unknown {
  const schema = resolve(given.anyOf?.at(-1) ?? given);
  if (typeof value === "string") return knownName(value, schema.enum ?? []) ?? value;
  if (Array.isArray(value)) return value.map((item) => normalize(item, schema.items ?? {}));
  if (!isObject(value)) return value;
  const { properties = {}, additionalProperties: others } = schema;
  const entries = new Map<string, unknown>();
  for (const [written, member] of Object.entries(value)) {
    if (member === null || member === "") continue;
    const name = knownName(written, Object.keys(properties));
    if (entries.has(name ?? written)) throw new Error(`"${written}" is given twice: keep one.`);
    const own = name === undefined ? others : properties[name];
    entries.set(name ?? written, normalize(member, typeof own === "object" ? own : {}));
  }
  return Object.fromEntries(entries);
}

/** Reads a pipeline file, which may have comments and trailing commas. */
export function parseFile(text: string): Settings {
  const file = normalize(JSON5.parse(text), FILE);
  if (isObject(file) && "graph" in file !== "query" in file) return file;
  throw new Error('A pipeline file is a JSON object with either a "graph" or a "query".');
}

export const fileName = (name: string) => `${name || "pipeline"}.millrace.json`;

export const textOf = (file: Settings & { name: string }): PipelineText => ({
  path: fileName(file.name),
  text: `${JSON.stringify(file, null, 2)}\n`,
});

/** A stem, or the first of stem2, stem3 and so on that is not taken. */
export function freeName(stem: string, taken: string[]) {
  let name = stem;
  for (let number = 2; taken.includes(name); number++) name = stem + number;
  return name;
}

/** Tells apart the parts of a draft while their names change. */
export const newKey = () => Math.random().toString(36).slice(2);
