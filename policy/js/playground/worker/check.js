// Admission of the manifests.
import { Unusable, counted, isRule } from "./session.js";

/**
 * @param {import("./session.js").Session} session
 * @returns {import("../types.js").Answer}
 */
export function check(session) {
  const { manifests } = session.objects;
  if (manifests.every(isRule)) throw new Unusable("Manifests holds only presets and classes, which belong in the Bundle box. Put a Pod or a workload in Manifests");
  const report = session.load().checkText(session.work.manifests, session.options);
  const remarks = session.remarksOf(report, "manifests");
  const denialsFirst = remarks.toSorted((a, b) => Number(b.severity === "deny") - Number(a.severity === "deny"));
  const found = counted(remarks.length + session.remarks.length, "finding");
  return {
    tone: report.allowed ? "good" : "deny",
    summary: `${report.allowed ? "Allowed" : "Denied"}: ${counted(manifests.length, "object")} checked, ${found}.`,
    remarks: denialsFirst,
    diffs: report.diff ? [{ title: "What usher changes", text: report.diff }] : [],
    details: report.allowed && !report.diff ? ["usher changes nothing."] : [],
  };
}
