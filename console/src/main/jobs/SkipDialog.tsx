import { useState } from "react";
import { call } from "../api/client";
import type { Job } from "../api/types";
import { Dialog } from "../ui/Dialog";
import { Field } from "../ui/Field";
import { Notice } from "../ui/Notice";

/** Starts a job past the rows that would fail it again, or computes its state anew without some that it has had. */
export function SkipDialog({ job, onStarted, onClose }: { job: Job; onStarted: () => unknown; onClose: () => void }) {
  // An error outlasts the failure that it tells of.
  const error = job.state === "FAILED" ? job.error : "";
  const skipped = job.fixes.find((fix) => fix.setting === "skip" || fix.setting === "skipOutput");
  const [text, setText] = useState(error && skipped ? skipped.value : "");
  const [rebuild, setRebuild] = useState(job.state !== "FAILED");
  const entries = text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  async function start() {
    const skipOutput = entries.filter((entry) => entry.includes("="));
    const skip = entries.filter((entry) => !entry.includes("="));
    const wrong = skip.find((entry) => !/^\d+$/.test(entry));
    if (wrong) throw new Error(`${wrong} is neither a sequence, such as 42, nor SINK=ID.`);
    await call("StartJob", { name: job.name, skip, skipOutput, rebuild }).finally(onStarted);
  }
  return (
    <Dialog
      title={`Skip rows of ${job.name}`}
      confirm={{ label: "Skip and start", disabled: entries.length === 0, action: start }}
      onClose={onClose}
    >
      <Notice tone="info">{error}</Notice>
      <Field
        label="Rows to skip"
        hint="One to a line, as an error or a warning names it: the sequence of a row, or SINK=ID for an output that a topic or a table refused."
      >
        {(control) => (
          <textarea {...control} className="code" value={text} onChange={(event) => setText(event.target.value)} />
        )}
      </Field>
      <label>
        <input type="checkbox" checked={rebuild} onChange={(event) => setRebuild(event.target.checked)} /> Rebuild the
        state from the journal, as a row that the job has passed needs
      </label>
    </Dialog>
  );
}
