// Drives the playground in headless Chromium. Arguments: the repository, and Chromium. `usher` is on the PATH.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const [repository, executablePath] = process.argv.slice(2);
const { chromium } = createRequire(`${repository}/policy/js/`)("playwright-core");
const address = pathToFileURL(`${repository}/target/npm/playground.html`).href;
const examples = JSON.parse(readFileSync(`${repository}/policy/js/playground/examples.json`, "utf8"));
const read = (path) => readFileSync(`${repository}/bundles/${path}`, "utf8");
const pod = (name, more = "") => `apiVersion: v1\nkind: Pod\nmetadata:\n  name: ${name}\n${more}spec:\n  containers:\n    - name: app\n      image: app`;

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const page = await browser.newPage({ viewport: { width: 1400, height: 950 } });
page.setDefaultTimeout(90_000);
const [requests, errors] = [[], []];
page.on("request", (request) => requests.push(request.url().split("#")[0]));
page.on("pageerror", (error) => errors.push(error));

const answered = () => page.locator("#answer[aria-busy=false]").waitFor({ state: "attached" });
const texts = (selector) => page.locator(selector).allTextContents();
const editor = (box) => page.locator(`#${box} .cm-content`);

async function shows(selector, ...expected) {
  await answered();
  const shown = (await texts(selector)).join("\n");
  for (const text of expected) assert.ok(shown.includes(text), `${selector} lacks ${text}: ${shown.slice(0, 2000)}`);
}

async function paste(box, text) {
  await editor(box).focus();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.press("Delete");
  await editor(box).evaluate((content, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    content.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);
}

async function pick(start) {
  await page.selectOption("#example", examples.find(({ title }) => title.startsWith(start)).title);
  await answered();
}

async function agreesWithTheCommandOnEveryExample() {
  for (const { title, task, files, complete, node, notice } of examples) {
    await pick(title);
    await shows("#notice", notice);
    await page.screenshot({ path: `${repository}/target/npm/playground-${task}.png` });
    const flags = [files.bundle && `--bundle=${files.bundle}`, files.cluster && `--cluster=${files.cluster}`, complete && "--complete"].filter(Boolean);
    const usher = (...words) => spawnSync("usher", [...words, ...flags], { cwd: `${repository}/bundles`, encoding: "utf8" });
    const json = (...words) => JSON.parse(usher(...words, "-o", "json").stdout);
    if (task === "check") {
      const findings = json("check", files.manifests).objects.flatMap((object) => object.findings);
      assert.deepEqual((await texts(".finding summary")).sort(), findings.map(({ severity, rule }) => `${severity === "deny" ? "denied" : "warning"}: ${rule}`).sort(), title);
      await shows("#answer", ...findings.flatMap(({ message, path }) => [...message.split("; "), path]));
      const changed = (diff) => diff.split("\n").filter((line) => /^[-+](?![-+]{2} )/.test(line));
      // After a denial the command prints no patch.
      const mutated = usher("mutate", files.manifests, "--diff");
      if (mutated.status === 0) assert.deepEqual(changed((await texts(".diff")).join("")), changed(mutated.stdout), title);
      else await shows("#summary", "Denied");
    } else if (task === "policy") {
      const { changes } = json("preview-policy", files.newBundle);
      await shows("#answer", ...changes.map(({ kind, namespace, name, before, after }) => `${kind} ${namespace}/${name}: ${before} → ${after}`));
      await shows("#summary", `changes ${changes.length} of`);
    } else if (task === "place") {
      const [{ best, scores, rejected }] = json("place", files.manifests).pods;
      await shows(".node", ...best.map((name) => `${name}: score ${scores[name].total}, best`), ...Object.values(rejected).flat());
    } else if (task === "drain") {
      const { blocked, pending } = json("preview-drain", node);
      await shows("#answer", ...Object.keys(blocked).map((name) => `Never evicted: 1 pod of ${name}`), ...Object.keys(pending));
      await shows(".pod.goes", "shop/web-7d9f-t5w");
    } else if (task === "apply") {
      const workloads = Object.entries(json("preview-apply", files.manifests).workloads);
      await shows("#answer", ...workloads.map(([name, { updated, old, pending }]) => `${name}: ${updated} updated, ${old} old, ${pending} Pending`));
    } else {
      assert.equal(usher("preview-delete", "sts/db", "-n", "shop", "--exit-code").status, 1);
      await shows("#summary", "refused");
    }
  }
}

async function keepsWork() {
  await pick("Starter");
  await paste("manifests", pod("mine"));
  await page.reload();
  await shows("#manifests", "name: mine");
  await pick("Gt and Lt");
  await page.goBack();
  await editor("manifests").filter({ hasText: "name: mine" }).waitFor();

  await page.click("#share");
  await page.locator("#link").waitFor();
  const link = await page.inputValue("#link");
  await page.goto("about:blank");
  await page.goto(link.slice(0, -20));
  await shows("#summary", "link is damaged");
  await page.goto(link);
  await editor("manifests").filter({ hasText: "name: mine" }).waitFor();
  await shows("#summary", "Allowed");
}

async function neverShowsGreenForNothing() {
  const policy = read("examples/shop-deny.yaml");
  for (const [manifests, bundle, cause] of [
    ["", "", "the Manifests box is empty"],
    [policy, pod("a"), "holds a Pod, which belongs in Manifests"],
    [`${policy}---\n${pod("a")}`, "", "Move it to the Bundle box"],
    [pod("a"), "kind: [", "the Bundle box has an error"],
    ["#".repeat(4_000_001), "", "4,000,000 characters"],
  ]) {
    await paste("manifests", manifests);
    await paste("bundle", bundle);
    await shows("#summary.deny", "Nothing was checked", cause);
  }
  await paste("manifests", pod("a"));
  await paste("bundle", `${policy}      - {names: [shop], allowed: [batch]}\n`);
  await shows("#answer", "policy-shadowed", "Bundle, line 8");
}

async function previewsDeletes() {
  await pick("A delete");
  await shows("#answer", "a Policy protects PersistentVolumeClaim shop/data-db-0");
  await paste("bundle", "");
  await shows("#summary", "The delete takes");
  const owned = (uid) => `  uid: ${uid}\n  ownerReferences: [{apiVersion: v1, kind: Pod, name: owner, uid: o}, {apiVersion: v1, kind: Pod, name: unseen, uid: u}]\n`;
  await paste("cluster", `${pod("owner", "  namespace: lab\n  uid: o\n")}\n---\n${pod("child", `  namespace: lab\n${owned("c")}`)}`);
  await shows("#summary", "takes 2 objects");
  assert.deepEqual(await texts("#target option"), ["Pod lab/owner", "Pod lab/child"]);
  await page.locator("#complete").press("Space");
  await shows("#summary", "takes 1 object");

  await pick("Starter");
  await paste("manifests", `${pod("owner", "  uid: o\n")}\n---\n${pod("child", owned("c"))}`);
  await shows("#answer", "unseen", "in the Cluster box");
  const remarks = (await texts(".finding > p")).join();
  assert.ok(!remarks.includes('"owner"') && !remarks.includes("--"), remarks);
}

async function takesMuchText() {
  await pick("Starter");
  const many = (count) => Array.from({ length: count }, (_, index) => `${pod(`app-${index}`)}\n  priorityClassName: gone\n`).join("---\n");
  await paste("manifests", many(14_000));
  // The page's own thread is free while the worker judges.
  await page.keyboard.type("# typed");
  assert.deepEqual([await page.getAttribute("#answer", "aria-busy"), (await texts("#manifests .cm-line")).at(-1)], ["true", "# typed"]);
  await shows("#summary", "14000 objects checked");
  await shows("#answer", "more, which are not shown");
  assert.equal(await page.locator(".finding").count(), 100);

  await paste("bundle", read("common-presets/presets.yaml"));
  await paste("manifests", pod("a"));
  await shows(".diff", "+      env:");
  assert.deepEqual(await texts(".diff .removed"), []);
}

async function worksByKeyboard() {
  await pick("Starter");
  await page.focus("#example");
  const stops = [];
  for (let stop = 0; stop < 9; stop++) {
    await page.keyboard.press("Tab");
    stops.push(await page.evaluate(() => (document.activeElement.matches("summary, .finding button") ? document.activeElement.localName : document.activeElement.closest("[id]").id)));
  }
  assert.deepEqual(stops, ["share", "task", "namespace", "complete", "manifests", "bundle", "cluster", "summary", "button"]);
  await page.keyboard.press("Enter");
  await page.keyboard.type("#");
  await shows("#manifests", "#            - name: DB_PORT");
  await page.keyboard.press("Backspace");
  await answered();
  await page.locator("#manifests .cm-lintRange-warning").first().waitFor();
  await page.locator(".finding summary").press("Enter");
  await page.locator(".finding details[open]").filter({ hasText: "set the same field differently" }).waitFor();
}

async function keepsMarkupAsText() {
  const markup = "<img src=x onerror=document.title=1>";
  await pick("Starter");
  await paste("manifests", `${pod(`"${markup}"`)}\n  priorityClassName: "${markup}"`);
  await shows("#answer", markup);
  await pick("A drain");
  await paste("cluster", `---\n{apiVersion: v1, kind: Node, metadata: {name: "${markup}"}}`);
  await shows("#summary", markup);
  await page.click("#share");
  await page.locator("#link").waitFor();
  await page.goto(await page.inputValue("#link"));
  await shows(".node", markup);
  assert.equal(await page.locator("img[src=x]").count(), 0);
}

async function fitsAPhone() {
  await page.setViewportSize({ width: 360, height: 640 });
  for (const title of ["Starter", "A ranking", "A delete"]) {
    await pick(title);
    await page.evaluate(() => scrollTo(0, 0));
    const { y, height } = await page.locator("#summary").boundingBox();
    assert.ok(y + height <= 640 && await page.evaluate(() => document.documentElement.scrollWidth) <= 360, title);
  }
  await page.screenshot({ path: `${repository}/target/npm/playground-phone.png` });
}

try {
  await page.goto(address);
  const tests = [agreesWithTheCommandOnEveryExample, keepsWork, neverShowsGreenForNothing, previewsDeletes, takesMuchText, worksByKeyboard, keepsMarkupAsText, fitsAPhone];
  for (const test of tests) {
    await test().catch((error) => errors.push(`${test.name}: ${error.stack}`));
  }
  assert.deepEqual([errors, requests.filter((url) => url !== address && !/^(blob|data):/.test(url))], [[], []]);
} finally {
  await browser.close();
}
