// Reads the boxes, makes sure that each text is in the right one, and loads them.
import { Usher, parse, rules } from "usher-policy";
import { BOXES, MAX_LENGTH, TITLES } from "../work.js";

/** @import { Finding, KubernetesObject, TextReport } from "usher-policy" */
/** @import { Answer, Box, Remark, Work } from "../types.js" */

/** The input cannot be judged, and the message says why. */
export class Unusable extends Error {}

/** @param {KubernetesObject} object */
const isPolicy = ({ apiVersion, kind }) => kind === "Policy" && apiVersion?.startsWith("usher.dev/");

/** @param {KubernetesObject} object */
export const isRule = (object) => isPolicy(object) || ["PodPreset", "ClusterPodPreset", "PodDefault", "PriorityClass", "ClusterInfo"].includes(object.kind ?? "");

export class Session {
  /** @type {Record<Box, KubernetesObject[]>} */
  objects = { manifests: [], bundle: [], newBundle: [], cluster: [] };
  /** @type {Remark[]} */
  remarks = [];
  /** @type {Answer["choices"]} */
  choices;
  /** @type {Usher[]} */
  #instances = [];
  #rules = new Map(rules().map((rule) => [rule.id, rule]));

  /** @param {Work} work */
  constructor(work) {
    this.work = work;
    this.options = { namespace: work.namespace.trim() || "default", complete: work.complete };
  }

  read() {
    const boxes = BOXES[this.work.task];
    for (const box of boxes) {
      if (this.work[box].length > MAX_LENGTH) throw new Unusable(`the ${TITLES[box]} box is over the limit of ${MAX_LENGTH.toLocaleString("en")} characters`);
      this.objects[box] = this.#within(box, () => parse(this.work[box]));
    }
    for (const box of /** @type {const} */ (["bundle", "newBundle"])) {
      const stray = this.objects[box].find((object) => !isRule(object));
      const home = boxes.includes("manifests") ? "Manifests" : "Cluster";
      if (stray) throw new Unusable(`the ${TITLES[box]} box holds a ${stray.kind}, which belongs in ${home}. It takes Policies, presets and PriorityClasses`);
    }
    if (this.objects.manifests.some(isPolicy)) throw new Unusable("a Policy under Manifests has no effect. Move it to the Bundle box");
    if (boxes.includes("manifests")) this.require("manifests", "a Pod or a workload");
    if (this.work.task !== "check") this.require("cluster", "the objects that exist");
  }

  /**
   * @param {Box} box
   * @param {string} what
   */
  require(box, what) {
    if (this.objects[box].length === 0) throw new Unusable(`the ${TITLES[box]} box is empty. Put ${what} there`);
  }

  /**
   * Names the box in an error, and marks its line.
   * @template T
   * @param {Box} box
   * @param {() => T} work
   */
  #within(box, work) {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Error) || error.name !== "UsherError") throw error;
      this.remarks.push({ severity: "deny", message: error.message, box, line: Number(error.message.match(/^line (\d+)/)?.[1]) || undefined });
      throw new Unusable(`the ${TITLES[box]} box has an error`);
    }
  }

  /**
   * @param {Finding} finding
   * @param {string} object
   * @returns {Remark}
   */
  remarkOf({ severity, rule, message, help, path }, object) {
    return { severity, message, help, rule: this.#rules.get(rule), subject: [object, path].filter(Boolean).join(", ") };
  }

  /**
   * @param {TextReport} report
   * @param {Box} box
   * @returns {Remark[]}
   */
  remarksOf({ warnings, findings }, box) {
    const lost = warnings.map((message) => ({ severity: /** @type {const} */ ("warn"), message, box }));
    return [...lost, ...findings.map((finding) => ({ ...this.remarkOf(finding, finding.object), box, line: finding.line }))];
  }

  #instance() {
    const usher = new Usher();
    this.#instances.push(usher);
    return usher;
  }

  /**
   * The cluster under one of the bundles.
   * @param {"bundle" | "newBundle"} box
   */
  load(box = "bundle") {
    const { namespace } = this.options;
    const report = this.#instance().checkText(this.work[box], { namespace });
    this.remarks = this.remarks.concat(this.remarksOf(report, box));
    if (!report.allowed) throw new Unusable(`the ${TITLES[box]} box has an error`);

    const usher = this.#instance();
    this.#within(box, () => usher.load(this.objects[box], { namespace }));
    // An object with a uid exists already, and so can be another's owner.
    const stored = this.objects.manifests.filter((object) => object.metadata?.uid && !isRule(object));
    const warnings = this.#within("cluster", () => usher.load([...stored, ...this.objects.cluster], { origin: "cluster", namespace }));
    this.remarks = this.remarks.concat(warnings.map((finding) => ({ ...this.remarkOf(finding, ""), box: "cluster" })));
    return usher;
  }

  /**
   * Fills a list on the page, and gives the entry that is chosen in it.
   * @param {"node" | "target"} control
   * @param {[string, string][]} entries
   */
  choose(control, entries) {
    const chosen = (entries.find(([value]) => value === this.work[control]) ?? entries[0])?.[0] ?? "";
    this.choices = { control, entries, chosen };
    return chosen;
  }

  free() {
    for (const usher of this.#instances) usher.free();
  }
}

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
