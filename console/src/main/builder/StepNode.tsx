import { Handle, type NodeProps, Position } from "@xyflow/react";
import { isSink, isSource, schemaOf } from "../pipeline/schema";
import { toText } from "../pipeline/settingText";
import { KindIcon } from "../ui/KindIcon";
import { type DraftNode, SIDES } from "./draft";
import { useFindings } from "./findings";

export function StepNode({ data: { name, kind, settings } }: NodeProps<DraftNode>) {
  const { problems, columns } = useFindings()(name);
  const problem = problems.find((each) => !each.warning) ?? problems[0];
  const tone = problem && (problem.warning ? "warning" : "error");
  const summary = Object.keys(schemaOf(kind).properties ?? {})
    .filter((setting) => settings[setting])
    .map((setting) =>
      settings[setting] === true ? setting : toText(settings[setting]).replaceAll("\n", kind === "sql" ? " " : ", "),
    )
    .join(" · ");
  const fields = columns?.map((column) => column.name).join(", ");
  return (
    <div className={`node ${tone ?? ""}`}>
      {kind === "join"
        ? SIDES.map((side) => (
            <Handle key={side} id={side} type="target" position={Position.Left} className={`side ${side}`}>
              <span>{side}</span>
            </Handle>
          ))
        : !isSource(kind) && <Handle type="target" position={Position.Left} />}
      <header>
        <KindIcon kind={kind} />
        <b title={name}>{name}</b>
        <small>{schemaOf(kind).title}</small>
      </header>
      <p className="code" title={summary}>
        {summary || "–"}
      </p>
      <p className={tone ?? "muted"} title={problem?.message ?? fields}>
        {problem?.message ?? fields ?? "Fields not known yet"}
      </p>
      {!isSink(kind) && <Handle type="source" position={Position.Right} />}
    </div>
  );
}
