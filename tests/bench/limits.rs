//! What it costs to refuse input that is past a limit, and to take long lists that are not.

use std::io::Write;

use usher_manifest::limits::{DOCUMENT_BYTES, VALUES};

use crate::measure::{Unit, Usage, median, row, usage_exiting};
use crate::support::cli::{Scratch, tool};

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n";
const PRESET: &str = "apiVersion: settings.k8s.io/v1alpha1\nkind: PodPreset\nmetadata: {name: a}\n";
const POLICY: &str = "apiVersion: usher.dev/v1alpha1\nkind: Policy\nmetadata: {name: a}\n";
const TERM: &str = "  affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [\
    {topologyKey: zone, labelSelector: {matchExpressions: [";
const END_OF_TERM: &str = "]}}]}}\n";

/// Texts and how often each is repeated, with `#` for a running number.
type Recipe<'a> = &'a [(&'a str, usize)];

/// Piece by piece, to keep this process small: a child's peak memory starts at its parent's.
fn write(scratch: &Scratch, name: &str, recipe: Recipe<'_>) {
    let mut file = std::io::BufWriter::new(std::fs::File::create(scratch.path(name)).unwrap());
    for (text, times) in recipe {
        (0..*times).for_each(|index| file.write_all(text.replace('#', &index.to_string()).as_bytes()).unwrap());
    }
    file.flush().unwrap();
}

fn mutating(scratch: &Scratch, file: &str, status: i32, words: &str) -> Usage {
    running(scratch, ["mutate", file], status, words)
}

/// The medians of five runs, each of which must end with `status` and say `words`.
fn running(scratch: &Scratch, arguments: [&str; 2], status: i32, words: &str) -> Usage {
    let run = || {
        let log = std::fs::File::create(scratch.path("log")).unwrap();
        let mut usher = tool("usher");
        usher.args(arguments).arg("--bundle=bundle.yaml").current_dir(scratch.path("")).stderr(log);
        let usage = usage_exiting(&mut usher, status);
        assert!(scratch.read("log").contains(words), "{}", scratch.read("log"));
        usage
    };
    let runs: Vec<_> = (0..5).map(|_| run()).collect();
    let of = |figure: fn(&Usage) -> f64| median(runs.iter().map(figure));
    Usage { wall: of(|run| run.wall), cpu: of(|run| run.cpu), peak_memory: of(|run| run.peak_memory) }
}

pub(crate) fn past_and_below_them() {
    let scratch = Scratch::new();
    let numeric = "spec: {numericLabels: [{key: tier, max: 1000}]}\n---\n";
    let variables = [("spec:\n  env:\n", 1), ("  - {name: PRESET_#, value: x}\n", 10_000)];
    write(&scratch, "bundle.yaml", &[[(POLICY, 1), (numeric, 1), (PRESET, 1)].as_slice(), &variables].concat());
    refusals(&scratch);
    write(&scratch, "bundle.yaml", &[(PRESET, 1), ("spec: {env: [{name: TZ, value: UTC}]}\n", 1)]);
    shared_anchor(&scratch);
    reviews_on_one_line(&scratch);
    long_lists(&scratch);
}

fn refusals(scratch: &Scratch) {
    let kibibyte = "x".repeat(1024);
    let (words, nearly_full) = ("0123456789 abcdefghijklmnopqrstuv, ", DOCUMENT_BYTES / 35 - 100);
    let laughs: String =
        (1..10).map(|level| format!("a{level}: &a{level} [{}]\n", format!("*a{},", level - 1).repeat(10))).collect();
    let gt = "{key: tier, operator: Gt, values: ['0']},";
    #[rustfmt::skip]
    let unreadable: [(&str, Recipe<'_>); 12] = [
        ("a document of 200 MB", &[(POD, 1), ("a: ", 1), (&kibibyte, 200_000)]),
        ("an item of 200 MB", &[(r#"{"kind":"List","items":[{"kind":"A"},{"a":["#, 1), ("1234567,", 25_000_000)]),
        ("numbers in JSON", &[(r#"{"kind":"A","a":["#, 1), ("1,", 4_000_000), ("1]}", 1)]),
        ("numbers in flow style", &[(POD, 1), ("a: [", 1), ("1,", 4_000_000), ("]", 1)]),
        ("keys in block style", &[(POD, 1), ("key-#: some value\n", 300_000)]),
        ("anchors", &[(POD, 1), ("a: [", 1), ("&anchor# 1,", VALUES), ("]", 1)]),
        ("nesting at the very end", &[(POD, 1), ("a: ['!,', ", 1), (words, nearly_full), ("[", 300)]),
        ("numbers nested deeply", &[(POD, 1), ("b: '!,'\na: ", 1), ("[", 63), ("1,", VALUES)]),
        ("escapes that need a second pass", &[(POD, 1), ("a: ['!,', ", 1), ("1,", VALUES - 1000), (r#""\'", "\'", "#, 1), ("[", 300)]),
        ("aliases of aliases", &[(POD, 1), ("a0: &a0 x\n", 1), (&laughs, 1)]),
        ("aliases of a long string", &[(POD, 1), ("a: &a ", 1), (&kibibyte, 1000), ("\nb: [", 1), ("*a,", 1000), ("]", 1)]),
        ("nested merges", &[(POD, 1), ("a: ", 1), ("{a: x, <<: ", 250), ("{", 1), ("k#: x,", 10_000), ("}", 251)]),
    ];
    #[rustfmt::skip]
    let denied: [(&str, Recipe<'_>); 2] = [
        ("presets in many containers", &[(POD, 1), ("spec:\n  containers:\n", 1), ("  - {name: c#, image: a}\n", 10_000)]),
        ("many comparisons", &[(POD, 1), ("spec:\n", 1), (TERM, 1), (gt, 20_000), (END_OF_TERM, 1)]),
    ];
    let mut costs = vec![("a stream without end", mutating(scratch, "/dev/zero", 2, "limit"))];
    for (cases, status, words) in [(&unreadable[..], 2, "limit"), (&denied[..], 1, "more than")] {
        for (name, recipe) in cases {
            write(scratch, "input", recipe);
            costs.push((*name, mutating(scratch, "input", status, words)));
        }
    }
    worst_of(&costs, "refusals past a limit");
}

fn worst_of(costs: &[(&str, Usage)], what: &str) {
    let worst = |of: fn(&Usage) -> f64| {
        costs.iter().map(|(name, usage)| (name, of(usage))).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap()
    };
    let (name, seconds) = worst(|usage| usage.wall);
    let measure = format!("the slowest of {} {what} ({name})", costs.len());
    row(&measure, "the limit", Unit::Seconds, [seconds, 1.0], 1.0, None);
    let (name, bytes) = worst(|usage| usage.peak_memory);
    row(&format!("the largest of them ({name})"), "the limit", Unit::Bytes, [bytes, 100e6], 1.0, None);
}

fn shared_anchor(scratch: &Scratch) {
    let start =
        "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: Pod, metadata: {name: a, labels: &a {a: b}}}\n";
    let item = "- apiVersion: v1\n  kind: Pod\n  metadata:\n    name: pod-#\n    labels: *a\n";
    let costs = [("7 MB", 100_000), ("150 MB", 2_000_000)].map(|(name, items)| {
        write(scratch, "input", &[(start, 1), (item, items)]);
        (name, mutating(scratch, "input", 2, "anchor"))
    });
    worst_of(&costs, "Lists whose items share an anchor");
}

fn reviews_on_one_line(scratch: &Scratch) {
    let start = r#"{"request":{"operation":"CREATE","object":{"apiVersion":"v1","kind":"ConfigMap","a":["#;
    let (end, nearly_full) = ("1]}}}\n", 2 * DOCUMENT_BYTES - 1000);
    let most_values = 2 * VALUES - 100;
    #[rustfmt::skip]
    let reviews: [(&str, Recipe<'_>, i32, &str); 5] = [
        ("too long", &[(start, 1), ("1234567,", 25_000_000), (end, 1)], 2, "limit"),
        ("too many values", &[(start, 1), ("1,", nearly_full / 2), (end, 1)], 2, "limit"),
        ("cut short", &[(start, 1), ("1,", nearly_full / 2)], 2, "limit"),
        ("at both limits", &[(start, 1), (r#""0123456789abcdefghijklmnopqr\n","#, most_values), (end, 1)], 0, ""),
        ("one string of escapes", &[(start, 1), ("\"", 1), (r"abcdef\n", nearly_full / 8), ("\",", 1), (end, 1)], 0, ""),
    ];
    let costs = reviews.map(|(name, recipe, status, words)| {
        write(scratch, "input", recipe);
        (name, running(scratch, ["review", "input"], status, words))
    });
    worst_of(&costs, "reviews on one line");
}

fn long_lists(scratch: &Scratch) {
    let [few, many] = [3_000, 30_000].map(|count| {
        let env = [("spec:\n  containers:\n  - name: a\n    env:\n", 1), ("    - {name: V#, value: x}\n", count)];
        let values = [(TERM, 1), ("{key: a, operator: In, values: [", 1), ("v#,", count), ("]}", 1), (END_OF_TERM, 1)];
        write(scratch, "input", &[[(POD, 1)].as_slice(), &env, &values].concat());
        let usage = mutating(scratch, "input", 0, "");
        [usage.cpu, usage.peak_memory].map(|figure| figure / count as f64)
    });
    let measure = "`mutate` with 30,000 env entries and selector values, CPU for each";
    row(measure, "with 3,000", Unit::Seconds, [many[0], few[0]], 1.5, None);
    row("the same, peak memory for each", "with 3,000", Unit::Bytes, [many[1], few[1]], 1.5, None);
}
