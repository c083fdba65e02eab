import { useState } from "react";
import { call } from "../api/client";
import { useAction } from "../api/hooks";
import type { Job } from "../api/types";
import { Dialog } from "../ui/Dialog";
import { rows } from "../ui/format";
import { Notice } from "../ui/Notice";
import { rowAtFault, SkipDialog } from "./SkipDialog";

interface Props {
  job: Job;
  /** False while the server doesn't answer. */
  known: boolean;
  /** Whether to offer a rebuild without rows that the job has passed. */
  rebuilds?: boolean;
  onChanged: () => unknown;
  onDeleted: () => unknown;
}

/** The button keeps its meaning for this long after a click, so that a second click doesn't undo the first. */
const DOUBLE_CLICK_MS = 1000;

function StopOrStart({ job: { name, state }, known, onChanged }: Pick<Props, "job" | "known" | "onChanged">) {
  const { busy, error, run, dismiss } = useAction();
  const [pressed, setPressed] = useState<"Start" | "Stop">("Stop");
  const verb = busy || error ? pressed : state === "STOPPED" || state === "FAILED" ? "Start" : "Stop";
  function press() {
    setPressed(verb);
    const pause = new Promise((over) => setTimeout(over, DOUBLE_CLICK_MS));
    run(() => Promise.all([call(`${verb}Job`, { name }).finally(onChanged), pause]));
  }
  return (
    <>
      {state !== "FINISHED" && (
        <button
          type="button"
          aria-label={`${verb} ${name}`}
          disabled={!known || state === "STOPPING"}
          aria-busy={busy}
          onClick={() => busy || press()}
        >
          {verb}
        </button>
      )}
      {error && (
        <Dialog title={`Can't ${verb.toLowerCase()} ${name}`} onClose={dismiss}>
          <Notice>{error}</Notice>
        </Dialog>
      )}
    </>
  );
}

export function JobActions({ job, known, rebuilds = false, onChanged, onDeleted }: Props) {
  const { name, state, rowsWaiting } = job;
  const [dialog, setDialog] = useState<"skip" | "rebuild" | "anyway" | "delete">();
  const close = () => setDialog(undefined);
  async function remove() {
    const { leftBehind } = await call("DeleteJob", { name });
    // The job's row or page goes away, and any dialog of ours with it.
    if (leftBehind) window.alert(`${name} is deleted, but: ${leftBehind}`);
    return onDeleted();
  }
  const rests = state === "FAILED" || state === "STOPPED" || state === "FINISHED";
  const opener = (opens: typeof dialog, text: string, label: string) => (
    <button type="button" aria-label={label} disabled={!known} onClick={() => setDialog(opens)}>
      {text}…
    </button>
  );
  return (
    <>
      <StopOrStart job={job} known={known} onChanged={onChanged} />
      {rests && rowAtFault(job) && opener("skip", "Skip rows", `Skip rows of ${name}`)}
      {rests &&
        job.fixes.some((fix) => fix.setting === "allowLoss") &&
        opener("anyway", "Start anyway", `Start ${name} anyway`)}
      {rests && rebuilds && opener("rebuild", "Rebuild", `Rebuild ${name}`)}
      {opener("delete", "Delete", `Delete ${name}`)}
      {(dialog === "skip" || dialog === "rebuild") && (
        <SkipDialog job={job} rebuild={dialog === "rebuild"} onStarted={onChanged} onClose={close} />
      )}
      {dialog === "anyway" && (
        <Dialog
          title={`Start ${name} anyway?`}
          confirm={{
            label: "Accept the loss and start",
            danger: true,
            action: () => call("StartJob", { name, allowLoss: true }).finally(onChanged),
          }}
          onClose={close}
        >
          <Notice tone="warning">{job.error}</Notice>
        </Dialog>
      )}
      {dialog === "delete" && (
        <Dialog title={`Delete ${name}?`} confirm={{ label: "Delete", danger: true, action: remove }} onClose={close}>
          <p>
            The job stops, and its pipeline and state are removed. Its journal is moved aside, within the server's
            folder. What it has written stays.
          </p>
          {rowsWaiting !== "0" && (
            <Notice tone="warning">
              <b>Unwritten: {rows(rowsWaiting)}.</b>{" "}
              {state === "RUNNING"
                ? "The job gets up to 30 seconds to write what it can. The rest is never written."
                : "Only a start would write them."}
            </Notice>
          )}
        </Dialog>
      )}
    </>
  );
}
