import { useState } from "react";
import { call } from "../api/client";
import { useSettled } from "../api/hooks";
import type { Change, Changes, PipelineText } from "../api/types";
import { go, jobLink } from "../app/route";
import { Dialog } from "../ui/Dialog";
import { Notice } from "../ui/Notice";
import { ProblemList } from "./ProblemList";

const ACTIONS: Record<Change["action"], string> = {
  CREATE: "Creates the job, and starts it.",
  UPDATE: "Replaces the job of that name with this version.",
  NO_CHANGE: "No change: the server has this pipeline already.",
  DELETE: "Deletes the job.",
};

const STATES: Record<Change["state"], string> = {
  NONE: "",
  KEPT: "Its state is kept.",
  REBUILT: "Its state is computed again from the journal.",
  PARTLY_KEPT: "Its state is partly kept: the steps that changed start empty.",
  DISCARDED: "Its journal is moved aside, and it reads its sources from their start again.",
};

/** Shows the server's plan for a file, and on request applies just that plan. */
export function DeployDialog({ name, file, onClose }: { name: string; file: PipelineText; onClose: () => void }) {
  const [request] = useState({ files: [file] });
  const { answer: first, error, pending } = useSettled("Plan", request, 0);
  const [newer, setNewer] = useState<Changes>();
  const [accepted, setAccepted] = useState<string>();
  const plan = newer ?? first;
  const change = plan?.changes[0];
  const loses = Boolean(change?.losses.length);
  // Consent is to one plan, and so doesn't pass to a newer one.
  const allowLoss = loses && accepted === plan?.planId;

  async function apply() {
    const answer = await call("Apply", { ...request, planId: plan?.planId ?? "", allowLoss });
    const { changes, problems, refusal } = answer;
    if (refusal !== "NOT_REFUSED") {
      setNewer(answer);
      throw new Error("Nothing was changed: the plan is no longer the one that you saw. This is the new one.");
    }
    const errors = [
      ...problems.filter((each) => !each.warning).map((each) => each.message),
      ...changes.map((each) => each.error),
    ].filter(Boolean);
    if (errors.length > 0) throw new Error(`It was not deployed: ${errors.join("\n")}`);
    go(jobLink(name));
  }

  return (
    <Dialog
      title={`Deploy ${name}`}
      confirm={{ label: "Apply", danger: loses, disabled: !change || (loses && !allowLoss), action: apply }}
      onClose={onClose}
    >
      {pending && <p className="muted">Planning…</p>}
      <Notice>{error}</Notice>
      {change && <p>{ACTIONS[change.action]}</p>}
      {change && STATES[change.state] && (
        <Notice tone="info">
          <b>{STATES[change.state]}</b>
          {change.reason && <p>Why: {change.reason}</p>}
        </Notice>
      )}
      {loses && (
        <>
          <Notice tone="warning">
            <b>What is lost</b>
            <ul aria-label="Losses">
              {change?.losses.map((loss) => (
                <li key={loss}>{loss}</li>
              ))}
            </ul>
          </Notice>
          <label>
            <input
              type="checkbox"
              checked={allowLoss}
              onChange={(event) => setAccepted(event.target.checked ? plan?.planId : undefined)}
            />{" "}
            I accept these losses
          </label>
        </>
      )}
      {plan && !change && <p>It can't be deployed until these errors are fixed.</p>}
      {plan && plan.problems.length > 0 && <ProblemList problems={plan.problems} />}
    </Dialog>
  );
}
