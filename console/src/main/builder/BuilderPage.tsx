import { ReactFlowProvider } from "@xyflow/react";
import { PipelineSettings } from "../pipeline/PipelineSettings";
import { isSource } from "../pipeline/schema";
import { useValidation } from "../pipeline/useValidation";
import { Workbench } from "../pipeline/Workbench";
import { Canvas } from "./Canvas";
import { builderStore, select } from "./draft";
import { CheckedContext } from "./findings";
import { writeGraph } from "./graphFile";
import { NodePanel } from "./NodePanel";

export function BuilderPage() {
  const draft = builderStore.useDraft();
  const essence = writeGraph(draft, { positions: false });
  const checked = useValidation(draft.nodes.length > 0 ? essence : undefined);
  const selected = draft.nodes.find((node) => node.selected);
  return (
    <CheckedContext value={checked}>
      <ReactFlowProvider key={draft.key}>
        <Workbench
          title="Builder"
          draft={draft}
          store={builderStore}
          file={writeGraph(draft, { positions: true })}
          essence={essence}
          checked={checked}
          sources={draft.nodes.filter((node) => isSource(node.data.kind)).map((node) => node.data.name)}
          selected={selected?.data.name}
          onProblem={(problem) =>
            builderStore.update((old) => select(old, old.nodes.find((node) => node.data.name === problem.node)?.id))
          }
          panel={
            selected ? (
              <NodePanel key={selected.id} draft={draft} node={selected} />
            ) : (
              <PipelineSettings settings={draft.settings} problems={checked.problems} onChange={builderStore.update} />
            )
          }
        >
          <Canvas draft={draft} />
        </Workbench>
      </ReactFlowProvider>
    </CheckedContext>
  );
}
