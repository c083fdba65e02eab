import type { Connection } from "../api/types";
import { newKey } from "../pipeline/file";

export interface Entry {
  key: string;
  name: string;
  value: string;
  /** Whether the server has a secret of this name, which an empty value keeps. */
  stored: boolean;
}

export const entry = (name = "", value = "", stored = false): Entry => ({ key: newKey(), name, value, stored });

export const entriesOf = ({ settings, secrets }: Connection) => [
  ...Object.entries(settings).map(([name, value]) => entry(name, value)),
  ...secrets.map((name) => entry(name, "", true)),
];

/** The settings to send, and the secrets to keep. */
export function settingsOf(entries: Entry[]): Pick<Connection, "settings" | "secrets"> {
  const filled = entries
    .filter((each) => each.value !== "" || each.stored)
    .map((each) => ({ ...each, name: each.name.trim() }));
  const names = filled.map((each) => each.name);
  if (names.includes("")) throw new Error("A setting has a value and no name: name it, or remove it.");
  const twice = names.find((name, at) => names.indexOf(name) !== at);
  if (twice) throw new Error(`The setting ${twice} is there twice: remove one.`);
  return {
    settings: Object.fromEntries(filled.filter((each) => each.value !== "").map((each) => [each.name, each.value])),
    secrets: filled.filter((each) => each.value === "").map((each) => each.name),
  };
}
