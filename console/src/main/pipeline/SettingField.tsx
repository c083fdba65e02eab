import { useState } from "react";
import type { Problem } from "../api/types";
import { type Control, Field } from "../ui/Field";
import { words } from "../ui/format";
import { ConnectionSelect } from "./ConnectionSelect";
import { PathInput } from "./PathInput";
import type { Schema } from "./schema";
import { fromText, isProse, toText } from "./settingText";

const PATHS = ["path", "topicPath", "deadLetter", "late"];
const CONNECTIONS = ["connection", "connectionId"];

interface Props {
  name: string;
  schema: Schema;
  required: boolean;
  value: unknown;
  problems: Problem[];
  onChange: (value: unknown) => void;
}

/** The control that fits one setting's schema. */
export function SettingField({ name, schema, required, value, problems, onChange }: Props) {
  // What was typed stays while it means the value, so that "1." or a new line isn't tidied away under the cursor.
  const [typed, setTyped] = useState("");
  const text = toText(fromText(typed, schema), schema) === toText(value, schema) ? typed : toText(value, schema);
  function onText(next: string) {
    setTyped(next);
    onChange(fromText(next, schema));
  }
  const isList = schema.type === "array";
  const example = toText(schema.examples?.[0]);
  const placeholder = example && `e.g. ${example}`;

  function control(tie: Control) {
    if (schema.type === "boolean") {
      return (
        <input
          {...tie}
          type="checkbox"
          checked={value === true}
          onChange={(event) => onChange(event.target.checked || undefined)}
        />
      );
    }
    if (CONNECTIONS.includes(name)) return <ConnectionSelect control={tie} value={text} onChange={onText} />;
    if (PATHS.includes(name))
      return <PathInput control={tie} value={text} placeholder={placeholder} onChange={onText} />;
    const common = {
      ...tie,
      value: text,
      onChange: (event: { target: { value: string } }) => onText(event.target.value),
    };
    if (schema.enum) {
      return (
        <select {...common}>
          <option value="">Default</option>
          {[...new Set([...schema.enum, text])].filter(Boolean).map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      );
    }
    const writing = { ...common, placeholder, spellCheck: false, className: example ? "code" : undefined };
    if (isList || isProse(schema) || name === "expression" || name === "query") {
      return <textarea {...writing} rows={Math.max(isProse(schema) ? 8 : 2, text.split("\n").length)} />;
    }
    return <input {...writing} autoComplete="off" />;
  }

  return (
    <Field
      label={words(name)}
      hint={`${schema.description ?? ""}${isList ? " One to a line, or with commas between." : ""}`}
      required={required}
      inline={schema.type === "boolean"}
      problems={problems}
    >
      {control}
    </Field>
  );
}
