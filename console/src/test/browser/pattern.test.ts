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

test("a pattern is built in its form, previewed, deployed and explained", async () => {
  const { page, faults } = browser;
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const field = (label: string) => page.getByLabel(label, { exact: true });
  async function shoot(name: string) {
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  }
  const payments = ["a,1", "b,900", "a,1.5", "a,0.5", "a,700"].map((rest, at) => `2025-01-01T00:00:0${at}Z,${rest}\n`);
  writeFileSync(join(server.folder, "in.csv"), `ts,card,amount\n${payments.join("")}`);
  await page.goto(`${await server.origin}/#token=${server.token}`);
  await page.getByRole("link", { name: "Build a pipeline", exact: true }).click();
  await button("Source").click();
  await field("Path").fill("in.csv");
  await field("Time").fill("ts");

  await button("Pattern").click();
  await field("By").fill("card");
  await field("Pattern").fill("small{3,} large");
  await field("Define").fill("small AS amount < 2\nlarge AS amuont > 500");
  await expect.poll(() => field("Problems").textContent()).toContain("Did you mean 'amount'?");
  expect(await field("Define").getAttribute("aria-invalid")).toBe("true");
  expect(await field("Pattern").getAttribute("aria-invalid")).toBe("false");
  await field("Define").fill("small AS amount < 2\nlarge AS amount > 500");
  await field("Measures").fill("count(small.*) AS tries\nlarge.amount AS amount");
  await field("Within").fill("10m");
  await button("Inspector").click();
  await expect.poll(() => field("Verdict").textContent()).toBe("Valid");
  await button("Preview").click();
  await expect.poll(() => cellsOf(field("Preview rows"))).toEqual([["a", "3", "700"]]);
  await field("Node match").click();
  await shoot("pattern-form");

  await button("Deploy…").click();
  await button("Apply").click();
  await page.waitForURL(/#\/jobs\/./);
  await page.getByText("small{3,} large within 10m").waitFor();
  await page.getByRole("cell", { name: "700", exact: true }).waitFor();
  await button("Why?").click();
  const match = page.getByRole("table", { name: "The match, of 4 rows" });
  await expect.poll(() => match.getByRole("button").allTextContents()).toEqual(["1", "3", "4", "5"]);
  expect((await cellsOf(match)).map(([variable]) => variable)).toEqual(["small", "small", "small", "large"]);
  await match.scrollIntoViewIfNeeded();
  await shoot("pattern-job");
  expect(faults).toEqual([]);
});
