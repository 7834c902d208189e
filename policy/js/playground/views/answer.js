// The right half of the page.
import { TITLES } from "../work.js";
import { element, firstOf } from "./element.js";
import { courseView, rankingView } from "./nodes.js";
import { treeView } from "./tree.js";
import { inPageTerms } from "./wording.js";

/** @import { Answer, Box, Remark } from "../types.js" */
/** @typedef {(box: Box, line: number) => void} GoTo */

export const MAX_REMARKS = 100;
const MAX_LINES = 2000;

/**
 * @param {Remark} remark
 * @param {GoTo} goTo
 */
function remarkView({ severity, rule, message, help, box, line, subject }, goTo) {
  const explanation = rule && element("details", "", [
    element("summary", "", [`${severity === "deny" ? "denied" : "warning"}: ${rule.id}`]),
    element("p", "", [`${rule.summary} ${rule.explanation}`]),
  ]);
  const where = [box && TITLES[box], line && `line ${line}`, subject].filter(Boolean).join(", ");
  const place = element(box && line ? "button" : "span", "", [where]);
  if (box && line) place.addEventListener("click", () => goTo(box, line));
  const texts = [message, help && `Help: ${help}`].map((text) => text && element("p", "", [inPageTerms(text)]));
  return element("li", `finding ${severity}`, [explanation, ...texts, place]);
}

/** @param {{title: string, text: string}} diff */
function diffView({ title, text }) {
  /** @type {Record<string, string>} */
  const styles = { "+": "added", "-": "removed", "@": "faint" };
  const lines = firstOf(text.trimEnd().split("\n"), MAX_LINES, (line) => element("span", styles[line[0]] ?? "", [`${line}\n`]), "span");
  const listing = Object.assign(element("pre", "diff", lines), { tabIndex: 0, role: "region", ariaLabel: title });
  return element("section", "", [element("h2", "", [title]), listing]);
}

/**
 * @param {Answer} answer
 * @param {GoTo} goTo
 */
export function answerView({ remarks = [], diffs = [], details = [], nodes = new Map(), deleted, forecast, course }, goTo) {
  return [
    element("ul", "", firstOf(remarks, MAX_REMARKS, (remark) => remarkView(remark, goTo))),
    ...(forecast ? rankingView(forecast, nodes) : []),
    ...(course ? courseView(course, nodes) : []),
    ...(deleted ? [treeView(deleted)] : []),
    ...firstOf(details, MAX_REMARKS, (text) => element("p", "", [inPageTerms(text)]), "p"),
    ...firstOf(diffs, 20, diffView, "p"),
  ];
}
