//! Files, folders, exit codes and messages.

use serde_json::{Value, json};

use crate::support::cli::{Scratch, objects_in};
use crate::support::objects::*;
use crate::support::recorded::list;
use crate::support::webhook::{admitted, envelope};

pub(crate) const POD: &str =
    "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web  # the only one\nspec:\n  containers:\n  - name: web\n";

pub(crate) fn with_bundle() -> Scratch {
    let scratch = Scratch::new();
    scratch.write_list(
        "bundle/all.json",
        &[preset("tz", json!({"env": [{"name": "TZ", "value": "no"}]})), class("high", 9)],
    );
    scratch
        .write("good.yaml", POD)
        .write("denied.yaml", format!("{POD}  priorityClassName: hihg\n"))
        .write("broken.yaml", "kind: Pod\nmetadata:\n\tname: a\n");
    scratch
}

fn files_checked(answer: &Value) -> Vec<&str> {
    list(&answer["objects"]).iter().map(|object| object["file"].as_str().unwrap()).collect()
}

#[test]
fn a_finding_reads_like_a_compilers_and_has_no_colour_in_a_pipe() {
    let expected = r#"denied[priority-class-unknown]: there is no PriorityClass "hihg"
 --> denied.yaml:8: Pod web, spec.priorityClassName
8 |   priorityClassName: hihg
  = help: did you mean "high"?

1 object checked: 1 denied, 0 warnings
"#;
    assert_eq!(with_bundle().sh("usher check -b bundle denied.yaml").exits(1).stdout, expected);
    with_bundle().sh("CLICOLOR_FORCE=1 usher check -b bundle denied.yaml").says("\x1b[");
}

#[test]
fn an_unreadable_file_is_trouble_and_the_others_are_still_checked() {
    let done = with_bundle().sh("usher check -b bundle broken.yaml gone.yaml denied.yaml good.yaml -o json").exits(2);
    assert_eq!(files_checked(&done.json()), ["denied.yaml", "good.yaml"]);
    done.says("broken.yaml:3").says("gone.yaml: cannot read it");
}

#[test]
fn a_broken_bundle_names_file_line_and_cause() {
    let scratch = with_bundle();
    scratch.write(
        "bundle/policy.yaml",
        "apiVersion: usher.dev/v1alpha1\nkind: Policy\nmetadata: {name: p}\nspec:\n  priorty: {}\n",
    );
    scratch
        .sh("usher check -b bundle good.yaml")
        .exits(2)
        .says("bundle/policy.yaml:5")
        .says(r#"did you mean "priority"?"#);
    scratch.write("bundle/policy.yaml", "apiVersion: settings.k8s.io/v1alpha1\nkind: Podpreset\nmetadata: {name: p}\n");
    scratch.sh("usher check -b bundle good.yaml").exits(2).says("did you mean settings.k8s.io/v1alpha1 PodPreset?");
    scratch.write("bundle/policy.yaml", preset("tz", json!({"env": [{"name": "OTHER"}]})).to_string());
    scratch.sh("usher check -b bundle good.yaml").exits(2).says(r#"already holds another PodPreset named "tz""#);
}

#[test]
fn mutate_prints_everything_or_nothing() {
    let scratch = with_bundle();
    assert_eq!(scratch.sh("usher mutate -b bundle good.yaml denied.yaml").exits(1).stdout, "");
    assert_eq!(scratch.sh("usher mutate -b bundle good.yaml broken.yaml").exits(2).stdout, "");
    assert_eq!(scratch.sh("usher mutate good.yaml").exits(0).stdout, POD);
    scratch.write("two.json", format!("{}{}", pod(json!({})), pod(json!({}))));
    let objects = objects_in(
        scratch.sh("usher mutate -b bundle two.json good.yaml two.json").exits(0).says("# the only one").stdout,
    );
    assert_eq!(
        objects.iter().map(|object| object["spec"]["containers"][0]["env"][0]["value"].clone()).collect::<Vec<_>>(),
        ["no"; 5]
    );
}

#[test]
fn the_diff_is_the_patch_and_in_place_is_all_or_nothing() {
    let scratch = with_bundle();
    scratch.sh("usher mutate -b bundle -i good.yaml denied.yaml").exits(1);
    assert_eq!(scratch.read("good.yaml"), POD);
    scratch.sh("usher mutate -b bundle --diff good.yaml > change && ! grep '^-[^-]' change && patch -o patched.yaml good.yaml change").exits(0);
    scratch.sh("chmod 640 good.yaml && ln -s good.yaml link.yaml && usher mutate -b bundle -i link.yaml && test -L link.yaml").exits(0);
    scratch
        .sh("cmp good.yaml patched.yaml && stat -c %a good.yaml && usher mutate -b bundle -i good.yaml")
        .exits(0)
        .says("640")
        .says("0 files changed");
}

#[test]
fn old_presets_load_unedited_and_take_the_namespace_flag() {
    for group in ["settings.k8s.io", "redhatcop.redhat.io", "settings.svcat.k8s.io"] {
        let old = merged(
            preset("tz", json!({"selector": {"matchLabels": {"app": "web"}}, "env": [{"name": "TZ"}]})),
            json!({"apiVersion": format!("{group}/v1alpha1")}),
        );
        let scratch = Scratch::new();
        scratch.write_list("old.json", &[old]).write_list(
            "pods.json",
            &[within("shop", pod(json!({}))), within("shop", pod(json!({"metadata": {"labels": {"app": "db"}}})))],
        );
        assert!(!scratch.sh("usher mutate -b old.json pods.json").exits(0).stdout.contains("TZ"));
        let explained = scratch
            .sh("usher mutate -b old.json -n shop -v pods.json")
            .exits(0)
            .says("TZ")
            .says(r#"PodPreset "tz" matches: the pod has app=web"#);
        explained.says("does not match: it wants app=web, and the pod has app=db");
    }
}

#[test]
fn review_answers_each_review_however_they_are_written() {
    let scratch = with_bundle();
    let requests = [pod(json!({})), pod(json!({"spec": {"priorityClassName": "gone"}}))]
        .map(|pod| merged(create(&pod), json!({"namespace": "default"})));
    let [allowed, denied] = requests.each_ref().map(envelope);
    let pretty = serde_json::to_string_pretty(&serde_json::from_str::<Value>(&allowed).unwrap()).unwrap();
    for input in [
        format!("{allowed}\n\n{denied}\n"),
        format!("{allowed}{denied}"),
        format!("{pretty}\n{denied}"),
        format!("---\n{allowed}\n---\n{denied}"),
        format!("{allowed}\n{}", denied.replace(',', ",\n")),
    ] {
        let answers: Vec<Value> = scratch
            .sh_with("usher review -b bundle", &input)
            .exits(1)
            .stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect();
        assert_eq!(
            answers.iter().map(|answer| answer["response"]["allowed"].clone()).collect::<Vec<_>>(),
            [true, false],
            "{input}"
        );
        assert_eq!(admitted(&requests[0], &answers[0]["response"])["spec"]["priority"], 0);
    }
    assert_eq!(
        scratch
            .sh_with("usher review", format!("{allowed}\n{{\"kind\": \"Pod\"}}\n{allowed}\n"))
            .exits(2)
            .says("<stdin>:2")
            .stdout
            .lines()
            .count(),
        2
    );
    assert_eq!(
        scratch
            .sh_with("usher review", format!("{allowed}\n{{\"cut\n{allowed}\n"))
            .exits(2)
            .says("<stdin>:2")
            .stdout
            .lines()
            .count(),
        2
    );
    scratch.sh("usher review").exits(2).says("no AdmissionReview found");
}

#[test]
fn a_folder_is_read_as_repositories_have_them() {
    let scratch = Scratch::new();
    let partial = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  template:\n    spec: {priorityClassName: system-node-critical}\n";
    scratch.write("repo/app/deep/pod.yml", POD).write("repo/.gitignore", "build/\n").write("repo/build/pod.yaml", POD);
    scratch
        .write("repo/.github/workflows/ci.yaml", "on: push\njobs: {}\n")
        .write("repo/package.json", "{\"name\": \"x\"}");
    scratch
        .write("repo/chart/Chart.yaml", "apiVersion: v2\nname: c\n")
        .write("repo/chart/values.yaml", "apiVersion: apps/v1\n");
    scratch
        .write("repo/tsconfig.json", "{ // why\n}")
        .write("repo/.drone.yml", "kind: pipeline\n")
        .write("repo/grafana.yaml", "apiVersion: 1\n");
    scratch
        .write("repo/chart/templates/pod.yaml", "apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Release.Name }}\n");
    scratch
        .write("repo/overlay/kustomization.yaml", "patches:\n- path: patch.yaml\n")
        .write("repo/overlay/patch.yaml", partial);
    let done = scratch
        .sh("usher check repo -o json")
        .exits(0)
        .says("repo/chart/values.yaml: skipped")
        .says("ci.yaml: skipped")
        .says("chart's template");
    assert_eq!(files_checked(&done.json()), ["repo/app/deep/pod.yml", "repo/overlay/patch.yaml"]);
    done.says("priority-not-allowed");
    scratch.sh("usher check repo --deny-warnings").exits(1);
    scratch.sh_with("usher check -", partial).exits(1).says("the workload has no selector");
    scratch.sh("usher check repo/chart/values.yaml").exits(2);
    scratch.sh("usher check repo/chart").exits(2).says("no Kubernetes objects found");
    scratch.sh("usher check --skip-non-manifests repo/chart/values.yaml repo/chart/templates/pod.yaml").exits(0);
    scratch
        .write("repo/app/typo.yaml", POD.replace("kind", "Kind"))
        .sh("usher check repo")
        .exits(2)
        .says("repo/app/typo.yaml:1");
    scratch
        .write("repo/app/typo.json", r#"{"apiVersion":"v1","Kind":"Pod"}"#)
        .sh("usher check repo")
        .says("repo/app/typo.json:1");
}

#[test]
fn select_prints_what_matches_and_refuses_a_bad_query() {
    let scratch = Scratch::new();
    scratch.write_list(
        "pods.json",
        &["2", "10", "x"]
            .map(|tier| named(&format!("tier-{tier}"), pod(json!({"metadata": {"labels": {"tier": tier}}})))),
    );
    assert_eq!(scratch.sh("usher select 'tier>3' pods.json -o text").exits(0).stdout, "pods.json:1: Pod tier-10\n");
    assert_eq!(scratch.sh("usher select 'tier>30' pods.json -o json").exits(0).json()["items"], json!([]));
    scratch.sh("usher select 'tier>=3' pods.json").exits(2).says(r#"expected a value, found "=""#);
}

#[test]
fn a_placement_stays_short_on_many_nodes_and_is_detailed_on_request() {
    let scratch = Scratch::new();
    let tainted = json!({"spec": {"taints": [{"key": "gpu", "value": "a100", "effect": "NoSchedule"}]}});
    let nodes: Vec<_> = (0..5000)
        .map(|index| node(&format!("node-{index}"), if index < 3 { json!({}) } else { tainted.clone() }))
        .collect();
    scratch.write_list("cluster.json", &nodes).write_list(
        "web.json",
        &[deployment(&pod(json!({"metadata": {"annotations": {"usher.dev/affinity": "anti"}}})))],
    );
    let summary = scratch
        .sh("usher place web.json --cluster cluster.json")
        .exits(1)
        .says("3 of 4 fit")
        .says("untolerated taint gpu: 4997 nodes");
    assert!(summary.stdout.lines().count() < 12, "{}", summary.stdout);
    scratch
        .write_list("few.json", &nodes[..3])
        .sh("usher place web.json --cluster few.json")
        .says("web-3: fits on no node: its own anti-affinity");
    scratch
        .sh("usher place web.json --cluster cluster.json --node node-7")
        .says("node-7: untolerated taint gpu: gpu=a100:NoSchedule");
}

#[test]
fn why_follows_a_stuck_delete_down_to_its_cycle() {
    let waiting = |name: &str| {
        object(
            "v1",
            "ConfigMap",
            name,
            json!({"metadata": {"uid": name, "deletionTimestamp": "2026-01-01T00:00:00Z", "finalizers": ["foregroundDeletion"]}}),
        )
    };
    let owned = |name, owners: &[&str]| {
        merged(
            waiting(name),
            json!({"metadata": {"ownerReferences": owners.iter().map(|owner| reference_to(&waiting(owner), true)).collect::<Value>()}}),
        )
    };
    let scratch = Scratch::new();
    scratch.write_list(
        "cluster.json",
        &[waiting("top"), owned("a", &["top", "b"]), owned("b", &["a"]), object("v1", "Secret", "live", json!({}))],
    );
    let chain = "ConfigMap default/top -> ConfigMap default/a -> ConfigMap default/b -> ConfigMap default/a (a cycle)";
    scratch.sh("usher preview-delete cm/top --why --cluster cluster.json").exits(0).says(chain);
    scratch
        .sh("usher preview-delete cm/top --cascade background --cluster cluster.json")
        .exits(0)
        .says("ConfigMap default/top  deleted #1");
    scratch.sh("usher preview-delete secret/live --why --cluster cluster.json").exits(2).says("is not terminating");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let scratch = Scratch::new();
    scratch.write("many.yaml", [POD; 5000].join("---\n"));
    for command in ["mutate many.yaml", "check many.yaml -o json", "completions bash"] {
        assert_eq!(scratch.sh(&format!("set -o pipefail; usher {command} | head -c 1")).exits(0).stderr, "");
    }
}

#[test]
fn a_stream_without_end_is_refused_by_every_reader() {
    for command in ["check -", "mutate -", "review", "krm", "post-render", "select a -", "check -b - good.yaml"] {
        let done = with_bundle().sh(&format!("ulimit -v 4000000; yes | usher {command}")).exits(2);
        assert_eq!(done.says("larger than the limit of 8 MiB").stdout.matches("y\n").count(), 0, "{command}");
    }
}

#[test]
fn a_large_file_that_is_no_manifest_is_skipped_in_a_folder() {
    let scratch = Scratch::new();
    scratch.write("pod.yaml", POD).write("data.json", format!("[{}0]", "0,".repeat(5_000_000)));
    scratch.sh("usher check .").exits(0).says("data.json: skipped");
    scratch.sh("usher check data.json").exits(2).says("larger than the limit");
}

#[test]
fn a_broken_manifest_in_flow_style_is_not_skipped_in_a_folder() {
    let scratch = Scratch::new();
    scratch.write("pod.yaml", POD).write("flow.yaml", "---\n{\n  apiVersion: \"v1\",\n  kind: \"Pod\",\n");
    scratch.sh("usher check .").exits(2).says("flow.yaml:");
}

#[test]
fn review_goes_on_after_a_line_that_is_too_long() {
    let review =
        json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": create(&pod(json!({})))});
    let lines = format!("{review}\n{}\n{review}\n", json!({"request": "x".repeat(17 << 20)}));
    let done = Scratch::new().sh_with("usher review", lines).exits(2).says("<stdin>:2").says("limit of 16 MiB");
    assert_eq!(done.stdout.lines().count(), 2);
}

#[test]
fn review_refuses_a_line_with_too_many_values_and_goes_on() {
    let review = |values| envelope(&create(&pod(json!({"extra": vec![1; values]}))));
    let done = Scratch::new().sh_with("usher review", [review(500_000), review(499_000)].join("\n")).exits(2);
    assert_eq!(done.says("<stdin>:1").says("limit of 500000 keys and values").stdout.lines().count(), 1);
}

#[test]
fn review_answers_a_pipe_at_once_also_after_a_broken_line() {
    let scratch = Scratch::new();
    scratch.write("review.json", envelope(&create(&pod(json!({})))) + "\n");
    let dialogue = r#"
        mkfifo requests answers
        usher review < requests > answers &
        exec 3> requests 4< answers
        cat review.json >&3 && read -t 60 -u 4 && echo first
        { cat review.json; echo '{"cut'; } >&3 && read -t 60 -u 4 && echo second
        cat review.json >&3 && exec 3>&- && read -t 60 -u 4 && echo third
        wait $!"#;
    assert_eq!(scratch.sh(dialogue).exits(2).says("<stdin>:3").stdout, "first\nsecond\nthird\n");
}

#[test]
fn review_goes_on_after_a_first_line_that_is_broken_or_too_long() {
    let review = envelope(&create(&pod(json!({}))));
    for first in ["{\"cut".to_owned(), json!({"request": "x".repeat(17 << 20)}).to_string()] {
        let lines = format!("{first}\n{review}\n\n]\n{review}");
        let done = Scratch::new().sh_with("usher review", lines).exits(2).says("<stdin>:1").says("<stdin>:4");
        assert_eq!(done.stdout.lines().count(), 2);
    }
}

#[test]
fn a_kustomization_that_cannot_be_read_draws_one_warning() {
    let scratch = Scratch::new();
    scratch.write("app/a.yaml", POD).write("app/b.yaml", POD);
    for (kustomization, cause) in [
        ("patches:\n\t- path: a.yaml\n", "line 2: a tab"),
        ("patches: a.yaml\n", "`patches` is not a list"),
        ("- a.yaml\n", "it is not a mapping"),
    ] {
        let done = scratch.write("app/kustomization.yaml", kustomization).sh("usher check app").exits(0);
        done.says("warning: app/kustomization.yaml: cannot read it").says(cause).says("0 denied, 1 warning");
    }
    scratch.sh("usher check app --deny-warnings").exits(1);
    let usual =
        "resources: [a.yaml, 'https://example.com/x']\npatches: [{patch: x}]\npatchesStrategicMerge: ['kind: A']\n";
    scratch
        .write("app/kustomization.yaml", usual)
        .sh("usher check app")
        .exits(0)
        .says("warning[unchecked]")
        .says("1 warning");
    scratch.write("app/kustomization.yaml", "").sh("usher check app --deny-warnings").exits(0);
    scratch.sh("usher check --deny-warnings <(cat app/a.yaml)").exits(0);
}

#[test]
fn place_warns_of_a_class_that_it_leaves_out() {
    let scratch = Scratch::new();
    scratch.write_list("nodes.json", &[node("a", json!({}))]).write("pod.yaml", POD);
    scratch.write_list("class.json", &[class("high", 2_000_000_000)]);
    scratch.sh("usher place class.json pod.yaml --cluster nodes.json").exits(0).says("PriorityClass high is left out");
}
