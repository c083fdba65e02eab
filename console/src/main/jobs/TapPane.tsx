import { useEffect, useRef, useState } from "react";
import { call, messageOf } from "../api/client";
import type { JobNode, Question } from "../api/types";
import { rows } from "../ui/format";
import { Notice } from "../ui/Notice";
import { RowTable } from "../ui/RowTable";
import { describe, extend, KEPT_ROWS, NO_TAIL, questionOf } from "./tail";

const POLL_MS = 500;
const MOST_ROWS_IN_AN_ANSWER = 1000;

function useTail(name: string, node: string, paused: boolean) {
  const seen = useRef({ node, tail: NO_TAIL });
  const [shown, setShown] = useState<typeof seen.current & { error?: string }>(seen.current);
  useEffect(() => {
    if (paused) return;
    if (seen.current.node !== node) seen.current = { node, tail: NO_TAIL };
    const abort = new AbortController();
    let timer: number | undefined;
    async function poll() {
      const { tail } = seen.current;
      const request = { name, node, cursor: tail.cursor, limit: tail.cursor ? MOST_ROWS_IN_AN_ANSWER : KEPT_ROWS };
      const outcome = await call("Tap", request, { signal: abort.signal }).catch(messageOf);
      if (abort.signal.aborted) return;
      if (typeof outcome !== "string") seen.current = { node, tail: extend(tail, outcome) };
      setShown({ ...seen.current, error: typeof outcome === "string" ? outcome : undefined });
      timer = setTimeout(poll, POLL_MS);
    }
    poll();
    return () => {
      abort.abort();
      clearTimeout(timer);
    };
  }, [name, node, paused]);
  return shown.node === node ? shown : { tail: NO_TAIL, error: undefined };
}

interface Props {
  job: string;
  nodes: JobNode[];
  node: string;
  onPick: (node: string) => void;
  onAsk: (question: Question) => void;
}

/** The latest rows that one node gave. */
export function TapPane({ job, nodes, node, onPick, onAsk }: Props) {
  const [pausedAt, setPausedAt] = useState<string>();
  if (pausedAt !== undefined && pausedAt !== node) setPausedAt(undefined);
  const paused = pausedAt === node;
  const { tail, error } = useTail(job, node, paused);
  const { caption, empty } = describe(tail);
  return (
    <div className="pane">
      <div className="bar">
        <label>
          Rows of
          <select value={node} onChange={(event) => onPick(event.target.value)}>
            {nodes.map(({ id }) => (
              <option key={id} value={id}>
                {id}
              </option>
            ))}
          </select>
        </label>
        <button type="button" onClick={() => setPausedAt(paused ? undefined : node)}>
          {paused ? "Resume" : "Pause"}
        </button>
        <span className="muted">{paused ? "Paused. The job goes on." : caption}</span>
        {tail.skipped > 0n && (
          <span className="badge" title="The job never waits for a watcher. Its outputs have every row.">
            {rows(String(tail.skipped))} skipped by this tap
          </span>
        )}
      </div>
      <Notice>{error}</Notice>
      <RowTable
        label="Live rows"
        columns={tail.columns}
        rows={tail.rows}
        empty={empty}
        lead={{
          heading: "Explain",
          cell: (_row, index) => (
            <button type="button" className="link" onClick={() => onAsk(questionOf(node, tail, index))}>
              Why?
            </button>
          ),
        }}
      />
    </div>
  );
}
