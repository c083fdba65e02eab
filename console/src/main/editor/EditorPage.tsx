import { useRef } from "react";
import type { Problem } from "../api/types";
import { PipelineSettings } from "../pipeline/PipelineSettings";
import { useValidation } from "../pipeline/useValidation";
import { Workbench } from "../pipeline/Workbench";
import { CodeEditor, type EditorHandle } from "./CodeEditor";
import { editorStore } from "./draft";
import { Endpoints } from "./Endpoints";
import { placeInQuery, writeInputs, writeQuery } from "./queryFile";

export function EditorPage() {
  const draft = editorStore.useDraft();
  const editor = useRef<EditorHandle>(null);
  const file = writeQuery(draft);
  const checked = useValidation(draft.query.trim() ? file : undefined);
  const inputsChecked = useValidation(writeInputs(draft));
  const placeOf = (problem: Problem) => placeInQuery(draft.query, problem);
  const marks = checked.problems.flatMap((problem) => {
    const place = placeOf(problem);
    return place ? [{ ...problem, offset: place.offset }] : [];
  });
  const inputs = draft.inputs.map((input) => input.name);
  const fields = [...inputsChecked.nodes, ...checked.nodes.slice(0, 1)].flatMap((node) =>
    node.columns.map((column) => column.name),
  );
  // A pipe may name its own source, which is then the first node.
  const sources = [...new Set([...checked.nodes.slice(0, 1).map((node) => node.id), ...inputs])];
  return (
    <Workbench
      key={draft.key}
      title="SQL editor"
      draft={draft}
      store={editorStore}
      file={file}
      checked={checked}
      sources={sources}
      placeOf={(problem) => {
        const place = placeOf(problem);
        return place && `Line ${place.line}, column ${place.column}`;
      }}
      onProblem={(problem) => {
        const place = placeOf(problem);
        if (place) editor.current?.moveTo(place.offset);
        else document.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
      }}
      panel={
        <>
          <Endpoints draft={draft} checked={checked} inputsChecked={inputsChecked} />
          <PipelineSettings settings={draft.settings} problems={checked.problems} onChange={editorStore.update} />
        </>
      }
    >
      <CodeEditor
        ref={editor}
        initial={draft.query}
        marks={checked.status === "checking" ? undefined : marks}
        names={[...new Set([...inputs, ...fields])]}
        onChange={(query) => editorStore.update({ query })}
      />
    </Workbench>
  );
}
