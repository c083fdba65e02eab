import { useState } from "react";
import { call } from "../api/client";
import { useSettled } from "../api/hooks";
import type { Change, PipelineText } from "../api/types";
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
  REBUILT: "Its state is computed again from the journal. No output is repeated.",
  PARTLY_KEPT: "Its state is partly kept: the steps that changed start empty.",
  DISCARDED: "Its state is discarded, and it reads its sources from their start again.",
};

/** Shows the server's plan for a file, and applies it on request. */
export function DeployDialog({ name, file, onClose }: { name: string; file: PipelineText; onClose: () => void }) {
  const [request] = useState({ files: [file] });
  const { answer: plan, error, pending } = useSettled("Plan", request, 0);
  const change = plan?.changes[0];
  const loses = change?.state === "DISCARDED" || change?.state === "PARTLY_KEPT";

  async function apply() {
    const { changes, problems } = await call("Apply", request);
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
      confirm={{ label: "Apply", danger: loses, disabled: !change, action: apply }}
      onClose={onClose}
    >
      {pending && <p className="muted">Planning…</p>}
      <Notice>{error}</Notice>
      {change && <p>{ACTIONS[change.action]}</p>}
      {change && STATES[change.state] && (
        <Notice tone={loses ? "warning" : "info"}>
          <b>{STATES[change.state]}</b>
          {change.reason && <p>Why: {change.reason}</p>}
        </Notice>
      )}
      {plan && !change && <p>It can't be deployed until these errors are fixed.</p>}
      {plan && plan.problems.length > 0 && <ProblemList problems={plan.problems} />}
    </Dialog>
  );
}
