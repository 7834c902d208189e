// The module's advice names the command's flags. The page has controls in their place.

/** @type {[RegExp, string][]} */
const REPLACEMENTS = [
  [/pass its manifest with -b or --cluster.*/g, "put it in the Cluster box, or tick “This is the whole cluster”"],
  [/with --cluster(,? or (use )?--live)?/g, "in the Cluster box"],
  [/(say|with) --complete/g, "tick “This is the whole cluster”"],
  [/with --cascade=orphan/g, "with Cascade set to orphan"],
  [/whatever --cascade says/g, "whatever Cascade says"],
];

/** @param {string} text */
export const inPageTerms = (text) => REPLACEMENTS.reduce((text, [flags, control]) => text.replace(flags, control), text);
