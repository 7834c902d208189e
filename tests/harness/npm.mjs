// Run beside the installed tarball. It asserts on the API, and prints its answers to cases.json.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Usher, parse, rules } from "usher-policy";

const pod = (spec) => ({ apiVersion: "v1", kind: "Pod", metadata: { name: "web", labels: { tier: "10" } }, spec });
const [preset] = parse("apiVersion: settings.k8s.io/v1alpha1\nkind: PodPreset\nmetadata: {name: tz}\nspec: {env: [{name: TZ}]}");
const usher = new Usher();
assert.deepEqual(usher.load([preset]), []);

const odd = JSON.parse('{"__proto__": {"kept": true}}');
const mutated = usher.mutate(pod({ containers: [{ name: "c" }], activeDeadlineSeconds: 2n ** 63n - 1n, odd, gone: undefined }));
assert.deepEqual(mutated.spec, { containers: [{ name: "c", env: [{ name: "TZ" }] }], activeDeadlineSeconds: 2n ** 63n - 1n, odd });
assert.throws(() => usher.check(pod({ activeDeadlineSeconds: 2 ** 53 + 2 })), { code: "invalidInput", message: /\/spec\/activeDeadlineSeconds.*bigint/ });
assert.throws(() => usher.check(pod({ activeDeadlineSeconds: 2n ** 63n })), /beyond int64/);
assert.throws(() => usher.mutate(pod({ priorityClassName: "gone" }), { complete: true }), { code: "denied", message: /no PriorityClass "gone"/ });
assert.throws(() => usher.load([{ ...preset, metadata: { name: "empty" }, spec: {} }]), /objects\[0\].*nothing to inject/);
assert.throws(() => usher.check(pod({}), { namspace: "shop" }), /unknown field `namspace`/);
assert.throws(() => usher.select("tier>=3", []), /bad query/);
assert.throws(() => parse("kind: Pod\nmetadata:\n\tname: a"), /line 3/);
const loop = pod({});
loop.spec.self = loop;
for (const junk of [loop, null, 7, () => {}, new Map()]) assert.throws(() => usher.check(junk), { name: "UsherError" });

const priorityClass = (name, value) => ({ apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", metadata: { name }, value });
const reader = new Usher();
const checkText = (...objects) => reader.checkText(objects.map((object) => JSON.stringify(object)).join("\n"), { complete: true });
const ranked = (priorityClassName) => pod({ priorityClassName, containers: [{ name: "c", image: "c" }] });
reader.load([priorityClass("kept", 1)], { origin: "manifest" });
const together = checkText(ranked("own"), priorityClass("own", 5), priorityClass("kept", 2), preset);
assert.deepEqual([together.findings, together.diff.includes('"env"')], [[], true]);
assert.deepEqual(checkText(ranked("own")).findings.map(({ rule }) => rule), ["priority-class-unknown"]);
const alone = checkText(ranked("kept"));
assert.deepEqual([alone.allowed, alone.diff], [true, ""]);

const objects = [pod({}), { metadata: {} }];
assert.equal(usher.select("tier>9", objects)[0], objects[0]);
usher.load([{ apiVersion: "v1", kind: "Node", metadata: { name: "n", uid: "n" }, status: { allocatable: { pods: 1 } } }], { origin: "cluster" });
assert.deepEqual(usher.place([pod({})]).pods[0].feasible, [{ node: 0, interPodAffinity: null, nodeAffinity: null }]);
assert.equal(usher.previewDelete("node/n", { cascade: "foreground" }).objects[0].fate, "deleted");
assert.throws(() => usher.previewDelete("node/m"), { code: "notFound" });
assert.ok(rules().some(({ id }) => id === "priority-not-allowed"));

const answers = JSON.parse(readFileSync("cases.json", "utf8")).map(({ bundle, cluster, request }) => {
  const fresh = new Usher();
  fresh.load(bundle);
  fresh.load(cluster, { origin: "cluster" });
  return fresh.review({ request }, { complete: true });
});
console.log(JSON.stringify(answers));
