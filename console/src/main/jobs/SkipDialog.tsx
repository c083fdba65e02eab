import { useState } from "react";
import { call } from "../api/client";
import type { Job } from "../api/types";
import { Dialog } from "../ui/Dialog";
import { Field } from "../ui/Field";
import { Notice } from "../ui/Notice";

/** The row that failed the job: its sequence, or SINK=ID for an output that a server refused. */
export const rowAtFault = (job: Job) => job.fixes.find((fix) => fix.setting === "skip" || fix.setting === "skipOutput");

interface Props {
  job: Job;
  rebuild: boolean;
  onStarted: () => unknown;
  onClose: () => void;
}

/** Starts a job past the row that failed it or, with `rebuild`, computes its state anew without some that it has had. */
export function SkipDialog({ job, rebuild, onStarted, onClose }: Props) {
  // The row that the user has read of, though the job may fail on another while the dialog is open.
  const [{ error, fault }] = useState({ error: job.error, fault: rowAtFault(job) });
  const [text, setText] = useState("");
  const sequences = text.split(/[\s,]+/).filter(Boolean);
  async function start() {
    const wrong = sequences.find((entry) => !/^\d+$/.test(entry));
    if (wrong) throw new Error(`${wrong} is no sequence, such as 42.`);
    const skips = rebuild || !fault ? { skip: sequences } : { [fault.setting]: [fault.value] };
    await call("StartJob", { name: job.name, rebuild, ...skips }).finally(onStarted);
  }
  return (
    <Dialog
      title={rebuild ? `Rebuild ${job.name}` : `Skip rows of ${job.name}`}
      confirm={{ label: rebuild ? "Rebuild and start" : "Skip and start", action: start }}
      onClose={onClose}
    >
      {rebuild ? (
        <>
          <p>The job's state is computed again from its journal. No output is repeated.</p>
          <Field
            label="Rows to leave out"
            hint="Their sequences in the journal, as a warning or 'millrace journal dump' gives them. A line's number in a file is another thing."
          >
            {(control) => (
              <textarea {...control} className="code" value={text} onChange={(event) => setText(event.target.value)} />
            )}
          </Field>
        </>
      ) : (
        <>
          <Notice tone="info">{error}</Notice>
          <p>
            {fault?.setting === "skipOutput"
              ? `The output ${fault.value} is left out for good.`
              : `The row at sequence ${fault?.value} is recorded as bad for good.`}
          </p>
        </>
      )}
    </Dialog>
  );
}
