// Under Node the module is ready on import. A browser first awaits the default export.
import { readFileSync } from "node:fs";
import { initSync } from "./usher.js";

initSync({ module: readFileSync(new URL("./usher_bg.wasm", import.meta.url)) });

export * from "./usher.js";
export { default } from "./usher.js";
