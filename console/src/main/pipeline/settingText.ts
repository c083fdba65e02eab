import type { Schema } from "./schema";

/** Whether a setting is one text that a file may also give as its lines, such as a query. */
export const isProse = (schema: Schema) => schema.$ref === "#/$defs/text";

/** A setting's value, as its control shows it. */
export function toText(value: unknown, schema: Schema = {}): string {
  if (value === undefined) return "";
  if (Array.isArray(value)) return value.join(Array.isArray(schema.type) ? ", " : "\n");
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** The value that typed text stands for, or undefined for none. Text of a wrong type stays, for the server to name. */
export function fromText(text: string, schema: Schema): unknown {
  if (text === "") return undefined;
  if (isProse(schema)) return text.includes("\n") ? text.split("\n") : text;
  if (schema.type === "array") {
    const entries = text
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
    return entries.length > 0 ? entries : undefined;
  }
  const numeric = [schema.type].flat().some((type) => type === "number" || type === "integer");
  return numeric && text.trim() !== "" && Number.isFinite(Number(text)) ? Number(text) : text;
}
