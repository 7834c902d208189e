// The worker. Its first message is the module in base64, and each later one is work to answer.
import { initSync } from "usher-policy";
import { Session, Unusable } from "./session.js";
import { check } from "./check.js";
import { apply, drain, place, remove } from "./forecasts.js";
import { comparePolicies } from "./policy.js";
import { inPageTerms } from "../views/wording.js";

/** @import { Answer, Task, Work } from "../types.js" */

/** @type {Record<Task, (session: Session) => Answer>} */
const TASKS = { check, place, apply, drain, delete: remove, policy: comparePolicies };

/**
 * @param {Work} work
 * @returns {Answer}
 */
function answer(work) {
  const session = new Session(work);
  try {
    session.read();
    const result = TASKS[work.task](session);
    const remarks = [...session.remarks, ...(result.remarks ?? [])];
    return { ...result, remarks, choices: session.choices, tone: result.tone === "good" && remarks.length > 0 ? "warn" : result.tone };
  } catch (error) {
    // After any other error the module's memory cannot be trusted, and the page starts a new worker.
    if (!(error instanceof Unusable || (error instanceof Error && error.name === "UsherError"))) throw error;
    return { tone: "deny", summary: `Nothing was checked: ${inPageTerms(error.message)}.`, remarks: session.remarks, choices: session.choices };
  } finally {
    session.free();
  }
}

addEventListener("message", ({ data }) => {
  if (typeof data === "string") initSync({ module: Uint8Array.from(atob(data), (character) => character.charCodeAt(0)) });
  else postMessage(answer(data));
});
