// Pictures of nodes and their pods.
import { element, firstOf } from "./element.js";

/** @import { Course, Forecast } from "usher-policy" */
/** @typedef {{name: string, change: keyof typeof CHANGES}} Pod */
/** @typedef {{title: string, className?: string, about?: Node[], pods: Pod[]}} NodeBox */

const [MAX_NODES, MAX_PODS, MAX_WORKLOADS] = [60, 15, 10];
const CHANGES = { stays: "", goes: " goes", starts: " starts", waits: " waits" };

/** @param {NodeBox[]} boxes */
function picture(boxes) {
  return element("ul", "nodes", firstOf(boxes, MAX_NODES, ({ title, className = "", about = [], pods }) => {
    const changedFirst = pods.toSorted((a, b) => Number(a.change === "stays") - Number(b.change === "stays"));
    const chips = firstOf(changedFirst, MAX_PODS, ({ name, change }) => element("li", `pod ${change}`, [name + CHANGES[change]]));
    return element("li", `node ${className}`, [element("strong", "", [title]), ...about, element("ul", "", chips)]);
  }));
}

/** @type {(names: string[] | undefined, change: Pod["change"]) => Pod[]} */
const podsThat = (names, change) => (names ?? []).map((name) => ({ name, change }));

/** @type {(pods: Pod[]) => NodeBox[]} */
const pendingBox = (pods) => (pods.length > 0 ? [{ title: "Pending", className: "out", pods }] : []);

/**
 * The scores are those of each workload's first pod.
 * @param {Forecast} forecast
 * @param {Map<string, string[]>} running
 */
export function rankingView({ nodes, causes, workloads }, running) {
  return firstOf(workloads.filter(({ pods }) => pods.length > 0 && !pods[0].refusal), MAX_WORKLOADS, ({ key, pods }) => {
    const { feasible, totals, scores, best, rejected } = pods[0];
    const max = scores.reduce((sum, { weight }) => sum + 100 * weight, 0);
    const namesOn = (/** @type {number | null} */ node) => pods.filter(({ assumed }) => assumed === node).map(({ name }) => name);
    const podsOn = (/** @type {number} */ node) => [...podsThat(namesOn(node), "starts"), ...podsThat(running.get(nodes[node]), "stays")];
    const ranked = feasible.map((node, index) => ({ node, index })).toSorted((a, b) => totals[b.index] - totals[a.index]);
    const fitting = ranked.map(({ node, index }) => ({
      title: `${nodes[node]}: score ${totals[index]}${best.includes(node) ? ", best" : ""}`,
      className: best.includes(node) ? "best" : "",
      about: [
        Object.assign(element("meter", ""), { max, value: totals[index], ariaLabel: "score" }),
        ...scores.map((plugin) => element("div", "faint", [`${plugin.plugin} ${plugin.scores[index]} × ${plugin.weight}`])),
      ],
      pods: podsOn(node),
    }));
    const ruledOut = [...Map.groupBy(rejected, ({ node }) => node)].map(([node, reasons]) => ({
      title: `${nodes[node]}: does not fit`,
      className: "out",
      about: reasons.map(({ cause, detail }) => element("div", "deny", [[causes[cause], detail].filter(Boolean).join(": ")])),
      pods: podsOn(node),
    }));
    const boxes = [...pendingBox(podsThat(namesOn(null), "waits")), ...fitting, ...ruledOut];
    return element("section", "", [element("h2", "", [`${key.kind} ${key.name}`]), picture(boxes)]);
  }, "p");
}

/**
 * @param {Course} course
 * @param {Map<string, string[]>} running
 */
export function courseView({ pods, timeline }, running) {
  const byNode = Map.groupBy(pods, ({ node }) => node);
  const takingPart = new Set(pods.map(({ name }) => name));
  const boxes = [...running].map(([node, names]) => ({
    title: node,
    pods: [...(byNode.get(node) ?? []), ...podsThat(names.filter((name) => !takingPart.has(name)), "stays")],
  }));
  const changes = (/** @type {NodeBox} */ box) => Number(box.pods.some(({ change }) => change !== "stays"));
  return [
    element("h2", "", ["The nodes at the end"]),
    picture([...boxes, ...pendingBox(byNode.get(null) ?? [])].toSorted((a, b) => (boxes.length > MAX_NODES ? changes(b) - changes(a) : 0))),
    element("ol", "", timeline.map((step) => element("li", "", [step]))),
  ];
}
