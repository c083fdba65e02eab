import { expect, test } from "vitest";
import { entriesOf, entry, settingsOf } from "../../main/connections/form";
import { schemaOf } from "../../main/pipeline/schema";
import { fromText } from "../../main/pipeline/settingText";

test.each([
  ["source", "rate", "0.5", 0.5],
  ["source", "rate", "fast", "fast"],
  ["source", "rate", "", undefined],
  ["source", "path", "2024", "2024"],
  ["window", "size", "100", 100],
  ["window", "size", "1m", "1m"],
  ["window", "aggregates", " round(avg(a), 2) AS b\n\nmax(a) AS c\n", ["round(avg(a), 2) AS b", "max(a) AS c"]],
  ["window", "by", " \n", undefined],
  ["sql", "query", "SELECT a\n\n  FROM t", ["SELECT a", "", "  FROM t"]],
])("a %s's %s typed as %j is %j", (kind, setting, text, value) => {
  expect(fromText(text, schemaOf(kind).properties[setting])).toEqual(value);
});

test("a stored secret is kept, replaced or removed", () => {
  const [user, kept, replaced] = entriesOf({ settings: { user: "ann" }, secrets: ["a", "b", "removed"] });
  expect(settingsOf([user, kept, { ...replaced, value: " new " }, entry("unfilled")])).toEqual({
    settings: { user: "ann", b: " new " },
    secrets: ["a"],
  });
});

test("a setting with no name, or that stands twice, is refused", () => {
  expect(() => settingsOf([entry(" ", "x")])).toThrow("no name");
  expect(() => settingsOf([entry("user", "x"), entry("user ", "y")])).toThrow("user is there twice");
});
