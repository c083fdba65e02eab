import { useMemo, useRef, useState } from "react";
import { usePolled } from "../api/hooks";
import type { Question } from "../api/types";
import { go } from "../app/route";
import { fileName, parseFile } from "../pipeline/file";
import { useOpener } from "../pipeline/useOpener";
import { download } from "../ui/download";
import { dateTime } from "../ui/format";
import { Notice } from "../ui/Notice";
import { Outdated } from "../ui/Outdated";
import { Tabs } from "../ui/Tabs";
import { JobActions } from "./JobActions";
import { JobCharts, JobTotals, JobTrouble, StateBadge } from "./JobFacts";
import { JobGraph } from "./JobGraph";
import { RulesPane } from "./RulesPane";
import { TapPane } from "./TapPane";
import { ViewsPane } from "./ViewsPane";
import { WhyPane } from "./WhyPane";

export function JobPage({ name }: { name: string }) {
  const { data, answeredMs, error, refresh } = usePolled("GetJob", { name });
  const [tab, setTab] = useState("Live rows");
  const [picked, setPicked] = useState<string>();
  const [question, setQuestion] = useState<Question>();
  const details = useRef<HTMLDivElement>(null);
  const opener = useOpener();
  const hasGraph = useMemo(() => data?.text && "graph" in parseFile(data.text), [data?.text]);
  if (!data || error?.status === 404) {
    return (
      <div className="page">
        <Notice>{error?.message}</Notice>
        {error && <a href="#/jobs">All jobs</a>}
      </div>
    );
  }

  const { job, nodes, rules, warnings, warningTimesMs, text } = data;
  const tapped = (nodes.find((node) => node.id === picked) ?? nodes.at(-1))?.id;
  function tap(node: string) {
    setPicked(node);
    setTab("Live rows");
    details.current?.scrollIntoView({ block: "nearest" });
  }
  function ask(next: Question) {
    setQuestion(next);
    setTab("Why");
    // Once the tab has its height.
    requestAnimationFrame(() => details.current?.scrollIntoView({ block: "nearest" }));
  }
  const tabs = [
    {
      name: "Live rows",
      content:
        tapped === undefined ? (
          <p className="placeholder">The job has not started yet.</p>
        ) : (
          <TapPane job={name} nodes={nodes} node={tapped} onPick={tap} onAsk={ask} />
        ),
    },
    ...(rules.length > 0 ? [{ name: "Rules", count: rules.length, content: <RulesPane rules={rules} /> }] : []),
    { name: "Why", content: <WhyPane job={name} question={question} onAsk={ask} /> },
    ...(job.views.length > 0 ? [{ name: "Views", count: job.views.length, content: <ViewsPane job={job} /> }] : []),
    {
      name: "Warnings",
      count: warnings.length,
      content:
        warnings.length > 0 ? (
          <pre className="file">
            {warnings
              .map((warning, at) => `${dateTime(warningTimesMs[at] ?? 0)}  ${warning}`)
              .reverse()
              .join("\n")}
          </pre>
        ) : (
          <p className="placeholder">No warnings.</p>
        ),
    },
    {
      name: "File",
      content: (
        <div className="pane">
          <div className="bar">
            <code>{fileName(name)}</code>
            <button type="button" onClick={() => download(fileName(name), text)}>
              Export
            </button>
          </div>
          <pre className="file">{text}</pre>
        </div>
      ),
    },
  ];
  return (
    <div className="page">
      <div className="bar">
        <h1>{job.name}</h1>
        <StateBadge job={job} known={!error} />
        <span className="muted spacer clipped" title={job.description}>
          {job.description}
        </span>
        <JobTotals job={job} />
        <button type="button" disabled={!text} onClick={() => opener.open(fileName(name), text)}>
          Open in the {hasGraph ? "builder" : "editor"}
        </button>
        <JobActions job={job} known={!error} rebuilds onChanged={refresh} onDeleted={() => go("#/jobs")} />
      </div>
      <Outdated error={error} answeredMs={answeredMs} />
      <JobTrouble job={job} />
      <div className={error ? "stack outdated" : "stack"}>
        <JobCharts job={job} known={!error} />
        {nodes.length > 0 && <JobGraph detail={data} tapped={tapped} onTap={tap} />}
        <div ref={details} className={tab === "Why" && question ? "card job-tabs tall" : "card job-tabs"}>
          <Tabs label="Details" tabs={tabs} active={tab} onPick={setTab} />
        </div>
      </div>
      {opener.dialog}
    </div>
  );
}
