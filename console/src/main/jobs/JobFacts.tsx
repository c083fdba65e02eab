import type { Job, JobState } from "../api/types";
import { bytes, count, words } from "../ui/format";
import { Notice } from "../ui/Notice";
import { Chart } from "./Chart";
import { measuresOf } from "./measures";

const TONES: Record<JobState, string> = {
  STARTING: "info",
  RUNNING: "good",
  STOPPING: "warning",
  STOPPED: "",
  FINISHED: "info",
  FAILED: "error",
};

export function StateBadge({ state }: { state: JobState }) {
  return (
    <output className={`badge dotted ${TONES[state]}`} aria-label="State">
      {words(state)}
    </output>
  );
}

export function JobTotals({ job }: { job: Job }) {
  const totals = [
    { label: "Rows in", text: count(job.rowsIn) },
    { label: "Rows out", text: count(job.rowsOut) },
    { label: "Late", text: count(job.late), tone: job.late === "0" ? undefined : "warning" },
    { label: "Bad", text: count(job.bad), tone: job.bad === "0" ? undefined : "error" },
    { label: "Early", text: count(job.early), tone: job.early === "0" ? undefined : "warning" },
    { label: "State size", text: bytes(job.stateBytes) },
  ];
  return (
    <dl className="totals">
      {totals.map(({ label, text, tone }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd className={tone}>{text}</dd>
        </div>
      ))}
    </dl>
  );
}

export function JobCharts({ job, small = false }: { job: Job; small?: boolean }) {
  return (
    <div className="charts">
      {measuresOf(job.samples).map((measure) => (
        <Chart
          key={measure.title}
          measure={measure}
          samples={job.samples}
          live={job.state === "RUNNING"}
          small={small}
        />
      ))}
    </div>
  );
}

export function LastError({ job }: { job: Job }) {
  const failed = job.state === "FAILED";
  if (job.waitingFor.length > 0) {
    return <Notice tone="warning">Waiting for the server of {job.waitingFor.join(", ")}, which is unavailable.</Notice>;
  }
  return (
    job.error && (
      <Notice tone={failed ? "error" : "warning"}>
        <b>
          {failed ? "Failed" : "Last error"} on{" "}
          {new Date(Number(job.errorTimeMs)).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "medium" })}
        </b>
        <p>{job.error}</p>
      </Notice>
    )
  );
}
