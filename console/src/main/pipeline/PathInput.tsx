import { useState } from "react";
import { useSettled } from "../api/hooks";
import type { Control } from "../ui/Field";

interface Props {
  control: Control;
  value: string;
  placeholder: string;
  onChange: (path: string) => void;
}

/** A path, completed from the files and topics that the server can reach. */
export function PathInput({ control, value, placeholder, onChange }: Props) {
  const [focused, setFocused] = useState(false);
  const { answer } = useSettled("ListPaths", focused ? { prefix: value } : undefined, 120);
  return (
    <>
      <input
        {...control}
        className="code"
        list={`${control.id}-paths`}
        autoComplete="off"
        spellCheck={false}
        value={value}
        placeholder={placeholder}
        onChange={(event) => onChange(event.target.value)}
        onFocus={() => setFocused(true)}
        onBlur={() => setFocused(false)}
      />
      <datalist id={`${control.id}-paths`}>
        {answer?.paths.map((path) => (
          <option key={path} value={path} />
        ))}
      </datalist>
    </>
  );
}
