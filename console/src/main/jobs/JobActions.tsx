import { useState } from "react";
import { call } from "../api/client";
import { useAction } from "../api/hooks";
import type { Job } from "../api/types";
import { Dialog } from "../ui/Dialog";
import { Notice } from "../ui/Notice";
import { SkipDialog } from "./SkipDialog";

interface Props {
  job: Job;
  onChanged: () => unknown;
  onDeleted: () => unknown;
}

export function JobActions({ job, onChanged, onDeleted }: Props) {
  const { name, state } = job;
  const [dialog, setDialog] = useState<"skip" | "delete">();
  const { busy, error, run, dismiss } = useAction();
  const verb = state === "STOPPED" || state === "FAILED" ? "Start" : "Stop";
  return (
    <>
      {state !== "FINISHED" && (
        <button
          type="button"
          aria-label={`${verb} ${name}`}
          disabled={state === "STOPPING"}
          aria-busy={busy}
          onClick={() => busy || run(() => call(`${verb}Job`, { name }).finally(onChanged))}
        >
          {verb}
        </button>
      )}
      {(state === "FAILED" || state === "STOPPED" || state === "FINISHED") && (
        <button type="button" aria-label={`Skip rows of ${name}`} onClick={() => setDialog("skip")}>
          Skip rows…
        </button>
      )}
      <button type="button" aria-label={`Delete ${name}`} onClick={() => setDialog("delete")}>
        Delete…
      </button>
      {error && (
        <Dialog title={`Can't ${verb.toLowerCase()} ${name}`} onClose={dismiss}>
          <Notice>{error}</Notice>
        </Dialog>
      )}
      {dialog === "skip" && <SkipDialog job={job} onStarted={onChanged} onClose={() => setDialog(undefined)} />}
      {dialog === "delete" && (
        <Dialog
          title={`Delete ${name}?`}
          confirm={{ label: "Delete", danger: true, action: () => call("DeleteJob", { name }).then(onDeleted) }}
          onClose={() => setDialog(undefined)}
        >
          <p>The job stops, and its pipeline, state and journal are removed for good. What it has written stays.</p>
        </Dialog>
      )}
    </>
  );
}
