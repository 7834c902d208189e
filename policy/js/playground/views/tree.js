// What a delete reaches, as a tree of owners.
import { element } from "./element.js";
import { inPageTerms } from "./wording.js";

const MAX_OBJECTS = 500;

/** @param {import("usher-policy").DeletePreview} deleted */
export function treeView({ preview: { objects } }) {
  const tree = element("ul", "tree");
  const shown = objects.slice(0, MAX_OBJECTS);
  const below = shown.map(() => element("ul", ""));
  shown.forEach(({ key, fate, order, reason, parent }, position) => {
    const outcome = element("strong", fate, [order ? `deleted #${order}` : fate]);
    const item = element("li", "", [`${key.kind} ${key.name} `, outcome, reason && `: ${inPageTerms(reason)}`, below[position]]);
    if (fate !== "unrelated") (below[parent ?? -1] ?? tree).append(item);
  });
  if (objects.length > MAX_OBJECTS) tree.append(element("li", "faint", [`and ${objects.length - MAX_OBJECTS} more, which are not shown`]));
  return tree;
}
