import { useRef, useState } from "react";
import type { PipelineText } from "../api/types";
import { Dialog } from "../ui/Dialog";
import { download } from "../ui/download";
import { DeployDialog } from "./DeployDialog";
import { useOpener } from "./useOpener";
import type { Checked } from "./useValidation";

interface Props {
  name: string;
  file: PipelineText;
  checked: Checked;
  unsaved: string | undefined;
  onName: (name: string) => void;
  onClear: () => void;
  onPreview: () => void;
}

function Verdict({ status, problems }: Checked) {
  const errors = problems.filter((problem) => !problem.warning).length;
  if (status === "checking") return <span className="badge">Checking…</span>;
  if (status === "invalid") return <span className="badge error">{errors === 1 ? "1 error" : `${errors} errors`}</span>;
  if (status !== "valid") return null;
  // A warning may say that something could not be checked.
  if (problems.length === 0) return <span className="badge good">Valid</span>;
  return <span className="badge warning">{problems.length === 1 ? "1 warning" : `${problems.length} warnings`}</span>;
}

export function Toolbar({ name, file, checked, unsaved, onName, onClear, onPreview }: Props) {
  const [dialog, setDialog] = useState<"new" | "deploy">();
  const picker = useRef<HTMLInputElement>(null);
  const opener = useOpener();
  const empty = checked.status === "empty";
  const close = () => setDialog(undefined);

  async function openPicked(input: HTMLInputElement) {
    const picked = input.files?.[0];
    if (picked) opener.open(picked.name, await picked.text());
    input.value = "";
  }

  return (
    <div className="toolbar nokey">
      <label>
        Pipeline name
        <input
          value={name}
          spellCheck={false}
          aria-invalid={checked.problems.some((problem) => !problem.node && problem.setting === "name")}
          onChange={(event) => onName(event.target.value)}
        />
      </label>
      <output aria-label="Verdict">
        <Verdict {...checked} />
      </output>
      {unsaved && <span className="badge warning">{unsaved}</span>}
      <span className="spacer" />
      <button type="button" onClick={() => setDialog("new")}>
        New
      </button>
      <button type="button" onClick={() => picker.current?.click()}>
        Open file…
      </button>
      <input ref={picker} type="file" accept=".json" hidden onChange={(event) => openPicked(event.target)} />
      <button type="button" disabled={empty} onClick={() => download(file.path, file.text)}>
        Export
      </button>
      <button type="button" disabled={empty} onClick={onPreview}>
        Preview
      </button>
      <button type="button" className="primary" disabled={empty} onClick={() => setDialog("deploy")}>
        Deploy…
      </button>
      {opener.dialog}
      {dialog === "deploy" && <DeployDialog name={name} file={file} onClose={close} />}
      {dialog === "new" && (
        <Dialog
          title="Start a new pipeline?"
          confirm={{ label: "Discard the draft", danger: true, action: async () => onClear() }}
          onClose={close}
        >
          <p>
            What you have not deployed or exported of the draft <b>{name}</b> will be lost.
          </p>
        </Dialog>
      )}
    </div>
  );
}
