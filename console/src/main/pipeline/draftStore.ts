import { useSyncExternalStore } from "react";

export type Update<T> = (change: Partial<T> | ((draft: T) => Partial<T>)) => void;

/** A draft that outlives its page and a reload. Each tab has its own, and a new tab starts with the last one edited. */
export function draftStore<T extends object>(key: string, blank: () => T) {
  const listeners = new Set<() => void>();
  let draft: T | undefined;
  let saved = true;

  function get(): T {
    draft ??= { ...blank(), ...JSON.parse(sessionStorage.getItem(key) ?? localStorage.getItem(key) ?? "{}") } as T;
    return draft;
  }

  const update: Update<T> = (change) => {
    draft = { ...get(), ...(typeof change === "function" ? change(get()) : change) };
    try {
      for (const storage of [sessionStorage, localStorage]) storage.setItem(key, JSON.stringify(draft));
      saved = true;
    } catch {
      saved = false;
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
    /** Whether the browser had room for the last change. */
    isSaved: () => saved,
    useDraft: () => useSyncExternalStore(subscribe, get),
  };
}
