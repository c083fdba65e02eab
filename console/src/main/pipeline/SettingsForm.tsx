import { useState } from "react";
import type { Problem } from "../api/types";
import { Notice } from "../ui/Notice";
import type { Settings } from "./file";
import { SettingField } from "./SettingField";
import type { Schema } from "./schema";

interface Props {
  schema: Schema;
  settings: Settings;
  problems: Problem[];
  /** How many settings come before "More settings". */
  upFront?: number;
  /** Settings that the file may have, and that this form leaves alone. */
  passed?: string[];
  onChange: (settings: Settings) => void;
}

/** A form for a schema's settings, with each problem under the setting that it names. */
export function SettingsForm({ schema, settings, problems, upFront = 7, passed = [], onChange }: Props) {
  const entries = Object.entries(schema.properties ?? {});
  const names = entries.map(([name]) => name);
  const [more, setMore] = useState(() => names.slice(upFront).some((name) => settings[name] !== undefined));
  const unknown = Object.keys(settings).filter((name) => !names.includes(name) && !passed.includes(name));
  const inSight = more ? names : names.slice(0, upFront);

  function set(name: string, value: unknown) {
    onChange(
      Object.fromEntries(Object.entries({ ...settings, [name]: value }).filter(([, each]) => each !== undefined)),
    );
  }
  const fields = entries.map(([name, setting]) => (
    <SettingField
      key={name}
      name={name}
      schema={setting}
      required={schema.required?.includes(name) ?? false}
      value={settings[name]}
      problems={problems.filter((problem) => problem.setting === name)}
      onChange={(value) => set(name, value)}
    />
  ));
  return (
    <>
      {problems
        .filter((problem) => !inSight.includes(problem.setting))
        .map(({ message, warning }) => (
          <Notice key={message} tone={warning ? "warning" : "error"}>
            {message}
          </Notice>
        ))}
      {unknown.map((name) => (
        <button key={name} type="button" onClick={() => set(name, undefined)}>
          Remove the unknown setting “{name}”
        </button>
      ))}
      {fields.slice(0, upFront)}
      {fields.length > upFront && (
        <details open={more} onToggle={(event) => setMore(event.currentTarget.open)}>
          <summary>More settings</summary>
          {more && <div className="stack">{fields.slice(upFront)}</div>}
        </details>
      )}
    </>
  );
}
