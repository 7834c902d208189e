// Which workloads a new bundle would deny, warn or patch otherwise.
import { diff } from "usher-policy";
import { Unusable, counted } from "./session.js";

/** @import { Finding, KubernetesObject } from "usher-policy" */
/** @import { Answer } from "../types.js" */

/** @param {Finding[]} findings */
const verdictOf = (findings) => (findings.some(({ severity }) => severity === "deny") ? "deny" : findings.length > 0 ? "warn" : "allow");

/** @param {Finding} finding */
const levelOf = ({ rule, severity }) => `${rule} ${severity}`;

/**
 * A workload stands for the objects that it owns.
 * @param {KubernetesObject[]} cluster
 */
function topWorkloads(cluster) {
  const withTemplate = new Set(cluster.filter(({ spec }) => spec?.template ?? spec?.jobTemplate).map(({ metadata }) => metadata?.uid));
  return cluster.filter(({ metadata }) => !metadata?.ownerReferences?.some?.((/** @type {{uid: string}} */ owner) => withTemplate.has(owner?.uid)));
}

/** @type {(session: import("./session.js").Session) => Answer} */
export function comparePolicies(session) {
  session.require("newBundle", "the rules that you plan");
  const [old, planned] = [session.load("bundle"), session.load("newBundle")];
  const compared = topWorkloads(session.objects.cluster).flatMap((object) => {
    const before = old.nextPods(object, session.options);
    const after = before.flatMap(({ written }) => planned.nextPods(written, session.options));
    if (before.length === 0) return [];
    const [was, is] = [before, after].map((pods) => pods.flatMap(({ findings }) => findings));
    const [oldLevels, newLevels] = [was, is].map((findings) => new Set(findings.map(levelOf)));
    return {
      name: `${object.kind} ${object.metadata?.namespace ?? session.options.namespace}/${object.metadata?.name}`,
      verdicts: [verdictOf(was), verdictOf(is)],
      news: is.filter((finding) => !oldLevels.has(levelOf(finding))),
      isRelieved: was.some((finding) => !newLevels.has(levelOf(finding))),
      patch: before.map(({ admitted }, index) => diff(admitted, after[index].admitted)).join(""),
    };
  });
  if (compared.length === 0) throw new Unusable("the Cluster box holds no Pod and no workload");
  const changed = compared.filter(({ news, isRelieved, patch }) => news.length > 0 || isRelieved || patch);
  const denied = changed.filter(({ verdicts: [before, after] }) => after === "deny" && before !== "deny").length;
  return {
    tone: denied > 0 ? "deny" : "good",
    summary: `The new bundle changes ${changed.length} of ${counted(compared.length, "workload")}, and denies ${denied} more when they next need a pod.`,
    details: changed.map(({ name, verdicts }) => `${name}: ${verdicts.join(" → ")}`),
    remarks: changed.flatMap(({ name, news }) => news.map((finding) => session.remarkOf(finding, name))),
    diffs: changed.filter(({ patch }) => patch).map(({ name, patch }) => ({ title: `How new pods of ${name} would change`, text: patch })),
  };
}
