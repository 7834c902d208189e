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

const example = (name) => parse(readFileSync(`${process.env.REPOSITORY}/bundles/examples/${name}.yaml`, "utf8"));
const shop = new Usher();
shop.load(example("shop-cluster"), { origin: "cluster" });
const { nodes, workloads } = shop.schedule(example("worker"), { complete: true });
assert.deepEqual(workloads[0].pods[0].best.map((node) => nodes[node]), ["a", "b"]);
assert.equal(shop.schedule(example("worker"), { replicas: "max" }).workloads[0].capacity.more, 4);
assert.throws(() => shop.schedule(example("worker"), { replicas: "many" }), /a count, or "max"/);
assert.match(shop.explainPending().workloads[0].pods[0].suggestions[0].message, /lower its cpu request/);
assert.deepEqual(shop.previewDrain({ each: true }).map(({ completes }) => completes), [true, true, false]);
assert.match(shop.previewApply(example("web-v2")).workloads[0].suggestions[0], /maxUnavailable/);
assert.equal(shop.previewDeletes({ targets: ["deploy/web", "sts/db"], namespace: "shop" }).preview.objects.length, 7);

const exemptions = [{ rules: ["numeric-label"], namespaces: ["default"], expires: "2031-03-01", reason: "moving" }];
const expiring = { apiVersion: "usher.dev/v1alpha1", kind: "Policy", metadata: { name: "p" }, spec: { numericLabels: [{ key: "tier", max: 9 }], exemptions } };
const isAllowed = (options, expires = "2031-03-01") => {
  const timed = new Usher(options);
  exemptions[0].expires = expires;
  timed.load([expiring]);
  return timed.check(pod({ containers: [{ name: "c" }] })).allowed;
};
assert.deepEqual([{ now: "2031-01-01" }, { now: new Date("2031-04-01") }].map((options) => isAllowed(options)), [true, false]);
assert.deepEqual(["2999-01-01", "2001-01-01"].map((expires) => isAllowed(undefined, expires)), [true, false]);

const template = { metadata: { annotations: { "usher.dev/affinity": "anti" } }, spec: { containers: [{ name: "c" }] } };
const job = { apiVersion: "batch/v1", kind: "Job", metadata: { name: "load" }, spec: { template } };
const usesLabelKeys = (options) => JSON.stringify(new Usher(options).check(job).patch).includes("matchLabelKeys");
assert.deepEqual([undefined, { kubernetesVersion: "1.30" }].map(usesLabelKeys), [true, false]);
assert.throws(() => new Usher({ kubernetesVersion: "latest" }), /not a Kubernetes version/);

const answers = JSON.parse(readFileSync("cases.json", "utf8")).map(({ bundle, cluster, request }) => {
  const fresh = new Usher();
  fresh.load(bundle);
  fresh.load(cluster, { origin: "cluster" });
  return fresh.review({ request }, { complete: true });
});
console.log(JSON.stringify(answers));
