import { useSyncExternalStore } from "react";

const KEY = "millrace.token";
const listeners = new Set<() => void>();
let refused = false;

export const token = () => sessionStorage.getItem(KEY);

/** Whether the session ended because the server refused its token. */
export const wasRefused = () => refused;

export function signIn(value: string) {
  sessionStorage.setItem(KEY, value);
  refused = false;
  for (const listener of listeners) listener();
}

export function signOut(reason: "asked" | "refused") {
  sessionStorage.removeItem(KEY);
  refused = reason === "refused";
  for (const listener of listeners) listener();
}

/** Signs in with `#token=...`, and takes it out of the address and the tab's history. */
export function takeTokenFromAddress() {
  if (!location.hash.startsWith("#token=")) return;
  // A plus in a token is a plus, not a space.
  const value = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  history.replaceState(null, "", `${location.pathname}#/`);
  if (value) signIn(value);
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useToken = () => useSyncExternalStore(subscribe, token);
