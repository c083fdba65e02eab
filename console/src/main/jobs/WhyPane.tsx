// biome-ignore-all lint/suspicious/noArrayIndexKey: a row can reach one step several times.
import { useState } from "react";
import { useSettled } from "../api/hooks";
import type { Explanation, Question } from "../api/types";
import { dateTime } from "../ui/format";
import { Notice } from "../ui/Notice";
import { SequenceLink, Values, WhyStep } from "./WhyStep";

const MOST_ROWS = 1000;

interface Props {
  job: string;
  question?: Question;
  onAsk: (question: Question) => void;
}

/** What the pipeline made of one row, and the rows behind that. */
export function WhyPane({ job, question, onAsk }: Props) {
  const [typed, setTyped] = useState("");
  const { answer, error, pending } = useSettled("Why", question && { name: job, ...question }, 0);
  const onMore = question && !question.limit ? () => onAsk({ ...question, limit: MOST_ROWS }) : undefined;
  return (
    <div className="pane">
      <form
        className="bar"
        onSubmit={(event) => {
          event.preventDefault();
          onAsk({ sequence: typed.trim() });
        }}
      >
        <label>
          Sequence
          <input
            inputMode="numeric"
            pattern="\s*\d{1,18}\s*"
            required
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
        </label>
        <button type="submit">Explain</button>
      </form>
      {!question && <p className="placeholder">Give a row's sequence, or click “Why?” beside a live row.</p>}
      {question && pending && <p className="placeholder">Replaying the journal…</p>}
      {!pending && <Notice>{error}</Notice>}
      {!pending && answer && <Explained explanation={answer} onAsk={onAsk} onMore={onMore} />}
    </div>
  );
}

function Explained({
  explanation,
  onAsk,
  onMore,
}: {
  explanation: Explanation;
  onAsk: Props["onAsk"];
  onMore?: () => void;
}) {
  const { sequence, row, journaledMs, version, summary, steps, released, notes } = explanation;
  return (
    <section className="why" aria-label="Explanation">
      <header>
        <h2>
          Row {sequence} of “{row.origin}”{" "}
          <small>
            journaled {dateTime(journaledMs)}, version {version}
          </small>
        </h2>
        <Values row={row} />
        <Notice tone="info">{summary}</Notice>
        {notes.map((note) => (
          <Notice key={note} tone="warning">
            {note}
          </Notice>
        ))}
      </header>
      {steps.map((step, at) => (
        <WhyStep key={at} step={step} onAsk={onAsk} onMore={onMore} />
      ))}
      {released.length > 0 && (
        <p className="muted">
          This entry also released rows that had waited:{" "}
          {released.map((other) => (
            <SequenceLink key={other} sequence={other} onAsk={onAsk} />
          ))}
        </p>
      )}
    </section>
  );
}
