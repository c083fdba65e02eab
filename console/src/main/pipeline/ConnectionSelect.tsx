import { usePolled } from "../api/hooks";
import { kindOf } from "../connections/kinds";
import type { Control } from "../ui/Field";

interface Props {
  control: Control;
  value: string;
  onChange: (name: string) => void;
}

/** A choice among the connections that are not named in a path, such as databases. */
export function ConnectionSelect({ control, value, onChange }: Props) {
  const { data } = usePolled("ListConnections", {}, 0);
  const names = data?.connections.filter((each) => kindOf(each)?.folder === "").map((each) => each.name) ?? [];
  return (
    <select {...control} value={value} onChange={(event) => onChange(event.target.value)}>
      <option value="">{names.length > 0 ? "None" : "None (add one under Connections)"}</option>
      {[...new Set([...names, value])].filter(Boolean).map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}
