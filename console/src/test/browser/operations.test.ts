import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { openPage } from "./browser";
import { programs, startDatabase } from "./database";
import { closingPort, startServer } from "./server";

// What an operator sees when something goes wrong.

let server: Awaited<ReturnType<typeof startServer>>;
let browser: Awaited<ReturnType<typeof openPage>>;
let page: Page;

const button = (name: string) => page.getByRole("button", { name, exact: true });
const field = (label: string) => page.getByLabel(label, { exact: true });
const textOf = (locator: Locator) => expect.poll(() => locator.textContent());
const total = (label: string) => textOf(page.locator(`dt:text-is("${label}") + dd`));
const inFolder = (name: string) => join(server.folder, name);
const visit = async (route: string) => page.goto(`${await server.origin}/#/${route}`);

function sums(name: string, sink: object, aggregate = "sum(n) AS n") {
  const nodes = [
    { id: "in", source: { path: "in.csv", follow: true } },
    { id: "sum", aggregate: { by: ["k"], aggregates: [aggregate] } },
    { id: "out", sink },
  ];
  const edges = [
    { from: "in", to: "sum" },
    { from: "sum", to: "out" },
  ];
  return JSON.stringify({ name, graph: { nodes, edges } });
}

async function apply(text: string) {
  const answer = await server.call("Apply", { files: [{ path: "p.millrace.json", text }], allowLoss: true });
  expect(answer.changes.map((change) => change.error)).toEqual([""]);
}

/** Saves the screen where SCREENSHOTS names a folder. */
async function shoot(name: string) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
}

beforeAll(async () => {
  server = await startServer();
  browser = await openPage();
  page = browser.page;
  await page.goto(`${await server.origin}/#token=${server.token}`);
});

beforeEach(() => writeFileSync(inFolder("in.csv"), "k,n\na,1\na,2\n"));

afterEach(async () => {
  await page.goto("about:blank");
  for (const { name } of (await server.call("ListJobs", {})).jobs) await server.call("DeleteJob", { name });
});

afterAll(() => Promise.all([browser?.close(), server?.stop()]));

test.skipIf(!programs)(
  "in an outage the list names the connection, and rows wait until they are committed",
  async () => {
    const database = await startDatabase();
    try {
      database.query("CREATE TABLE sums (k text, n bigint)");
      await server.call("SaveConnection", {
        name: "books",
        kind: "DATABASE",
        address: database.url,
        settings: { user: "ann" },
      });
      await apply(sums("sums", { connection: "books", table: "sums" }));
      await visit("jobs");
      await total("Rows out").toBe("2");

      database.kill();
      appendFileSync(inFolder("in.csv"), "a,4\na,8\na,16\n");
      await textOf(field("State")).toBe("Waiting");
      await textOf(page.getByRole("article")).toMatch(
        /Waiting for “out” \(connection books\) since \d+ \w+ \d+, [\d:]{8}.*127\.0\.0\.1/,
      );
      await total("Rows waiting").toBe("3");
      await total("Rows out").toBe("2");
      await shoot("outage");

      await button("Delete sums").click();
      await textOf(page.getByRole("dialog")).toContain("Unwritten: 3 rows");
      await button("Cancel").click();
      database.start();
      await textOf(field("State")).toBe("Running");
      await total("Rows out").toBe("5");
      await total("Rows waiting").toBe("0");
      expect(database.query("SELECT string_agg(n::text, ' ' ORDER BY n) FROM sums")).toBe("1 3 7 15 31");

      await visit("jobs/sums");
      await page.getByRole("tab", { name: "Warnings" }).click();
      await textOf(page.getByRole("tabpanel")).toMatch(/^\d+ \w+ \d+, [\d:]{8} {2}'out' goes on/);
      await visit("connections");
      await button("Check books").click();
      await textOf(page.getByRole("row", { name: /^books/ })).toMatch(/Healthy.*Checked on \d+ \w+/);
    } finally {
      database.remove();
    }
  },
);

test("a stale plan is replaced by the new one, whose losses need consent", async () => {
  await visit("builder");
  await page.locator("input[type=file]").setInputFiles({
    name: "sums.millrace.json",
    mimeType: "application/json",
    buffer: Buffer.from(sums("sums", { path: "sums.csv" }, "sum(n) AS total")),
  });
  await field("Node sum").waitFor();
  await button("Deploy…").click();
  const dialog = page.getByRole("dialog");
  await textOf(dialog).toContain("Creates the job");
  await apply(sums("sums", { path: "sums.csv" }));
  const written = () => readFileSync(inFolder("sums.csv"), "utf8");
  await expect.poll(written).toBe("k,n\na,1\na,3\n");

  await button("Apply").click();

  await textOf(dialog).toMatch(/Replaces the job.*Nothing was changed/);
  await textOf(field("Losses")).toContain("sums.csv would be replaced");
  expect(await button("Apply").isDisabled()).toBe(true);
  expect(written()).toBe("k,n\na,1\na,3\n");
  await shoot("stale");
  await page.getByLabel("I accept these losses").check();
  await button("Apply").click();
  await page.waitForURL(/#\/jobs\/sums/);
  appendFileSync(inFolder("in.csv"), "a,4\n");
  await expect.poll(written).toBe("k,total\na,7\n");
});

test("a frozen server's jobs are unknown, and a call under way can't be cancelled", async () => {
  await apply(sums("sums", { path: "frozen.csv" }));
  await visit("jobs");
  await textOf(field("State")).toBe("Running");
  await button("Delete sums").click();

  server.freeze();
  try {
    await button("Delete").click();
    expect(await button("Cancel").isDisabled()).toBe(true);
    await page.keyboard.press("Escape");
    await page.keyboard.press("Escape");
    await textOf(field("State")).toBe("Unknown");
    await textOf(page.locator(".page > .notice")).toMatch(/doesn't answer.*as of \d/);
    expect(await page.getByRole("dialog").isVisible()).toBe(true);
  } finally {
    server.thaw();
  }

  await page.getByText("No jobs yet").waitFor();
});

test("a job's rules show their hits", async () => {
  const nodes = [
    { id: "in", source: { path: "in.csv", follow: true } },
    { id: "hit", filter: { expression: "rules(n > 1 AS large, n > 0 AS any) <> '[]'" } },
  ];
  await apply(JSON.stringify({ name: "scored", graph: { nodes, edges: [{ from: "in", to: "hit" }] } }));
  await visit("jobs/scored");
  await page.getByRole("tab", { name: /Rules/ }).click();
  const rules = page.getByRole("table", { name: "Rules" }).locator("tbody");
  await textOf(rules).toBe("large1hit/rulesany2hit/rules");

  appendFileSync(inFolder("in.csv"), "a,4\n");

  await textOf(rules).toBe("large2hit/rulesany3hit/rules");
  await shoot("rules");
});

test("a second click on Stop doesn't start the job", async () => {
  await apply(sums("sums", { path: "twice.csv" }));
  await visit("jobs");
  const { x, y, width, height } = await button("Stop sums").boundingBox();
  const click = () => page.mouse.click(x + width / 2, y + height / 2);
  const before = browser.requests.length;

  await Promise.all([page.waitForResponse(/StopJob/), click()]);
  await page.waitForResponse(/ListJobs/);
  await click();

  await button("Start sums").waitFor();
  await textOf(field("State")).toBe("Stopped");
  expect(browser.requests.slice(before).filter((url) => url.endsWith("StartJob"))).toEqual([]);
  expect(await button("Skip rows of sums").count()).toBe(0);
});

test("only the row at fault is skipped, and its error leaves the job", async () => {
  await apply(sums("sums", { path: "skipped.csv" }));
  appendFileSync(inFolder("in.csv"), "a,lots\na,4\n");
  await visit("jobs");
  await textOf(page.getByRole("alert")).toMatch(/Failed at “in” on .*lots/);

  await button("Skip rows of sums").click();
  await button("Skip and start").click();
  // The dialog shows the error until the start has answered, which can be after the page has seen the job run.
  await page.getByRole("dialog").waitFor({ state: "detached" });

  await textOf(field("State")).toBe("Running");
  await total("Rows out").toBe("3");
  expect(await page.locator(".notice").count()).toBe(0);
});

test("no page scrolls sideways on a phone", async () => {
  const name = "a_pipeline_with_a_long_name_that_has_no_place_to_break";
  await server.call("SaveConnection", {
    name,
    kind: "KAFKA",
    address: Array(4)
      .fill(`127.0.0.1:${(await closingPort()).port}`)
      .join(),
  });
  await apply(sums(name, { path: "phone.csv" }));
  appendFileSync(inFolder("in.csv"), "a,lots\n");
  await page.setViewportSize({ width: 360, height: 740 });
  const pages = {
    jobs: "Failed at",
    [`jobs/${name}`]: "Live rows",
    builder: "Problems",
    editor: "Problems",
    connections: name,
  };
  for (const [route, text] of Object.entries(pages)) {
    await visit(route);
    await page.getByText(text).first().waitFor();
    await shoot(`phone-${route.slice(0, 6).replace("/", "-")}`);
    const scrolling = await page.evaluate(() =>
      [...document.querySelectorAll("html, main, .card, .panel, .toolbar, [role=tabpanel]")]
        .filter((box) => box.scrollWidth > box.clientWidth)
        .map((box) => `${box.tagName}.${box.className}`),
    );
    expect(scrolling, route).toEqual([]);
  }
});
