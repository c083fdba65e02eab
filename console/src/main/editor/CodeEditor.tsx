import { autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { StandardSQL, sql } from "@codemirror/lang-sql";
import { bracketMatching, defaultHighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { type Ref, useEffect, useImperativeHandle, useRef, useState } from "react";

const EXAMPLES = `Write SQL, and give its inputs' paths on the right:
    SELECT symbol, sum(size) AS volume FROM trades GROUP BY symbol, TumblingWindow('1m')

Or write a pipe:
    cat trades.csv | grep [.size >= 500] | cut .symbol .price`;

export interface Mark {
  offset: number;
  message: string;
  warning: boolean;
}

export interface EditorHandle {
  moveTo: (offset: number) => void;
}

interface Props {
  ref: Ref<EditorHandle>;
  /** The first text. From then on the editor owns it. */
  initial: string;
  /** Undefined while the text is being checked: the old marks then move with the edits. */
  marks: Mark[] | undefined;
  /** The inputs and fields to complete. */
  names: string[];
  onChange: (text: string) => void;
}

export function CodeEditor({ ref, initial, marks, names, onChange }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();
  const [doc] = useState(initial);
  const latest = useRef({ names, onChange });
  useEffect(() => {
    latest.current = { names, onChange };
  });

  useEffect(() => {
    const created = new EditorView({
      parent: host.current ?? undefined,
      doc,
      extensions: [
        lineNumbers(),
        history(),
        bracketMatching(),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        sql({ dialect: StandardSQL }),
        syntaxHighlighting(defaultHighlightStyle),
        autocompletion({
          icons: false,
          // Nothing is picked unasked, so that Enter after a whole word still starts a line.
          selectOnOpen: false,
          override: [
            (context) => {
              const word = context.matchBefore(/\w+/);
              if (!word && !context.explicit) return null;
              return {
                from: word?.from ?? context.pos,
                options: latest.current.names.filter((name) => name !== word?.text).map((label) => ({ label })),
              };
            },
          ],
        }),
        placeholder(EXAMPLES),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "Query" }),
        EditorView.updateListener.of((update) => {
          if (update.docChanged) latest.current.onChange(update.state.doc.toString());
        }),
      ],
    });
    setView(created);
    return () => created.destroy();
  }, [doc]);

  useEffect(() => {
    if (!view || !marks) return;
    const { state } = view;
    const diagnostics = marks.map(({ offset, message, warning }) => {
      const from = Math.min(offset, state.doc.length);
      const to = Math.max(state.wordAt(from)?.to ?? 0, Math.min(from + 1, state.doc.lineAt(from).to));
      return { from, to, message, severity: warning ? ("warning" as const) : ("error" as const) };
    });
    view.dispatch(setDiagnostics(state, diagnostics));
  }, [view, marks]);

  useImperativeHandle(ref, () => ({
    moveTo(offset) {
      view?.dispatch({ selection: { anchor: Math.min(offset, view.state.doc.length) }, scrollIntoView: true });
      view?.focus();
    },
  }));

  return <div ref={host} className="editor" />;
}
