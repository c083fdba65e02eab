import type { JobRule } from "../api/types";
import { count } from "../ui/format";

/** Each rule's hits, in the order that the rules were written. */
export function RulesPane({ rules }: { rules: JobRule[] }) {
  return (
    <div className="pane">
      <div className="rows">
        <table aria-label="Rules">
          <thead>
            <tr>
              <th scope="col">Rule</th>
              <th scope="col" className="number">
                Hits
              </th>
              <th scope="col">Step</th>
            </tr>
          </thead>
          <tbody>
            {rules.map((rule) => (
              <tr key={`${rule.step}"${rule.name}`}>
                <td>{rule.name}</td>
                <td className="number">{count(rule.hits)}</td>
                <td className="muted">{rule.step}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}
