import { type KeyboardEvent, type ReactNode, useId } from "react";

export interface Tab {
  name: string;
  count?: number;
  content: ReactNode;
}

interface Props {
  label: string;
  tabs: Tab[];
  active: string;
  onPick: (name: string) => void;
}

export function Tabs({ label, tabs, active, onPick }: Props) {
  const id = useId();
  const at = Math.max(
    0,
    tabs.findIndex((tab) => tab.name === active),
  );
  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowRight: 1, ArrowLeft: tabs.length - 1 }[event.key];
    const next = step && document.getElementById(`${id}-${(at + step) % tabs.length}`);
    if (next) {
      next.focus();
      next.click();
    }
  }
  return (
    <div className="tabs nokey">
      <div role="tablist" aria-label={label} onKeyDown={onKeyDown}>
        {tabs.map(({ name, count }, index) => (
          <button
            key={name}
            id={`${id}-${index}`}
            type="button"
            role="tab"
            aria-selected={index === at}
            tabIndex={index === at ? 0 : -1}
            onClick={() => onPick(name)}
          >
            {name} {count ? <span className="count">{count}</span> : null}
          </button>
        ))}
      </div>
      <div role="tabpanel" aria-labelledby={`${id}-${at}`}>
        {tabs[at]?.content}
      </div>
    </div>
  );
}
