// Builds target/npm: the package, its tarball, and the playground as one file that needs no server.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const here = fileURLToPath(new URL(".", import.meta.url));
const root = join(here, "../..");
const out = join(root, "target/npm");
const built = join(out, "package");

/** @param {string[]} parts */
const read = (...parts) => readFileSync(join(...parts), "utf8");

/**
 * @param {string} command
 * @param {string[]} more Arguments that may hold spaces.
 * @param {Record<string, string>} settings
 */
function run(command, more, settings = {}) {
  const [program, ...words] = command.split(" ");
  const env = { ...process.env, ...settings };
  execFileSync(program, [...words, ...more], { cwd: root, env, stdio: ["ignore", "ignore", "inherit"] });
}

function buildPackage() {
  rmSync(out, { recursive: true, force: true });
  mkdirSync(built, { recursive: true });
  run("cargo build --locked --package usher-js --profile wasm --target wasm32-unknown-unknown --target-dir target/js", [], {
    RUSTFLAGS: "-Ctarget-feature=+simd128",
    CARGO_INCREMENTAL: "0",
    // wasm-bindgen reads a section that a full strip would remove, and drops the names itself.
    CARGO_PROFILE_WASM_STRIP: "debuginfo",
  });
  run("cargo run --quiet --locked --package usher-bindgen -- target/js/wasm32-unknown-unknown/wasm/usher_js.wasm", [built]);
  for (const file of ["package.json", "node.js"]) copyFileSync(join(here, "package", file), join(built, file));
  copyFileSync(join(root, "LICENSE"), join(built, "LICENSE"));
  copyFileSync(join(root, "docs/javascript.md"), join(built, "README.md"));
  run("npm pack --loglevel=error --pack-destination", [out, built]);
}

/** Each bundle that has example manifests. */
function examples() {
  const bundles = join(root, "bundles");
  const names = readdirSync(join(bundles, "examples")).map((file) => file.replace(".yaml", ""));
  return names.filter((name) => readdirSync(bundles).includes(name)).sort().map((name) => {
    const files = readdirSync(join(bundles, name)).filter((file) => file.endsWith(".yaml")).sort();
    return { name, bundle: files.map((file) => read(bundles, name, file)).join("---\n"), manifests: read(bundles, "examples", `${name}.yaml`) };
  });
}

function buildPlayground() {
  // In one script with the package's own, the playground needs no import.
  const script = read(built, "usher.js") + read(here, "playground/playground.js").replace(/^import .*$/m, "");
  const data = { module: readFileSync(join(built, "usher_bg.wasm")).toString("base64"), examples: examples() };
  /** @type {Record<string, string>} */
  const parts = {
    SCRIPT: script,
    SCRIPT_HASH: createHash("sha256").update(script).digest("base64"),
    DATA: JSON.stringify(data).replaceAll("<", "\\u003c"),
  };
  writeFileSync(join(out, "playground.html"), read(here, "playground/index.html").replace(/@([A-Z_]+)@/g, (_, name) => parts[name]));
}

buildPackage();
buildPlayground();
console.log(out);
