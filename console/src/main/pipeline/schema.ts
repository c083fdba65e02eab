import json from "../../../../pipelines/src/main/resources/io/millrace/pipelines/base.schema.json";
import { fetchStatic } from "../api/client";

/** The part of JSON Schema that the schema of pipeline files uses. */
export interface Schema {
  $ref?: string;
  title?: string;
  description?: string;
  type?: string | string[];
  enum?: string[];
  examples?: unknown[];
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  anyOf?: Schema[];
  additionalProperties?: boolean | Schema;
}

const definitions: Record<string, Schema> = { ...json.$defs };

/** Takes over the server's schema, whose source and sink also have the options of its connectors. */
export async function loadSchema() {
  const served = await fetchStatic<{ $defs: Record<string, Schema> }>("/millrace.schema.json");
  Object.assign(definitions, served.$defs);
}

/** Every kind of node that a file may have. */
export const KINDS = json.$defs.node.oneOf.flatMap((choice) => choice.required);

/** Those that the builder offers. TypeStream's come after the sink. */
export const PALETTE = KINDS.slice(0, KINDS.indexOf("sink") + 1);

export const schemaOf = (kind: string): Schema => (KINDS.includes(kind) && definitions[kind]) || {};

/** A whole file. */
export const FILE: Schema = json;

/** The definition that a schema refers to, or else that schema. */
export const resolve = (schema: Schema): Schema => definitions[schema.$ref?.split("/").at(-1) ?? ""] ?? schema;

const { description, onError, deadLetter, late, geoip } = json.properties;

/** The settings of a whole pipeline, but for its name. */
export const PIPELINE: Schema = { properties: { description, onError, deadLetter, late, geoip } };

export const isSource = (kind: string) => /source$/i.test(kind);

export const isSink = (kind: string) => /sink$/i.test(kind);
