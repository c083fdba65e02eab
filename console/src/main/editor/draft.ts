import { draftStore } from "../pipeline/draftStore";
import { type Draft, newKey, type Settings } from "../pipeline/file";

export interface Input {
  key: string;
  name: string;
  settings: Settings;
}

export interface QueryDraft extends Draft {
  /** Changes when another pipeline takes the draft's place. */
  key: string;
  query: string;
  inputs: Input[];
  output: Settings;
}

export const editorStore = draftStore<QueryDraft>("millrace.editor.v1", () => ({
  key: newKey(),
  name: "untitled",
  settings: {},
  samples: {},
  query: "",
  inputs: [{ key: newKey(), name: "trades", settings: {} }],
  output: {},
}));
