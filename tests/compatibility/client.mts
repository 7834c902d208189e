// A program written against the first release. It has to keep compiling.
import { type Finding, type Placements, type Preview, type Rule, type Verdict, Usher, parse, rules } from "usher-policy";

const usher = new Usher();
const [pod] = parse("kind: Pod");
const warnings: Finding[] = usher.load([pod], { origin: "cluster", namespace: "shop" });
const verdict: Verdict = usher.check(pod, { namespace: "shop", complete: true, explain: true });
const reviewed: Verdict = usher.review({ operation: "CREATE", object: pod }, { phase: "mutate" });
const name: string | undefined = usher.select("app", [usher.mutate(pod)])[0].metadata?.name;
const placements: Placements = usher.place([pod], { independent: true });
const preview: Preview = usher.previewDelete("deploy/web", { cascade: "orphan", why: false });
const diff: string = usher.checkText("kind: Pod").diff;
const all: Rule[] = rules();
// @ts-expect-error: the types are real.
usher.previewDelete("deploy/web", { cascade: "sideways" });
