import { useState } from "react";
import { useSettled } from "../api/hooks";
import type { PipelineText, Problem } from "../api/types";
import { rows } from "../ui/format";
import { Notice } from "../ui/Notice";
import { RowTable } from "../ui/RowTable";
import { ProblemList } from "./ProblemList";

interface Props {
  file: PipelineText;
  samples: Record<string, string>;
  /** The problems that are listed elsewhere. Their warnings are not repeated here. */
  listed: Problem[];
  /** The node to show until another is picked here. Default: the last. */
  selected?: string;
}

/** The rows that each node gives on the sources' first rows. It runs again after each edit. */
export function PreviewPane({ file, samples, listed, selected }: Props) {
  const { answer, error, pending } = useSettled("Preview", { file, samples }, 400);
  const [picked, setPicked] = useState<{ id: string; during?: string }>();
  if (!answer) return error ? <Notice>{error}</Notice> : <p className="placeholder">Running the preview…</p>;

  const { nodes, problems } = answer.result;
  const shown = problems.filter(
    (problem) => !problem.warning || !listed.some(({ message }) => message === problem.message),
  );
  const wanted = picked && picked.during === selected ? picked.id : selected;
  const node = nodes.find((each) => each.id === wanted) ?? nodes.at(-1);
  const pasted = Object.keys(samples);
  return (
    <div className="pane" aria-busy={pending}>
      {shown.length > 0 && <ProblemList problems={shown} />}
      {node && (
        <>
          <div className="bar">
            <label>
              Rows of
              <select value={node.id} onChange={(event) => setPicked({ id: event.target.value, during: selected })}>
                {nodes.map(({ id, rowCount }) => (
                  <option key={id} value={id}>
                    {id} ({rows(rowCount)})
                  </option>
                ))}
              </select>
            </label>
            <span className="muted">
              {node.rows.length < Number(node.rowCount) && `The first ${node.rows.length} are shown. `}
              {pasted.length > 0 && `It reads the pasted rows for ${pasted.join(", ")}. `}A preview reads up to{" "}
              {rows(answer.sourceRows)} of each source, shows only final results, and writes nowhere.
            </span>
          </div>
          <RowTable label="Preview rows" columns={node.columns} rows={node.rows} empty="No row comes out here." />
        </>
      )}
    </div>
  );
}
