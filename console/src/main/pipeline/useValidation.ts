import { useSettled } from "../api/hooks";
import type { NodeRows, PipelineText, Problem } from "../api/types";

export interface Checked {
  problems: Problem[];
  nodes: NodeRows[];
  /** "checking" also says that the problems and nodes are those of an earlier text. */
  status: "empty" | "checking" | "valid" | "invalid";
}

const NONE: never[] = [];

/** The server's verdict on a file, as it is typed. A draft with nothing in it has no file. */
export function useValidation(file: PipelineText | undefined): Checked {
  const { answer, error, pending } = useSettled("Validate", file && { files: [file] }, 300);
  const result = answer?.files[0];
  const failure = error ? [{ node: "", setting: "", message: error, line: 0, column: 0, warning: false }] : NONE;
  return {
    problems: result?.problems ?? failure,
    nodes: result?.nodes ?? NONE,
    status: !file ? "empty" : pending ? "checking" : result?.valid ? "valid" : "invalid",
  };
}
