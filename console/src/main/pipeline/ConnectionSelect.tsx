import { usePolled } from "../api/hooks";
import type { Control } from "../ui/Field";

interface Props {
  control: Control;
  value: string;
  onChange: (name: string) => void;
}

/** A choice among the server's databases. A Kafka connection is named in a path instead. */
export function ConnectionSelect({ control, value, onChange }: Props) {
  const { data } = usePolled("ListConnections", {}, 0);
  const names = data?.connections.filter((each) => each.kind === "DATABASE").map((each) => each.name) ?? [];
  return (
    <select {...control} value={value} onChange={(event) => onChange(event.target.value)}>
      <option value="">{names.length > 0 ? "None" : "None (add one under Connections)"}</option>
      {[...new Set([...names, value])].filter(Boolean).map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}
