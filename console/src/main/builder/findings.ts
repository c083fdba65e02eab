import { createContext, useContext } from "react";
import type { Checked } from "../pipeline/useValidation";

/** Reaches the nodes apart from their data, so that a verdict never changes the draft. */
export const CheckedContext = createContext<Checked>({ problems: [], nodes: [], status: "empty" });

/** What validation found of each node, by its name. */
export function useFindings() {
  const { problems, nodes } = useContext(CheckedContext);
  return (name: string) => ({
    problems: problems.filter((problem) => problem.node === name),
    columns: nodes.find((node) => node.id === name)?.columns,
  });
}
