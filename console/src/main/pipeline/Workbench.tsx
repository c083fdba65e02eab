import { type ReactNode, useState } from "react";
import type { PipelineText, Problem } from "../api/types";
import { Tabs } from "../ui/Tabs";
import type { Draft } from "./file";
import { PreviewPane } from "./PreviewPane";
import { ProblemList } from "./ProblemList";
import { SamplesPane } from "./SamplesPane";
import { Toolbar } from "./Toolbar";
import type { Checked } from "./useValidation";

interface Props {
  title: string;
  draft: Draft;
  store: { update: (change: Partial<Draft>) => void; clear: () => void; whyUnsaved: () => string | undefined };
  file: PipelineText;
  /** The file without what can't change a result, so that moving a node starts no new preview. */
  essence?: PipelineText;
  checked: Checked;
  sources: string[];
  selected?: string;
  placeOf?: (problem: Problem) => string | undefined;
  onProblem: (problem: Problem) => void;
  panel: ReactNode;
  children: ReactNode;
}

/** What the builder and the editor share: the toolbar, the side panel, and the problems and preview below. */
export function Workbench({
  title,
  draft,
  store,
  file,
  essence = file,
  checked,
  sources,
  selected,
  placeOf,
  onProblem,
  panel,
  children,
}: Props) {
  const [tab, setTab] = useState("Problems");
  const samples = Object.fromEntries(
    Object.entries(draft.samples).filter(([source, text]) => sources.includes(source) && text.trim()),
  );
  const blank = checked.status === "empty" && <p className="placeholder">There is no pipeline yet.</p>;
  const problems =
    checked.problems.length > 0 ? (
      <ProblemList problems={checked.problems} placeOf={placeOf} onPick={onProblem} />
    ) : (
      <p className="placeholder">
        {checked.status === "valid" ? "No problems. Preview shows the rows that it would give." : "Checking…"}
      </p>
    );
  const tabs = [
    { name: "Problems", count: checked.problems.length, content: blank || problems },
    {
      name: "Preview",
      content: blank || <PreviewPane file={essence} samples={samples} listed={checked.problems} selected={selected} />,
    },
    {
      name: "Sample rows",
      count: Object.keys(samples).length,
      content: (
        <SamplesPane sources={sources} samples={draft.samples} onChange={(next) => store.update({ samples: next })} />
      ),
    },
    { name: "File", content: <pre className="file">{file.text}</pre> },
  ];
  return (
    <div className="workbench">
      <h1 className="unseen">{title}</h1>
      <Toolbar
        name={draft.name}
        file={file}
        checked={checked}
        unsaved={store.whyUnsaved()}
        onName={(name) => store.update({ name })}
        onClear={store.clear}
        onPreview={() => setTab("Preview")}
      />
      <div className="stage">{children}</div>
      <aside className="panel nokey" aria-label="Settings">
        {panel}
      </aside>
      <Tabs label="Results" tabs={tabs} active={tab} onPick={setTab} />
    </div>
  );
}
