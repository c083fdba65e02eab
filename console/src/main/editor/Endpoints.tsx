import { ColumnList } from "../pipeline/ColumnList";
import { freeName, newKey } from "../pipeline/file";
import { SettingsForm } from "../pipeline/SettingsForm";
import { schemaOf } from "../pipeline/schema";
import type { Checked } from "../pipeline/useValidation";
import { Field } from "../ui/Field";
import { KindIcon } from "../ui/KindIcon";
import { Notice } from "../ui/Notice";
import { editorStore, type Input, type QueryDraft } from "./draft";

const { update } = editorStore;

interface InputProps {
  input: Input;
  /** Whether a later input has its name. */
  twice: boolean;
  /** Whether the query has an error. */
  missed: boolean;
  checked: Checked;
}

function InputForm({ input, twice, missed, checked }: InputProps) {
  const edit = (change: Partial<Input>) =>
    update((old) => ({ inputs: old.inputs.map((each) => (each.key === input.key ? { ...each, ...change } : each)) }));
  const clash = twice
    ? [{ message: "A later input has this name, and takes this one's place: rename one.", warning: false }]
    : [];
  return (
    <section className="stack" aria-label={`Input ${input.name}`}>
      <div className="bar">
        <KindIcon kind="source" />
        <h2>Input</h2>
        <span className="spacer" />
        <button
          type="button"
          onClick={() => update((old) => ({ inputs: old.inputs.filter((each) => each.key !== input.key) }))}
        >
          Remove
        </button>
      </div>
      <Field label="Name in the query" problems={clash}>
        {(control) => (
          <input
            {...control}
            className="code"
            spellCheck={false}
            value={input.name}
            onChange={(event) => edit({ name: event.target.value })}
          />
        )}
      </Field>
      <Notice>
        {missed && Object.keys(input.settings).length === 0 && "Give this input a path, so that the query can read it."}
      </Notice>
      <SettingsForm
        schema={schemaOf("source")}
        settings={input.settings}
        problems={checked.problems.filter((problem) => !problem.warning && problem.node === input.name)}
        upFront={2}
        onChange={(settings) => edit({ settings })}
      />
      <ColumnList
        title={`Fields of ${input.name}`}
        columns={checked.nodes.find((node) => node.id === input.name)?.columns}
      />
    </section>
  );
}

interface Props {
  draft: QueryDraft;
  checked: Checked;
  /** The verdict on the inputs alone. */
  inputsChecked: Checked;
}

/** The forms for what a query reads and writes. */
export function Endpoints({ draft, checked, inputsChecked }: Props) {
  const names = draft.inputs.map((input) => input.name);
  const added = () => ({ key: newKey(), name: freeName("input", names), settings: {} });
  return (
    <>
      {draft.inputs.map((input, at) => (
        <InputForm
          key={input.key}
          input={input}
          twice={names.lastIndexOf(input.name) > at}
          missed={checked.problems.some((problem) => !problem.warning)}
          checked={inputsChecked}
        />
      ))}
      <button type="button" onClick={() => update({ inputs: [...draft.inputs, added()] })}>
        Add an input
      </button>
      <section className="stack" aria-label="Output">
        <div className="bar">
          <KindIcon kind="sink" />
          <h2>Output</h2>
        </div>
        <p className="muted">With none, the results can only be watched.</p>
        <SettingsForm
          schema={schemaOf("sink")}
          settings={draft.output}
          problems={checked.problems.filter((problem) => problem.node === "output")}
          upFront={1}
          onChange={(output) => update({ output })}
        />
        <ColumnList
          title="Fields of the result"
          columns={checked.status === "valid" ? checked.nodes.at(-1)?.columns : undefined}
        />
      </section>
    </>
  );
}
