import type { Problem } from "../api/types";
import { words } from "../ui/format";

interface Props {
  problems: Problem[];
  /** Where a problem is, if that is more exact than its node and setting. */
  placeOf?: (problem: Problem) => string | undefined;
  onPick?: (problem: Problem) => void;
}

export function ProblemList({ problems, placeOf, onPick }: Props) {
  return (
    <ul className="problems" aria-label="Problems">
      {problems.map((problem) => {
        const place = placeOf?.(problem) ?? [problem.node, words(problem.setting)].filter(Boolean).join(" › ");
        return (
          <li key={JSON.stringify(problem)}>
            <span className={`badge ${problem.warning ? "warning" : "error"}`}>
              {problem.warning ? "Warning" : "Error"}
            </span>
            {place &&
              (onPick ? (
                <button type="button" className="link" onClick={() => onPick(problem)}>
                  {place}
                </button>
              ) : (
                <b>{place}</b>
              ))}
            <span className="message">{problem.message}</span>
          </li>
        );
      })}
    </ul>
  );
}
