import { useState } from "react";
import { messageOf } from "../api/client";
import { go } from "../app/route";
import { builderStore } from "../builder/draft";
import { readGraph } from "../builder/graphFile";
import { editorStore } from "../editor/draft";
import { readQuery } from "../editor/queryFile";
import { Dialog } from "../ui/Dialog";
import { Notice } from "../ui/Notice";
import { parseFile } from "./file";

interface Opening {
  /** The name of the draft that it would replace, if there is one. */
  replaces?: string;
  finish: () => void;
}

function prepare(text: string): Opening {
  const file = parseFile(text);
  if ("graph" in file) {
    const draft = readGraph(file);
    const old = builderStore.get();
    return {
      replaces: old.nodes.length > 0 ? old.name : undefined,
      finish: () => {
        builderStore.update(draft);
        go("#/builder");
      },
    };
  }
  const draft = readQuery(file);
  const old = editorStore.get();
  return {
    replaces: old.query.trim() ? old.name : undefined,
    finish: () => {
      editorStore.update(draft);
      go("#/editor");
    },
  };
}

/** Opens a pipeline file in the builder or the editor, whichever fits. The caller shows `dialog`. */
export function useOpener() {
  const [opening, setOpening] = useState<Opening>();
  const [refusal, setRefusal] = useState<{ name: string; message: string }>();

  function open(name: string, text: string) {
    try {
      const prepared = prepare(text);
      if (prepared.replaces === undefined) prepared.finish();
      else setOpening(prepared);
    } catch (error) {
      setRefusal({ name, message: messageOf(error).replace(/^JSON5:/, "It is not JSON:") });
    }
  }

  const dialog = refusal ? (
    <Dialog title={`Can't open ${refusal.name}`} onClose={() => setRefusal(undefined)}>
      <Notice>{refusal.message}</Notice>
    </Dialog>
  ) : (
    opening && (
      <Dialog
        title="Replace your draft?"
        confirm={{ label: "Replace", action: async () => opening.finish() }}
        onClose={() => setOpening(undefined)}
      >
        <p>
          What you have not deployed or exported of the draft <b>{opening.replaces}</b> will be lost.
        </p>
      </Dialog>
    )
  );
  return { open, dialog };
}
