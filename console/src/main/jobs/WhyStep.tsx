// biome-ignore-all lint/suspicious/noArrayIndexKey: values and lists of rows have no identity but their place.
import type { Evidence, ExplainedStep, Question, RowSet } from "../api/types";
import { rows } from "../ui/format";
import { RowTable } from "../ui/RowTable";

interface Actions {
  onAsk: (question: Question) => void;
  /** Absent once the listing is as long as it gets. */
  onMore?: () => void;
}

const STOPS = ["BAD", "LATE", "REFUSED", "FILTERED", "UNDONE"];

export function SequenceLink({ sequence, onAsk }: { sequence: string } & Actions) {
  return (
    <button type="button" className="link" title="Explain this row" onClick={() => onAsk({ sequence })}>
      {sequence}
    </button>
  );
}

/** One row's values, each under its name. */
export function Values({ row }: { row: RowSet }) {
  return (
    <dl className="values">
      {row.columns.map(({ name }, at) => (
        <div key={at}>
          <dt>{name}</dt>
          <dd>{row.rows[0]?.cells[at]?.text ?? <i className="muted">NULL</i>}</dd>
        </div>
      ))}
    </dl>
  );
}

/** What one step made of the row. */
export function WhyStep({ step, ...actions }: { step: ExplainedStep } & Actions) {
  const { name, detail, fate, reason, values, rules, evidence } = step;
  return (
    <section aria-label={`Step ${name}`}>
      <h3>
        {name} <span className={STOPS.includes(fate) ? "badge stop" : "badge"}>{fate.toLowerCase()}</span>{" "}
        <small>{reason}</small>
      </h3>
      {values ? <Values row={values} /> : rules.length + evidence.length === 0 && <code>{detail}</code>}
      {rules.length > 0 && (
        <table aria-label="Rules' outcomes">
          <tbody>
            {rules.map(({ name, condition, holds, error }) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                <td>
                  <span className={holds || error ? "badge stop" : "badge"}>
                    {error ? "failed" : holds === undefined ? "NULL" : holds ? "holds" : "no"}
                  </span>
                </td>
                <td>
                  <code>{condition}</code> {error}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {evidence.map((each, at) => (
        <RowsBehind key={at} evidence={each} {...actions} />
      ))}
    </section>
  );
}

function captionOf({ kind, names, count, rows: [first] }: Evidence) {
  const values = names.join(", ");
  if (kind === "LOOK_BACK") return `${values} counted ${rows(count)}`;
  if (kind === "LAG") return count === "0" ? `${values} had no earlier row` : `${values} is from this row`;
  if (kind === "MATCH") return `The match, of ${rows(count)}`;
  if (kind === "TIMEOUT") return "The partial match that timed out";
  if (kind === "PARTIAL_MATCH") return "A partial match of its key, just after it";
  if (first) return `It met this row of “${first.origin}”`;
  return kind === "TABLE" ? `“${values}” had no row for its key` : "It had no right row";
}

/** A match's rows have their variables before their own values. */
function withVariables({ columns, rows }: RowSet) {
  if (rows[0]?.variable === undefined) return { columns, rows };
  return {
    columns: [{ name: "Variable", type: "" }, ...columns],
    rows: rows.map((row) => ({ ...row, cells: [{ text: row.variable }, ...row.cells] })),
  };
}

function RowsBehind({ evidence, onAsk, onMore }: { evidence: Evidence } & Actions) {
  const caption = captionOf(evidence);
  return (
    <div className="behind">
      <p>
        <b>{caption}</b>
        {evidence.missing !== "0" && <span className="warning"> · {evidence.missing} can't be shown</span>}
        {evidence.unlisted !== "0" && <span className="muted"> · {evidence.unlisted} more are not listed </span>}
        {evidence.unlisted !== "0" && onMore && (
          <button type="button" className="link" onClick={onMore}>
            List more
          </button>
        )}
      </p>
      {evidence.rows.map((set, at) => (
        <RowTable
          key={at}
          label={caption}
          {...withVariables(set)}
          empty=""
          lead={{
            heading: "Sequence",
            cell: ({ sequence }) => (sequence ? <SequenceLink sequence={sequence} onAsk={onAsk} /> : "earlier"),
          }}
        />
      ))}
    </div>
  );
}
