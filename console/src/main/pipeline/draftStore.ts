import { useSyncExternalStore } from "react";

export type Update<T> = (change: Partial<T> | ((draft: T) => Partial<T>)) => void;

/** Such a draft's pasted rows and filters may hold the clear values, and the browser's storage is on disk. */
const MASKED = /(?:\s|\\[nrt])masked\b/i;

/** A draft that outlives its page and a reload. Each tab has its own, and a new tab starts with the last one edited. */
export function draftStore<T extends object>(key: string, blank: () => T) {
  const listeners = new Set<() => void>();
  let draft: T | undefined;
  let unsaved: string | undefined;

  function get(): T {
    draft ??= { ...blank(), ...JSON.parse(sessionStorage.getItem(key) ?? localStorage.getItem(key) ?? "{}") } as T;
    return draft;
  }

  const update: Update<T> = (change) => {
    draft = { ...get(), ...(typeof change === "function" ? change(get()) : change) };
    const text = JSON.stringify(draft);
    unsaved = MASKED.test(text) ? "Not kept over a reload, since it has a masked field: export it" : undefined;
    try {
      for (const storage of [sessionStorage, localStorage]) {
        if (unsaved) storage.removeItem(key);
        else storage.setItem(key, text);
      }
    } catch {
      unsaved = "Too large to survive a reload: export it";
    }
    for (const listener of listeners) listener();
  };

  function subscribe(listener: () => void) {
    listeners.add(listener);
    return () => listeners.delete(listener);
  }

  return {
    get,
    update,
    clear: () => update(blank()),
    /** Why the browser has not stored the last change, if it has not. */
    whyUnsaved: () => unsaved,
    useDraft: () => useSyncExternalStore(subscribe, get),
  };
}
