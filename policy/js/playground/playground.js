// Whatever is pasted reaches the page through text nodes only.
import { Usher, initSync, parse } from "./usher.js";

/** @typedef {import("./usher.js").KubernetesObject} KubernetesObject */

/** @param {string} id */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * @param {string} tag
 * @param {string} className
 * @param {(string | Node)[]} children
 */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/**
 * Names the editor in an error.
 * @template T
 * @param {string} editor
 * @param {() => T} work
 */
function within(editor, work) {
  try {
    return work();
  } catch (error) {
    throw new Error(`${editor}: ${error instanceof Error ? error.message : error}`);
  }
}

/** @param {import("./usher.js").TextReport} report */
function showReport({ allowed, findings, warnings, diff }) {
  const count = findings.length + warnings.length;
  const verdict = `${allowed ? "Allowed" : "Denied"}, with ${count || "no"} finding${count === 1 ? "" : "s"}.`;
  byId("summary").replaceChildren(element("strong", allowed ? "good" : "deny", verdict));
  const items = findings.map(({ severity, rule, line, object, path, message, help }) =>
    element("li", severity, element("strong", "", `${severity === "deny" ? "denied" : "warning"}: ${rule}`),
      element("span", "", message), element("span", "faint", `line ${line}, ${object}, ${path}`), element("span", "", `Help: ${help}`)));
  byId("findings").replaceChildren(...warnings.map((warning) => element("li", "warn", warning)), ...items);
  /** @type {Record<string, string>} */
  const styles = { "+": "added", "-": "removed", "@": "faint" };
  const lines = (diff.trimEnd() || "Nothing changes.").split("\n");
  byId("diff").replaceChildren(...lines.map((line) => element("span", styles[line[0]] ?? "", `${line}\n`)));
}

/**
 * Lists the objects to choose from, and keeps the choice if it is still there.
 * @param {KubernetesObject[]} objects
 */
function offerTargets(objects) {
  const chosen = byId("target").value;
  const options = objects.map(({ apiVersion = "", kind, metadata }) => {
    const group = apiVersion.split("/").slice(0, -1).join();
    const value = JSON.stringify([`${kind}.${group}/${metadata?.name}`, metadata?.namespace ?? byId("namespace").value]);
    return new Option(`${kind}/${metadata?.name}`, value, false, value === chosen);
  });
  byId("target").replaceChildren(...options);
}

/** @param {KubernetesObject[]} objects */
function showTree(objects) {
  offerTargets(objects);
  if (objects.length === 0) return;
  const cluster = new Usher();
  try {
    cluster.load(objects, { origin: "cluster", namespace: byId("namespace").value });
    const [target, namespace] = JSON.parse(byId("target").value);
    const cascade = /** @type {import("./usher.js").Cascade} */ (byId("cascade").value) || undefined;
    const { objects: affected, notes } = cluster.previewDelete(target, { namespace, cascade, complete: true });
    const below = affected.map(() => element("ul", ""));
    affected.forEach(({ key, fate, order, reason, parent }, position) => {
      const outcome = element("strong", fate, order ? `deleted #${order}` : fate);
      const item = element("li", "", `${key.kind}/${key.name} `, outcome, reason && `: ${reason}`, below[position]);
      if (fate !== "unrelated") (parent === null ? byId("tree") : below[parent]).append(item);
    });
    byId("tree").append(...notes.map((note) => element("li", "faint", `Note: ${note}`)));
  } catch (error) {
    byId("tree").replaceChildren(element("li", "deny", error instanceof Error ? error.message : String(error)));
  } finally {
    cluster.free();
  }
}

function update() {
  for (const id of ["findings", "diff", "tree"]) byId(id).replaceChildren();
  const usher = new Usher();
  const namespace = byId("namespace").value;
  try {
    within("Bundle", () => usher.load(parse(byId("bundle").value), { namespace }));
    const objects = within("Manifests", () => parse(byId("manifests").value));
    try {
      usher.load(objects, { origin: "manifest", namespace });
    } catch {
      // An invalid preset or class among the manifests is denied below, with its line.
    }
    showReport(usher.checkText(byId("manifests").value, { namespace }));
    showTree(objects.filter(({ metadata }) => metadata?.name));
  } catch (error) {
    byId("summary").replaceChildren(element("strong", "deny", error instanceof Error ? error.message : String(error)));
  } finally {
    usher.free();
  }
}

/** @type {{module: string, examples: {name: string, bundle: string, manifests: string}[]}} */
const data = JSON.parse(byId("data").textContent ?? "");

function showExample() {
  const example = data.examples.find(({ name }) => name === byId("example").value);
  byId("bundle").value = example?.bundle ?? "";
  byId("manifests").value = example?.manifests ?? "";
  update();
}

initSync({ module: await WebAssembly.compile(Uint8Array.from(atob(data.module), (character) => character.charCodeAt(0))) });
byId("example").append(...data.examples.map(({ name }) => new Option(name, name, false, name === "starter")));
byId("example").addEventListener("change", showExample);
for (const id of ["manifests", "bundle", "namespace", "target", "cascade"]) byId(id).addEventListener("input", update);
showExample();
