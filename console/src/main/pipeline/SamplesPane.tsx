import { Field } from "../ui/Field";

interface Props {
  sources: string[];
  samples: Record<string, string>;
  onChange: (samples: Record<string, string>) => void;
}

/** A place to paste rows for each source. */
export function SamplesPane({ sources, samples, onChange }: Props) {
  if (sources.length === 0)
    return <p className="placeholder">Once the pipeline has a source, you can paste rows for it here.</p>;
  return (
    <div className="samples">
      {sources.map((source) => (
        <Field
          key={source}
          label={`Rows for ${source}`}
          hint="CSV with a header, or JSON Lines. The preview reads them in the source's place."
        >
          {(control) => (
            <textarea
              {...control}
              className="code"
              rows={7}
              wrap="off"
              spellCheck={false}
              value={Object.hasOwn(samples, source) ? samples[source] : ""}
              onChange={(event) => onChange({ ...samples, [source]: event.target.value })}
            />
          )}
        </Field>
      ))}
    </div>
  );
}
