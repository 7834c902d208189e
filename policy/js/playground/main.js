// Ties the controls, the browser's history, the module and the answer together.
import { Editor } from "./editor.js";
import { Judge } from "./judge.js";
import { MAX_REMARKS, answerView } from "./views/answer.js";
import { BOXES, TITLES, fromFragment, toFragment, workFrom } from "./work.js";

/** @import { Answer, Box, Example, Work } from "./types.js" */

/** @param {string} id */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** @type {{module: string, worker: string, examples: Example[]}} */
const data = JSON.parse(byId("data").textContent ?? "");
const CONTROLS = /** @type {const} */ (["task", "namespace", "node", "target", "cascade"]);
const PAUSE_MILLISECONDS = 150;
const page = location.href.split("#")[0];
const judge = new Judge(data, showAnswer);
const editors = new Map(/** @type {Box[]} */ (Object.keys(TITLES)).map((box) => [box, new Editor(byId(box), onEdit)]));

/** @type {ReturnType<typeof setTimeout> | undefined} */
let pause;

function currentWork() {
  const texts = [...editors].map(([box, editor]) => [box, editor.text]);
  const values = CONTROLS.map((id) => [id, byId(id).value]);
  return workFrom({ ...Object.fromEntries([...texts, ...values]), complete: byId("complete").checked });
}

/** Each entry of the browser's history holds its own work, so a reload and Back both keep it. */
function save() {
  const work = currentWork();
  history.replaceState(work, "", page);
  return work;
}

function update() {
  clearTimeout(pause);
  pause = undefined;
  const work = save();
  for (const box of editors.keys()) byId(`${box}-box`).hidden = !BOXES[work.task].includes(box);
  for (const label of document.querySelectorAll("label")) {
    if (label.dataset.task) label.hidden = label.dataset.task !== work.task;
  }
  const isShown = (/** @type {Example} */ example) => example.task === work.task && BOXES[work.task].every((box) => (example[box] ?? "") === work[box]);
  const example = data.examples.find(isShown);
  byId("example").value = example?.title ?? "";
  byId("notice").textContent = example?.notice ?? "";
  judge.ask(work);
}

function onEdit() {
  byId("answer").ariaBusy = "true";
  byId("link-row").hidden = true;
  clearTimeout(pause);
  pause = setTimeout(update, PAUSE_MILLISECONDS);
}

/** @param {Work} work */
function showWork(work) {
  for (const [box, editor] of editors) editor.text = work[box];
  // These two lists come with the answer.
  for (const id of /** @type {const} */ (["node", "target"])) byId(id).replaceChildren(new Option(work[id]));
  for (const id of CONTROLS) byId(id).value = work[id];
  byId("complete").checked = work.complete;
  byId("answer").ariaBusy = "true";
  update();
}

/** @param {Answer} answer */
function showAnswer(answer) {
  // The text has changed since, so the answer's line numbers may be wrong.
  if (pause !== undefined) return;
  Object.assign(byId("summary"), { className: answer.tone, textContent: answer.summary });
  byId("answer").replaceChildren(...answerView(answer, (box, line) => editors.get(box)?.goTo(line)));
  byId("answer").ariaBusy = "false";
  const remarks = answer.remarks?.slice(0, MAX_REMARKS) ?? [];
  for (const [box, editor] of editors) editor.mark(remarks.filter((remark) => remark.box === box));
  if (answer.choices) {
    const { control, entries, chosen } = answer.choices;
    byId(control).replaceChildren();
    for (const [value, label] of entries) byId(control).append(new Option(label, value, false, value === chosen));
  }
}

async function restore() {
  if (!location.hash) return showWork(workFrom(history.state ?? data.examples[0]));
  try {
    showWork(await fromFragment(location.hash));
  } catch {
    showAnswer({ tone: "deny", summary: "Nothing was checked: this link is damaged or too large. Was it cut off when it was pasted?" });
  }
}

byId("example").append(...data.examples.map(({ title }) => new Option(title)));
byId("example").addEventListener("change", () => {
  const example = data.examples.find(({ title }) => title === byId("example").value);
  save();
  history.pushState(null, "", page);
  showWork(workFrom(example ?? {}));
});
byId("share").addEventListener("click", async () => {
  const link = page + await toFragment(currentWork());
  byId("link-row").hidden = false;
  byId("link").value = link;
  byId("link").select();
  // Where the browser refuses, the link is on the page and selected.
  navigator.clipboard?.writeText(link).catch(() => byId("link").focus());
});
for (const id of [...CONTROLS, "complete"]) byId(id).addEventListener("input", onEdit);
addEventListener("beforeunload", save);
addEventListener("popstate", restore);
restore();
