import { useSyncExternalStore } from "react";

function subscribe(listener: () => void) {
  window.addEventListener("hashchange", listener);
  return () => window.removeEventListener("hashchange", listener);
}

/** The parts of the address after `#/`. A job's name needs no escaping there. */
export function useRoute(): string[] {
  return useSyncExternalStore(subscribe, () => location.hash)
    .split("/")
    .slice(1);
}

export const jobLink = (name: string) => `#/jobs/${name}`;

export function go(link: string) {
  location.hash = link;
}
