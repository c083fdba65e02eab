import { afterEach, expect, test, vi } from "vitest";
import { draftStore } from "../../main/pipeline/draftStore";

function stubStorage(name: string) {
  const items = new Map<string, string>();
  vi.stubGlobal(name, {
    getItem: (key: string) => items.get(key) ?? null,
    setItem: (key: string, text: string) => items.set(key, text),
    removeItem: (key: string) => items.delete(key),
  });
  return items;
}

afterEach(() => vi.unstubAllGlobals());

test.each(["card STRING MASKED", "card string\nmasked keep last 4 as last4"])(
  "a draft leaves the browser's storage once it declares %j",
  (schema) => {
    const stored = [stubStorage("sessionStorage"), stubStorage("localStorage")];
    const store = draftStore("draft", () => ({ schema: "", rows: "" }));
    store.update({ rows: "card\n4111111111111111" });
    expect(stored.map((items) => items.size)).toEqual([1, 1]);

    store.update({ schema });
    store.update({ rows: "card\n5555555555554444" });

    expect(stored.map((items) => items.size)).toEqual([0, 0]);
    expect(store.get()).toEqual({ schema, rows: "card\n5555555555554444" });
    expect(store.whyUnsaved()).toContain("masked field");
  },
);
