import { type ReactNode, useId } from "react";
import type { Problem } from "../api/types";

/** What ties a control to its label, hint and problems. */
export interface Control {
  id: string;
  "aria-describedby": string;
  "aria-invalid": boolean;
}

interface Props {
  label: string;
  hint?: string;
  required?: boolean;
  /** For a checkbox, which stands before its label. */
  inline?: boolean;
  problems?: Pick<Problem, "message" | "warning">[];
  children: (control: Control) => ReactNode;
}

export function Field({ label, hint, required, inline, problems = [], children }: Props) {
  const id = useId();
  return (
    <div className={inline ? "field inline" : "field"}>
      <div className="field-label">
        <label htmlFor={id}>{label}</label>
        {required && <small>required</small>}
      </div>
      {children({ id, "aria-describedby": `${id}-notes`, "aria-invalid": problems.some((each) => !each.warning) })}
      <div id={`${id}-notes`} className="field-notes">
        {problems.map(({ message, warning }) => (
          <p key={message} className={warning ? "warning" : "error"}>
            {message}
          </p>
        ))}
        {hint && <p>{hint}</p>}
      </div>
    </div>
  );
}
