// Drives the playground in headless Chromium, by keyboard. Arguments: the repository, and Chromium.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [repository, executablePath] = process.argv.slice(2);
const { chromium } = createRequire(`${repository}/policy/js/`)("playwright-core");
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
try {
  const page = await browser.newPage({ viewport: { width: 1400, height: 950 } });
  const [requests, errors] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => errors.push(error));
  const address = pathToFileURL(`${repository}/target/npm/playground.html`).href;
  await page.goto(address);
  const shows = (id, text) => page.locator(`#${id}`).filter({ hasText: text }).waitFor();
  await shows("findings", "preset-conflict");
  await shows("diff", "+            - name: DB_HOST");
  await page.screenshot({ path: `${repository}/target/npm/playground.png` });

  await page.keyboard.press("Tab");
  await page.keyboard.type("protect");
  const order = [];
  for (let stop = 0; stop < 6; stop++) {
    await page.keyboard.press("Tab");
    order.push(await page.evaluate(() => document.activeElement.id));
  }
  assert.deepEqual(order, ["namespace", "manifests", "bundle", "diff", "target", "cascade"]);
  await page.keyboard.type("fore");
  await shows("tree", "the finalizer example.com/backup holds it");
  await page.screenshot({ path: `${repository}/target/npm/playground-tree.png` });

  const markup = "<img src=x onerror=document.title=1>";
  await page.fill("#manifests", `apiVersion: v1\nkind: Pod\nmetadata: {name: "${markup}"}\nspec: {priorityClassName: "${markup}"}`);
  await shows("findings", markup);
  await shows("tree", markup);
  assert.equal(await page.locator("img").count(), 0);
  await page.fill("#bundle", "kind: [");
  await shows("summary", "Bundle: line");
  assert.deepEqual([requests, errors], [[address], []]);
} finally {
  await browser.close();
}
