import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, type Locator } from "playwright-core";

function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found =
    process.env.CHROMIUM ??
    ["chromium", "chromium-browser"].flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!found) throw new Error("chromium is not on PATH: install it, or give its path in CHROMIUM.");
  return found;
}

/** Opens a headless page, and records all that it asks for, is answered, and gets wrong. */
export async function openPage() {
  const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(30_000);
  const requests: string[] = [];
  const answers: Promise<string>[] = [];
  const faults: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  page.on("requestfinished", (request) => {
    // A body is gone once its page has been left.
    answers.push(
      request
        .response()
        .then((response) => response.text())
        .catch(() => ""),
    );
  });
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    // A request that the content policy blocks shows only here. Refused calls are the tests' own doing.
    if (message.type() === "error" && !message.text().includes("the server responded with a status of 4"))
      faults.push(message.text());
  });
  return { page, requests, answers, faults, close: () => browser.close() };
}

/** The texts of a table's body, row by row. */
export const cellsOf = (table: Locator) =>
  table
    .locator("tbody tr")
    .evaluateAll((rows) => rows.map((row) => [...row.querySelectorAll("td")].map((cell) => cell.textContent)));
