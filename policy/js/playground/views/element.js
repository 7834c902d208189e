// Whatever is pasted reaches the page through text nodes only.

/**
 * @param {string} tag
 * @param {string} className
 * @param {(string | Node | undefined)[]} children
 */
export function element(tag, className, children = []) {
  const made = Object.assign(document.createElement(tag), { className });
  for (const child of children) if (child) made.append(child);
  return made;
}

/**
 * The views of the first items, and a line that counts the rest.
 * @template T
 * @param {T[]} items
 * @param {number} limit
 * @param {(item: T) => Node} view
 */
export function firstOf(items, limit, view, tag = "li") {
  const rest = items.length > limit ? [element(tag, "faint", [`and ${items.length - limit} more, which are not shown`])] : [];
  return [...items.slice(0, limit).map(view), ...rest];
}
