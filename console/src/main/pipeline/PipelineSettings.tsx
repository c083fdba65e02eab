import type { Problem } from "../api/types";
import type { Settings } from "./file";
import { SettingsForm } from "./SettingsForm";
import { PIPELINE } from "./schema";

interface Props {
  settings: Settings;
  problems: Problem[];
  onChange: (change: { settings: Settings }) => void;
}

export function PipelineSettings({ settings, problems, onChange }: Props) {
  const own = problems.filter((problem) => !problem.node && problem.setting in (PIPELINE.properties ?? {}));
  return (
    <section className="stack" aria-label="Pipeline">
      <h2>Pipeline</h2>
      <SettingsForm
        schema={PIPELINE}
        settings={settings}
        problems={own}
        passed={["$schema", "version"]}
        onChange={(next) => onChange({ settings: next })}
      />
    </section>
  );
}
