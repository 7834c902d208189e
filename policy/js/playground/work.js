// What a person has put in, and how it outlives a reload or travels in a link.

/** @import { Box, Task, Work } from "./types.js" */

/** A box holds at most so many characters. */
export const MAX_LENGTH = 4_000_000;

/** @type {Record<Box, string>} */
export const TITLES = { manifests: "Manifests", bundle: "Bundle", newBundle: "New bundle", cluster: "Cluster" };

/** @type {Record<Task, Box[]>} */
export const BOXES = {
  check: ["manifests", "bundle", "cluster"],
  place: ["manifests", "bundle", "cluster"],
  apply: ["manifests", "bundle", "cluster"],
  drain: ["bundle", "cluster"],
  delete: ["bundle", "cluster"],
  policy: ["bundle", "newBundle", "cluster"],
};

/** @type {Work} */
const EMPTY = {
  task: "check", manifests: "", bundle: "", newBundle: "", cluster: "",
  namespace: "default", complete: false, node: "", target: "", cascade: "",
};

/**
 * Takes only known fields of the right type, since a link can hold anything.
 * @param {Record<string, unknown>} given
 * @returns {Work}
 */
export function workFrom(given) {
  const fields = Object.entries(EMPTY).map(([key, usual]) => [key, typeof given[key] === typeof usual ? given[key] : usual]);
  const work = /** @type {Work} */ (Object.fromEntries(fields));
  return Object.hasOwn(BOXES, work.task) ? work : { ...work, task: "check" };
}

/** @param {Work} work */
export async function toFragment(work) {
  const packed = new Blob([JSON.stringify(work)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  return `#${btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""))}`;
}

/** @param {string} fragment */
export async function fromFragment(fragment) {
  let length = 0;
  const limit = new TransformStream({
    transform(chunk, next) {
      length += chunk.length;
      if (length > 8 * MAX_LENGTH) throw new Error("it is too large");
      next.enqueue(chunk);
    },
  });
  const bytes = Uint8Array.from(atob(decodeURIComponent(fragment.slice(1))), (character) => character.charCodeAt(0));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit);
  return workFrom(await new Response(text).json());
}
