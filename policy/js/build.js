// Builds target/npm: the package, its tarball, and the playground as one file that needs no server.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { playground } from "./build/playground.js";

const here = fileURLToPath(new URL(".", import.meta.url));
const root = join(here, "../..");
const out = join(root, "target/npm");
const built = join(out, "package");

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

buildPackage();
writeFileSync(join(out, "playground.html"), playground(root, built));
console.log(out);
