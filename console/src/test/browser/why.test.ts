import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { cellsOf, openPage } from "./browser";
import { startServer } from "./server";

let server: Awaited<ReturnType<typeof startServer>>;
let browser: Awaited<ReturnType<typeof openPage>>;

beforeAll(async () => {
  server = await startServer();
  browser = await openPage();
});

afterAll(() => Promise.all([browser?.close(), server?.stop()]));

test("a click leads from an output to the row behind it, its rules and its earlier rows", async () => {
  const { page, faults } = browser;
  const times = [1, 2, 3, 4].map((second) => `2025-01-01T00:00:0${second}Z`);
  const payments = ["a,20", "b,900", "a,35", "a,60"].map((rest, at) => `${times[at]},${rest}\n`);
  writeFileSync(join(server.folder, "in.csv"), `ts,card,amount\n${payments.join("")}`);
  const query = `SELECT card, count(*) OVER w AS n, sum(amount) OVER w AS spent,
    rules(n > 2 AS velocity, amount > 500 AS large) AS reasons FROM payments
    WINDOW w AS (PARTITION BY card ORDER BY ts RANGE INTERVAL '1' MINUTE PRECEDING) WITH (TIMESTAMP = 'ts')`;
  const nodes = [
    { id: "payments", source: { path: "in.csv" } },
    { id: "check", sql: { query } },
    { id: "flags", sink: { path: "out.csv" } },
  ];
  const edges = [
    { from: "payments", to: "check" },
    { from: "check", to: "flags" },
  ];
  const text = JSON.stringify({ name: "fraud", graph: { nodes, edges } });
  await server.call("Apply", { files: [{ path: "fraud.millrace.json", text }] });
  await page.goto(`${await server.origin}/#token=${server.token}`);
  await page.goto(`${await server.origin}/#/jobs/fraud`);

  const asks = page.getByRole("button", { name: "Why?" });
  await expect.poll(() => asks.count()).toBe(4);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, "why-rows.png") });
  await asks.first().click();
  const why = page.getByRole("region", { name: "Explanation" });
  await expect.poll(() => why.getByRole("status").textContent()).toContain("Rules that held: velocity.");
  expect(await why.getByRole("heading", { level: 2 }).textContent()).toContain("Row 4 of “payments”");
  expect(await why.locator('dt:text-is("spent") + dd').first().textContent()).toBe("115");
  expect(await cellsOf(why.getByRole("table", { name: "n, spent counted 3 rows" }))).toEqual([
    [times[0], "a", "20"],
    [times[2], "a", "35"],
    [times[3], "a", "60"],
  ]);
  expect((await cellsOf(why.getByRole("table", { name: "Rules' outcomes" }))).map(([holds]) => holds)).toEqual([
    "holds",
    "no",
  ]);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, "why.png") });

  await why.getByRole("button", { name: "3", exact: true }).click();
  await expect.poll(() => why.getByRole("heading", { level: 2 }).textContent()).toContain("Row 3 of");
  await page.getByRole("textbox", { name: "Sequence" }).fill("99");
  await page.getByRole("button", { name: "Explain", exact: true }).click();
  await expect.poll(() => page.getByRole("alert").textContent()).toContain("there is no sequence 99");
  expect(faults).toEqual([]);
});
