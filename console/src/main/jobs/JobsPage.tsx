import { usePolled } from "../api/hooks";
import { jobLink } from "../app/route";
import { Outdated } from "../ui/Outdated";
import { JobActions } from "./JobActions";
import { JobCharts, JobTotals, JobTrouble, StateBadge } from "./JobFacts";

export function JobsPage() {
  const { data, answeredMs, error, refresh } = usePolled("ListJobs", {});
  return (
    <div className="page">
      <div className="bar">
        <h1>Jobs</h1>
        <span className="spacer" />
        {data?.jobs.length ? <span className="muted">The charts show each job's last minute of running.</span> : null}
      </div>
      <Outdated error={error} answeredMs={answeredMs} />
      {data?.jobs.length === 0 && (
        <div className="card empty">
          <h2>No jobs yet</h2>
          <p>A job is a pipeline that this server keeps running. Make one, try it on sample rows, and deploy it.</p>
          <div className="bar">
            <a className="button primary" href="#/builder">
              Build a pipeline
            </a>
            <a className="button" href="#/editor">
              Write SQL
            </a>
          </div>
          <p>
            Or deploy a file from a terminal: <code>millrace apply NAME.millrace.json</code>
          </p>
        </div>
      )}
      {data?.jobs.map((job) => (
        <article key={job.name} className={error ? "card job outdated" : "card job"} aria-label={job.name}>
          <div className="bar">
            <h2>
              <a href={jobLink(job.name)}>{job.name}</a>
            </h2>
            <StateBadge job={job} known={!error} />
            <span className="muted spacer clipped" title={job.description}>
              {job.description}
            </span>
            <JobActions job={job} known={!error} onChanged={refresh} onDeleted={refresh} />
          </div>
          <JobTrouble job={job} />
          <div className="job-figures">
            <JobTotals job={job} />
            <JobCharts job={job} known={!error} small />
          </div>
        </article>
      ))}
    </div>
  );
}
