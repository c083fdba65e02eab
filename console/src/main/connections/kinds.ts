import { fetchStatic } from "../api/client";
import type { Connection } from "../api/types";

/** A kind of connection, as the server's connectors describe it. */
export interface Kind {
  kind: string;
  /** Whether the API names it in otherKind. */
  isOther: boolean;
  title: string;
  address: string;
  root: string;
  /** Empty for a kind that a source or a sink names in its connection. */
  folder: string;
  item: string;
  usualSettings: string[];
  otherSetting: string;
}

/** Filled before the first page is drawn. Those that sources and sinks pick from a list come first. */
export const KINDS: Kind[] = [];

export async function loadKinds() {
  const kinds = await fetchStatic<Kind[]>("/connection-kinds.json");
  KINDS.push(...kinds.filter((each) => !each.folder), ...kinds.filter((each) => each.folder));
}

export const kindNamed = (name: string) => KINDS.find((each) => each.kind === name);

/** Undefined if the server no longer has its connector. */
export const kindOf = ({ kind, otherKind }: Connection) => kindNamed(otherKind ?? kind?.toLowerCase() ?? "");

/** The fields that name a kind in a request. */
export const kindFields = ({ kind, isOther }: Kind) => (isOther ? { otherKind: kind } : { kind: kind.toUpperCase() });

/** How pipelines use a connection of this name. */
export const usageOf = ({ root, folder, item }: Kind, name: string) =>
  folder
    ? `Its ${folder} are ${root}/${name || "NAME"}/${folder}/${item.toUpperCase()}.`
    : "Pick it as a source's or a sink's connection.";
