import { type ReactNode, useEffect, useId, useRef } from "react";
import { useAction } from "../api/hooks";
import { Notice } from "./Notice";

interface Props {
  title: string;
  /** The main button. The dialog stays open, and shows the error, if its action fails. Nothing can take the action back, so the dialog can't be cancelled meanwhile. */
  confirm?: { label: string; danger?: boolean; disabled?: boolean; action: () => Promise<unknown> };
  onClose: () => void;
  children: ReactNode;
}

export function Dialog({ title, confirm, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const { busy, error, run } = useAction();
  useEffect(() => dialog.current?.showModal(), []);
  // The browser's own closing gives the focus back to what opened it.
  const close = () => dialog.current?.close();
  return (
    <dialog
      ref={dialog}
      className="nokey"
      aria-labelledby={titleId}
      closedby={busy ? "none" : undefined}
      onCancel={(event) => busy && event.preventDefault()}
      onClose={onClose}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (confirm) run(() => confirm.action().then(close));
        }}
      >
        <h2 id={titleId}>{title}</h2>
        {children}
        <Notice>{error}</Notice>
        <footer>
          <button type="button" disabled={busy} onClick={close}>
            {confirm ? "Cancel" : "Close"}
          </button>
          {confirm && (
            <button type="submit" className={confirm.danger ? "danger" : "primary"} disabled={busy || confirm.disabled}>
              {confirm.label}
              {busy && "…"}
            </button>
          )}
        </footer>
      </form>
    </dialog>
  );
}
