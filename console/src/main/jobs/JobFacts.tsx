import type { Job, JobState, Obstacle } from "../api/types";
import { bytes, count, dateTime, words } from "../ui/format";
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

/** `known` is false while the server doesn't answer. */
export function StateBadge({ job, known }: { job: Job; known: boolean }) {
  const waits = job.obstacles.length > 0 && job.state !== "FAILED" && job.state !== "STOPPING";
  const [text, tone] = !known ? ["Unknown", ""] : waits ? ["Waiting", "warning"] : [words(job.state), TONES[job.state]];
  return (
    <output className={`badge dotted ${tone}`} aria-label="State">
      {text}
    </output>
  );
}

export function JobTotals({ job }: { job: Job }) {
  const totals = [
    { label: "Rows in", text: count(job.rowsIn) },
    { label: "Rows out", text: count(job.rowsOut) },
    {
      label: job.state === "RUNNING" ? "Rows waiting" : "Unwritten",
      text: count(job.rowsWaiting),
      tone: job.rowsWaiting === "0" || (job.state === "RUNNING" && job.obstacles.length === 0) ? undefined : "warning",
    },
    { label: "Late", text: count(job.late), tone: job.late === "0" ? undefined : "warning" },
    { label: "Bad", text: count(job.bad), tone: job.bad === "0" ? undefined : "error" },
    { label: "Early", text: count(job.early), tone: job.early === "0" ? undefined : "warning" },
    {
      label: "State size",
      text: bytes(job.stateBytes),
      hint: job.statePromisedBytes === "0" ? undefined : `${bytes(job.statePromisedBytes)} is promised to this job.`,
    },
  ];
  return (
    <dl className="totals">
      {totals.map(({ label, text, tone, hint }) => (
        <div key={label} title={hint}>
          <dt>{label}</dt>
          <dd className={tone}>{text}</dd>
        </div>
      ))}
    </dl>
  );
}

export function JobCharts({ job, known, small = false }: { job: Job; known: boolean; small?: boolean }) {
  return (
    <div className="charts">
      {measuresOf(job.samples).map((measure) => (
        <Chart
          key={measure.title}
          measure={measure}
          samples={job.samples}
          live={known && job.state === "RUNNING"}
          small={small}
        />
      ))}
    </div>
  );
}

function headline({ reason, node, connection, sinceMs }: Obstacle) {
  const place = node && `“${node}”${connection && ` (connection ${connection})`}`;
  if (reason === "FAILED") return `Failed${place && ` at ${place}`} on ${dateTime(sinceMs)}`;
  return `Waiting${place && ` for ${place}`} since ${dateTime(sinceMs)}`;
}

/** What holds the job up now or, if nothing does, the error that it has not run since. */
export function JobTrouble({ job }: { job: Job }) {
  if (job.obstacles.length === 0) {
    return (
      job.error && (
        <Notice tone="warning">
          <b>Last error on {dateTime(job.errorTimeMs)}</b>
          <p>{job.error}</p>
        </Notice>
      )
    );
  }
  return job.obstacles.map((obstacle) => (
    <Notice key={obstacle.node} tone={obstacle.reason === "FAILED" ? "error" : "warning"}>
      <b>{headline(obstacle)}</b>
      <p>{obstacle.cause}</p>
    </Notice>
  ));
}
