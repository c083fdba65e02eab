import { expect, test } from "vitest";
import { MEASURES, measuresOf, plotOf } from "../../main/jobs/measures";
import { describe, extend, NO_TAIL } from "../../main/jobs/tail";
import { bytes, count, micros, millis, rate } from "../../main/ui/format";

test("figures show in the unit that fits, and counts keep every digit", () => {
  expect([micros(0.25), micros(999), micros(999.9), millis(90_000), millis(-1500)]).toEqual([
    "0.25 µs",
    "999 µs",
    "1 ms",
    "1.5 min",
    "-1.5 s",
  ]);
  expect([bytes("0"), bytes("1024"), bytes("1572864"), rate(12_340)]).toEqual(["0 B", "1 KiB", "1.5 MiB", "12.3K/s"]);
  expect(count("9007199254740993")).toBe("9,007,199,254,740,993");
});

test("a line breaks where the job did not run or a value is absent, and zero is a value", () => {
  const samples = [
    { timeMs: "1000", lagMs: 0 },
    { timeMs: "2000" },
    { timeMs: "3000", lagMs: 5 },
    { timeMs: "60000", lagMs: 7 },
  ];
  const lag = MEASURES.find((measure) => measure.title === "Lag");
  expect(plotOf(samples, lag)).toEqual([
    [1000, 2000, 3000, 4000, 60_000],
    [0, null, 5, null, 7],
  ]);
});

test("a job that reads a topic shows its unread messages", () => {
  const titles = (sample) => measuresOf([sample]).map((measure) => measure.title);
  expect(titles({})).toEqual(["Throughput", "Lag", "Latency"]);
  expect(titles({ unread: "0" })).toEqual(["Throughput", "Unread", "Latency"]);
  expect(titles({ unread: "7", lagMs: 1 })).toEqual(["Throughput", "Lag", "Unread", "Latency"]);
});

const answer = (column, texts, skipped = "0") => ({
  columns: [{ name: column, type: "BIGINT" }],
  rows: texts.map((text) => ({ cells: [{ text }] })),
  cursor: "c",
  skipped,
});
const textsOf = (tail) => tail.rows.map((row) => row.cells[0].text);

test("a tap keeps its newest rows, and adds up those skipped", () => {
  const many = Array.from({ length: 99 }, (_, at) => String(at + 3));
  const tail = extend(extend(NO_TAIL, answer("a", ["1", "2"], "4")), answer("a", many, "3"));
  expect([textsOf(tail).length, textsOf(tail)[0], textsOf(tail).at(-1), tail.skipped]).toEqual([100, "101", "2", 7n]);
});

test("a tap says since when it has rows, and starts anew after a gap", () => {
  const timeOf = (ms) => new Date(ms).toLocaleTimeString();
  const first = extend(NO_TAIL, { ...answer("a", ["1"], "4"), openedMs: "1000" });
  expect(describe(first).caption).toBe(`The last 100 since ${timeOf(1000)}, newest first.`);
  const again = extend(first, { ...answer("a", []), openedMs: "500000", gap: true });
  expect([textsOf(again), again.skipped]).toEqual([[], 0n]);
  expect(describe(again).empty).toContain(`No rows since ${timeOf(500000)}`);
  expect(describe(extend(first, { ...answer("a", []), closed: true })).empty).toContain("the job has ended");
  expect(describe(extend(NO_TAIL, answer("a", []))).empty).toBe("No rows yet.");
});

test("a tap drops rows that no longer fit its columns", () => {
  expect(textsOf(extend(extend(NO_TAIL, answer("a", ["1"])), answer("b", ["2"])))).toEqual(["2"]);
});
