// Placements, rollouts, drains and deletes.
import { Unusable, counted } from "./session.js";

/** @import { Cascade, Course, HeldPods } from "usher-policy" */
/** @import { Answer } from "../types.js" */
/** @import { Session } from "./session.js" */

/** @param {Session} session */
function nodesOf({ objects: { cluster }, options }) {
  /** @type {Map<string, string[]>} */
  const nodes = new Map(cluster.filter(({ kind }) => kind === "Node").map(({ metadata }) => [metadata?.name ?? "", []]));
  for (const { kind, metadata, spec } of cluster) {
    if (kind === "Pod") nodes.get(spec?.nodeName)?.push(`${metadata?.namespace ?? options.namespace}/${metadata?.name}`);
  }
  if (nodes.size === 0) throw new Unusable("the Cluster box holds no Node");
  return nodes;
}

/** @param {string[]} notes */
const noted = (notes) => [...new Set(notes)].map((note) => `Note: ${note}`);

/** @param {Course} course */
const racy = (course) => (course.racy ? " The result depends on timing, so the real one may differ." : "");

/** @type {(session: Session) => Answer} */
export function place(session) {
  const nodes = nodesOf(session);
  const forecast = session.load().schedule(session.objects.manifests, session.options);
  const pods = forecast.workloads.flatMap((workload) => workload.pods);
  if (pods.length === 0) throw new Unusable("nothing in the Manifests box makes a pod");
  const fitting = pods.filter(({ feasibleCount }) => feasibleCount > 0).length;
  const advice = pods.flatMap(({ name, refusal, diagnosis, preemption, suggestions }) => [
    refusal && `${name} is refused at admission: ${refusal}`,
    diagnosis && `${name}: ${diagnosis}`,
    preemption && `${name} would preempt ${preemption.victims.join(", ")} on ${forecast.nodes[preemption.node]}`,
    ...suggestions.map(({ message }) => `Try for ${name}: ${message}`),
  ].flatMap((text) => text || []));
  const details = [...advice, ...noted([...forecast.workloads, ...pods].flatMap(({ notes }) => notes))];
  return { tone: fitting === pods.length ? "good" : "deny", summary: `Pods that fit: ${fitting} of ${pods.length}.`, forecast, nodes, details };
}

/** @type {(session: Session) => Answer} */
export function apply(session) {
  const nodes = nodesOf(session);
  const { completes, workloads, course } = session.load().previewApply(session.objects.manifests, session.options);
  if (workloads.length === 0) throw new Unusable("the Manifests box holds no Deployment, StatefulSet or DaemonSet");
  const details = workloads.flatMap(({ workload, updated, old, pending, reason, suggestions }) => [
    `${workload}: ${updated} updated, ${old} old, ${pending} Pending${reason ? `; ${reason}` : ""}`,
    ...suggestions.map((suggestion) => `Try: ${suggestion}`),
  ]);
  const summary = `The rollout ${completes ? "completes" : "does not complete"}.${racy(course)}`;
  return { tone: completes ? "good" : "deny", summary, course, nodes, details: [...details, ...noted(course.notes)] };
}

/** @type {(session: Session) => Answer} */
export function drain(session) {
  const nodes = nodesOf(session);
  const node = session.choose("node", [...nodes.keys()].map((name) => [name, name]));
  const flags = { ignoreDaemonsets: true, deleteEmptydirData: true, force: true };
  const [{ completes, blocked, pending, notCreated, lost, course }] = session.load().previewDrain({ nodes: [node], ...flags, complete: session.options.complete });
  /** @type {(state: string, groups: HeldPods[]) => string[]} */
  const held = (state, groups) => groups.map(({ workload, pods, reason }) => `${state}: ${counted(pods, "pod")} of ${workload}: ${reason}`);
  const harm = [...held("Never evicted", blocked), ...held("Pending", pending), ...held("Never created", notCreated), ...lost.map((pod) => `Lost for good: ${pod}`)];
  const end = completes ? `completes${harm.length > 0 ? ", but not every pod runs afterwards" : ""}` : "never completes";
  const details = [...harm, ...noted([...course.notes, "this drain skips DaemonSets, and evicts bare pods and pods with an emptyDir"])];
  return { tone: !completes ? "deny" : harm.length > 0 ? "warn" : "good", summary: `The drain of ${node} ${end}.${racy(course)}`, course, nodes, details };
}

/** @type {(session: Session) => Answer} */
export function remove(session) {
  const named = session.objects.cluster.filter(({ kind, metadata }) => metadata?.name && kind !== "ClusterInfo");
  const target = session.choose("target", named.map(({ apiVersion = "", kind, metadata }) => {
    const group = apiVersion.split("/").slice(0, -1).join();
    return [`${metadata?.namespace ?? ""}/${kind}.${group}/${metadata?.name}`, `${kind} ${[metadata?.namespace, metadata?.name].filter(Boolean).join("/")}`];
  }));
  const [namespace, ...kindAndName] = target.split("/");
  const cascade = /** @type {Cascade} */ (session.work.cascade) || undefined;
  const deleted = session.load().previewDeletes({ ...session.options, namespace: namespace || session.options.namespace, targets: [kindAndName.join("/")], cascade });
  if (deleted.refusal) return { tone: "deny", summary: "The delete is refused.", details: [deleted.refusal] };
  const gone = counted(deleted.preview.objects.filter(({ fate }) => fate === "deleted").length, "object");
  const details = [...deleted.lostVolumes.map(({ name, claim, size }) => `Data is lost: the volume ${name} (${size}) of ${claim}`), ...noted(deleted.preview.notes)];
  return { tone: deleted.completes ? "warn" : "deny", summary: `The delete takes ${gone}${deleted.completes ? "" : ", and never completes"}.`, deleted, details };
}
