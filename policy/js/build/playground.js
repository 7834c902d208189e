// Packs the playground into one HTML file, with the module, the editor and the examples in it.
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";

/** @param {string[]} parts */
const read = (...parts) => readFileSync(join(...parts), "utf8");

/**
 * A file, or the files of a bundle.
 * @param {string} path
 */
function yamlAt(path) {
  if (statSync(path).isFile()) return read(path);
  const files = readdirSync(path).filter((file) => file.endsWith(".yaml"));
  return files.toSorted().map((file) => read(path, file)).join("---\n");
}

/**
 * @param {string} root The repository.
 * @param {string} built The folder of the built package.
 */
export function playground(root, built) {
  const here = join(root, "policy/js");
  /** @param {string} entry */
  const bundle = (entry) => buildSync({
    absWorkingDir: here, entryPoints: [`playground/${entry}`], alias: { "usher-policy": join(built, "usher.js") },
    bundle: true, minify: true, format: "iife", target: "es2022", write: false, metafile: true, logLevel: "error",
  });
  const [page, worker] = [bundle("main.js"), bundle("worker/main.js")];

  /** @type {{files: Record<string, string>}[]} */
  const listed = JSON.parse(read(here, "playground/examples.json"));
  const examples = listed.map(({ files, ...rest }) => {
    const texts = Object.entries(files).map(([box, path]) => [box, yamlAt(join(root, "bundles", path))]);
    return { ...rest, ...Object.fromEntries(texts) };
  });
  const data = { module: readFileSync(join(built, "usher_bg.wasm")).toString("base64"), worker: worker.outputFiles[0].text, examples };
  const libraries = Object.keys(page.metafile.inputs).flatMap((path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
  const licences = new Set(libraries.map((folder) => read(here, folder, "LICENSE")));
  /** @type {Record<string, string>} */
  const parts = {
    STYLE: read(here, "playground/style.css"),
    SCRIPT: page.outputFiles[0].text,
    SCRIPT_HASH: createHash("sha256").update(page.outputFiles[0].text).digest("base64"),
    DATA: JSON.stringify(data).replaceAll("<", "\\u003c"),
    LICENCES: [...licences].join("\n").replaceAll("--", "- -"),
  };
  return read(here, "playground/index.html").replace(/@([A-Z_]+)@/g, (_, name) => parts[name]);
}
