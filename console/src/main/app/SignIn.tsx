import { useState } from "react";
import { call, REFUSED_TOKEN } from "../api/client";
import { useAction } from "../api/hooks";
import { signIn, wasRefused } from "../api/session";
import icon from "../icon.svg";
import { Field } from "../ui/Field";
import { Notice } from "../ui/Notice";

export function SignIn() {
  const [text, setText] = useState("");
  const action = useAction();
  async function submit() {
    const bearer = text.trim();
    await call("ListJobs", {}, { bearer });
    signIn(bearer);
  }
  return (
    <main className="sign-in">
      <form
        className="card"
        onSubmit={(event) => {
          event.preventDefault();
          action.run(submit);
        }}
      >
        <h1 className="brand">
          <img src={icon} alt="" /> Millrace
        </h1>
        <Field
          label="Token"
          hint="The server's MILLRACE_TOKEN or, if it has none, the token that it keeps in its data folder."
        >
          {(control) => (
            <input
              {...control}
              type="password"
              required
              autoComplete="current-password"
              value={text}
              onChange={(event) => setText(event.target.value)}
            />
          )}
        </Field>
        <Notice>{action.error ?? (wasRefused() && REFUSED_TOKEN)}</Notice>
        <button type="submit" className="primary" disabled={action.busy}>
          Sign in
        </button>
      </form>
    </main>
  );
}
