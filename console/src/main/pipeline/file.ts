import JSON5 from "json5";
import type { PipelineText } from "../api/types";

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

/** Reads a pipeline file, which may have comments and trailing commas. */
export function parseFile(text: string): Settings {
  const file: unknown = JSON5.parse(text);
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
