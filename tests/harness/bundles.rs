//! The shipped bundles, the examples of each rule, and `usher test` itself.

use serde_json::{Value, json};

use crate::support::cli::{Scratch, objects_in, runtime};
use crate::support::objects::{class, deployment, merged, object, pod, policy, preset, within};
use crate::support::recorded::{list, repository};

#[test]
fn every_bundle_has_a_suite_that_passes_in_a_copy() {
    let folders = std::fs::read_dir(repository().join("bundles")).unwrap().map(|entry| entry.unwrap().path());
    let bundles: Vec<_> = folders.filter(|folder| folder.is_dir() && !folder.ends_with("examples")).collect();
    assert!(bundles.len() >= 8);
    for bundle in bundles {
        Scratch::new().sh(&format!("cp -r {bundle:?} copy && usher test copy")).exits(0);
    }
}

#[test]
fn every_rule_has_an_explanation_a_failing_example_and_a_passing_one() {
    Scratch::new().sh("usher test $REPOSITORY/tests/examples").exits(0);
    let suites = std::fs::read_dir(repository().join("tests/examples"))
        .unwrap()
        .flat_map(|entry| objects_in(std::fs::read(entry.unwrap().path()).unwrap()));
    let cases: Vec<Value> = suites.flat_map(|suite| list(&suite["cases"]).to_vec()).collect();
    for rule in runtime(&[], &[]).rules().unwrap() {
        let expected = |outcome| {
            cases
                .iter()
                .find(|case| case["name"] == format!("{} {outcome}", rule.id))
                .map(|case| case["expect"]["rules"].clone())
        };
        assert_eq!(
            [expected("fails"), expected("passes")],
            [Some(json!([rule.id])), Some(json!([]))],
            "the examples of {}",
            rule.id
        );
        assert!(rule.summary.ends_with('.') && rule.explanation.len() > 60, "the explanation of {}", rule.id);
    }
}

const PRESET: &str =
    "{apiVersion: settings.k8s.io/v1alpha1, kind: PodPreset, metadata: {name: tz}, spec: {env: [{name: TZ}]}}";

fn with_cases(cases: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("policy/preset.yaml", format!("---\n{PRESET}"));
    scratch.write(
        "policy/tests/pod.yaml",
        "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: a}]}\n",
    );
    scratch
        .write("policy/tests/suite.yaml", format!("apiVersion: usher.dev/v1alpha1\nkind: Suite\ncases: [{cases}]\n"));
    scratch
}

#[test]
fn a_suite_cannot_pass_by_accident() {
    let table = [
        ("{name: a, object: pod.yaml, expect: {allowed: false}}", 1, "expected it to be denied, but it is allowed"),
        (
            "{name: a, object: pod.yaml, expect: {allowed: true, rules: [preset-conflict]}}",
            1,
            "expected rules [preset-conflict], but got []",
        ),
        ("{name: a, object: pod.yaml, expect: {allowed: true, object: pod.yaml}}", 1, "+    - name: TZ"),
        (
            "{name: a, object: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: 5}}, expect: {allowed: true}}",
            1,
            "(at spec.containers)",
        ),
        ("{name: a, object: pod.yaml, expect: {allowed: true, rule: []}}", 2, "line 3: unknown field `rule`"),
        ("{name: a, object: pod.yaml, expect: {allowed: false, allowed: true}}", 2, "given twice"),
        ("{name: a, object: pod.yaml}", 2, "missing field `expect`"),
        ("{name: a, object: pod.yaml, expect: {}}", 2, "missing field `allowed`"),
        ("{name: a, object: gone.yaml, expect: {allowed: false}}", 2, "gone.yaml: cannot read it"),
        ("", 2, "the suite has no cases"),
    ];
    for (cases, status, message) in table {
        with_cases(cases).sh("usher test policy").exits(status).says(message);
    }
    with_cases("{name: a, object: pod.yaml, expect: {allowed: true}}")
        .sh("usher test policy --filter b")
        .exits(2)
        .says("no case to run");
    Scratch::new().sh("usher test").exits(2).says("no case to run");
}

#[test]
fn a_broken_bundle_is_reported_once_for_a_suite() {
    let case = |name| format!("{{name: {name}, object: pod.yaml, expect: {{allowed: true}}}}");
    let scratch = with_cases(&["a", "b"].map(case).join(","));
    scratch.write(
        "policy/broken.yaml",
        "{apiVersion: usher.dev/v1alpha1, kind: Policy, metadata: {name: p}, spec: {zz: 1}}",
    );
    let run = scratch.sh("usher test policy").exits(2).says("no case of this suite can run");
    assert_eq!(run.stderr.matches("broken.yaml").count(), 1, "{run:?}");
}

#[test]
fn update_writes_expected_objects_and_no_verdict() {
    let scratch = with_cases(
        "{name: good, object: pod.yaml, expect: {allowed: true, object: out/pod.yaml}}, {name: bad, object: pod.yaml, expect: {allowed: false}}",
    );
    scratch.sh("usher test policy --filter good").exits(1).says("--update writes it");
    scratch.sh("usher test policy --update").exits(1).says("1 passed, 1 failed");
    scratch.sh("usher test policy --filter good").exits(0);
    assert_eq!(
        objects_in(scratch.read("policy/tests/out/pod.yaml"))[0]["spec"]["containers"][0]["env"],
        json!([{"name": "TZ"}])
    );
}

#[test]
fn a_case_says_why_a_preset_did_not_match_when_it_fails_or_is_updated() {
    let scratch = with_cases("{name: a, object: pod.yaml, expect: {allowed: true, object: out/pod.yaml}}");
    let preset = json!({
        "apiVersion": "usher.dev/v1alpha1", "kind": "ClusterPodPreset", "metadata": {"name": "otel"},
        "spec": {"namespaceSelector": {"matchLabels": {"tier": "prod"}}, "env": [{"name": "OTEL"}]},
    });
    scratch.write_list("policy/otel.json", &[preset]);
    let why = r#"ClusterPodPreset "otel" does not match"#;
    scratch.sh("usher test policy").exits(1).says(why);
    scratch.sh("usher test policy --update").exits(0).says(why);
    scratch.sh("usher test policy -v").exits(0).says(why);
    assert!(!scratch.sh("usher test policy").exits(0).stdout.contains("otel"));
}

#[test]
fn init_leaves_out_what_is_excluded() {
    let scratch = Scratch::new();
    for namespace in ["shop", "fixtures"] {
        scratch.write_list(&format!("{namespace}.json"), &[within(namespace, pod(json!({})))]);
    }
    scratch.sh("usher init . --exclude fixtures.json").exits(0);
    let policy = scratch.read("usher-policy/policy.yaml");
    assert!(policy.contains("shop") && !policy.contains("fixtures"), "{policy}");
}

#[test]
fn a_suite_deeper_in_tests_finds_its_bundle_and_update_spares_its_input() {
    let scratch = with_cases("{name: a, object: pod.yaml, expect: {allowed: true, object: pod.yaml}}");
    scratch.sh("cd policy/tests && mkdir deeper && mv *.yaml deeper").exits(0);
    scratch.sh("usher test policy --update").exits(1).says("+    - name: TZ").says("a separate file");
    assert!(!scratch.read("policy/tests/deeper/pod.yaml").contains("TZ"));
}

#[test]
fn init_names_each_manifest_whose_classes_it_cannot_see() {
    let web = deployment(&pod(json!({"spec": {"priorityClassName": "high"}})));
    let workload = |api_version: &str, kind: &str, namespace: &str| {
        within(namespace, merged(web.clone(), json!({"apiVersion": api_version, "kind": kind})))
    };
    let manifests = [
        workload("apps/v1", "Deployment", "sound"),
        workload("", "Deployment", "unversioned"),
        workload("apps/v1", "Deploymnet", "misspelt"),
        workload("example.com/v1", "Fleet", "custom"),
    ];
    let scratch = Scratch::new();
    let run = scratch.write_list("all.json", &manifests).sh("usher init all.json").exits(0);
    let run = run.says("may lack the classes of Deployment unversioned/web: the object has no apiVersion");
    let run = run.says("of Deploymnet misspelt/web").says("of Fleet custom/web");
    assert!(!run.stderr.contains("sound/web"), "{}", run.stderr);
    assert!(scratch.read("usher-policy/policy.yaml").contains("- names: [\"sound\"]\n        allowed: [\"high\"]"));
    scratch.write_list("one.json", &manifests[1..2]).sh("usher check one.json").exits(1).says("1 denied, 0 warnings");
}

#[test]
fn the_rules_of_a_namespace_show_which_would_deny_once_configured() {
    let listed = Scratch::new().sh("usher explain -n shop").exits(0).stdout;
    let line_of = |id: &str| listed.lines().find(|line| line.contains(id)).unwrap();
    assert!(line_of("delete-protected").ends_with("denies as soon as a Policy sets `protect`"), "{listed}");
    assert!(line_of("preset-conflict").ends_with("default"), "{listed}");
}

#[test]
fn explain_says_that_a_preset_without_a_namespace_follows_the_flag() {
    let scratch = Scratch::new();
    scratch.write("preset.yaml", PRESET).sh("usher explain -n shop -b preset.yaml").exits(0).says("has no namespace");
    assert!(!scratch.sh("usher explain -n default -b preset.yaml").exits(0).stdout.contains("has no namespace"));
}

#[test]
fn init_says_when_it_had_no_pods_to_learn_from() {
    Scratch::new().sh("usher init").exits(0).says("usher found no pods");
}

#[test]
fn init_asks_for_the_output_of_an_overlay() {
    let scratch = Scratch::new();
    scratch.write_list("prod/web.json", &[deployment(&pod(json!({})))]);
    scratch.write("prod/kustomization.yaml", "resources: [web.json, ../base]");
    scratch.sh("usher init prod").exits(0).says("prod/kustomization.yaml: usher does not run Helm or kustomize");
}

#[test]
fn the_suite_of_init_passes_once_the_classes_are_in_the_bundle() {
    let scratch = Scratch::new();
    let classes = [merged(class("standard", 100), json!({"globalDefault": true})), class("low", 1)];
    scratch.write_list("classes.json", &classes);
    scratch.write_list("pod.json", &[within("data", pod(json!({"spec": {"priorityClassName": "low"}})))]);
    scratch.sh("usher init classes.json pod.json && cp classes.json usher-policy").exits(0);
    scratch.sh("usher test usher-policy").exits(0).says("2 passed");
}

#[test]
fn init_mentions_the_global_default_only_if_it_cannot_know_it() {
    let scratch = Scratch::new();
    scratch.write_list("classes.json", &[merged(class("standard", 100), json!({"globalDefault": true}))]);
    scratch.write_list("pod.json", &[within("data", pod(json!({})))]);
    scratch.sh("usher init pod.json --into blind").exits(0).says("global default");
    for knowing in ["classes.json --into listed", "--complete --into complete"] {
        assert!(!scratch.sh(&format!("usher init pod.json {knowing}")).exits(0).stderr.contains("global default"));
    }
}

#[test]
fn init_allows_the_global_default_even_where_no_pod_uses_it() {
    let scratch = Scratch::new();
    scratch
        .write_list("classes.json", &[merged(class("standard", 100), json!({"globalDefault": true})), class("low", 1)]);
    scratch.write_list("low.json", &[pod(json!({"spec": {"priorityClassName": "low"}}))]);
    scratch.sh("usher init classes.json low.json").exits(0);
    assert!(scratch.read("usher-policy/policy.yaml").contains(r#"allowed: ["low", "standard"]"#));
}

#[test]
fn a_policy_among_the_manifests_is_said_not_to_be_enforced() {
    let scratch = Scratch::new();
    scratch.write_list("policy.json", &[policy(json!({}))]).write_list("pod.json", &[pod(json!({}))]);
    scratch.sh("usher check .").exits(0).says("policy.json: this Policy is not enforced");
    for quiet in ["usher check policy.json", "usher check . -b policy.json"] {
        assert_eq!(scratch.sh(quiet).exits(0).stderr, "");
    }
}

#[test]
fn a_warning_about_the_bundle_fails_a_gate_that_denies_warnings() {
    let scratch = Scratch::new();
    scratch.write_list("pod.json", &[pod(json!({}))]);
    scratch.write_list("sound.json", &[preset("tz", json!({"selector": {}, "env": [{"name": "TZ"}]}))]);
    scratch.write_list("typo.json", &[preset("tz", json!({"selecter": {}, "env": [{"name": "TZ"}]}))]);
    scratch.write("twice.yaml", PRESET.replace("name: TZ", "name: A, name: TZ"));
    for command in ["check", "mutate"] {
        scratch.sh(&format!("usher {command} -b twice.yaml pod.json")).exits(0);
        scratch.sh(&format!("usher {command} -b twice.yaml pod.json --deny-warnings")).exits(1).says("twice.yaml");
        scratch.sh(&format!("usher {command} -b sound.json pod.json --deny-warnings")).exits(0);
        scratch.sh(&format!("usher {command} -b typo.json pod.json")).exits(0);
        scratch.sh(&format!("usher {command} -b typo.json pod.json --deny-warnings")).exits(1).says("selecter");
    }
}

#[test]
fn a_warning_about_the_bundle_is_printed_once_and_reaches_every_format() {
    let scratch = Scratch::new();
    scratch.write_list("pod.json", &[pod(json!({}))]);
    scratch.write_list("typo.json", &[preset("tz", json!({"selector": {"app": "a"}, "env": [{"name": "TZ"}]}))]);
    let check = |format: &str| scratch.sh(&format!("usher check -b typo.json pod.json -o {format}")).exits(0);
    assert_eq!(check("text").says("0 denied, 1 warning").stderr.matches("field-misspelt").count(), 1);
    check("github").says("::warning file=typo.json,line=");
    assert_eq!(check("json").json()["problems"][0]["file"], "typo.json");
    for format in ["sarif", "junit"] {
        assert!(check(format).stdout.contains("does not narrow the preset"), "{format}");
    }
}

#[test]
fn a_test_that_passes_tells_of_a_dropped_preset_with_verbose() {
    let scratch = with_cases("{name: a, object: own.json, expect: {allowed: true}}");
    let own_zone =
        json!({"spec": {"containers": [{"name": "c", "image": "i", "env": [{"name": "TZ", "value": "CET"}]}]}});
    scratch.write("policy/tests/own.json", pod(own_zone).to_string());
    scratch.sh("usher test policy -v").exits(0).says("note: [preset-conflict]");
}

#[test]
fn the_list_of_rules_says_that_it_ignores_the_levels_of_a_bundle() {
    let scratch = Scratch::new();
    scratch.sh("usher explain -b $REPOSITORY/bundles/starter").exits(0).says("these are the default levels");
    assert_eq!(scratch.sh("usher explain").exits(0).stderr, "");
}

#[test]
fn a_secret_in_the_bundle_is_never_installed() {
    let scratch = Scratch::new();
    scratch.write("policy/preset.yaml", PRESET);
    let secret = object("v1", "Secret", "db", json!({"stringData": {"password": "hunter2"}}));
    scratch.write_list("policy/secret.json", &[secret]);
    for command in ["manifests", "manifests --bundle-only", "export out"] {
        let done = scratch.sh(&format!("usher {command} -b policy")).exits(0).says("a bundle cannot hold v1 Secret");
        let written = if command == "export out" { scratch.read("out/kubewarden-policies.yaml") } else { done.stdout };
        assert!(written.contains("TZ") && !written.contains("hunter2"), "{command}: {written}");
    }
}

#[test]
fn installing_a_bundle_with_a_namespace_draws_a_warning() {
    let scratch = Scratch::new();
    scratch.write("namespace.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}");
    for flags in ["", "--bundle-only"] {
        let install = |bundle: &str| scratch.sh(&format!("usher manifests -b {bundle} {flags}")).exits(0);
        install("namespace.yaml").says("the bundle holds a Namespace");
        assert!(!install("$REPOSITORY/bundles/starter").stderr.contains("Namespace"));
    }
}

#[test]
fn a_preview_shows_no_diff_for_a_pod_that_would_be_denied() {
    let scratch = Scratch::new();
    let rules = |level: &str| {
        let priority = json!({"namespaces": [{"selector": {}, "allowed": []}]});
        [policy(json!({"priority": priority, "rules": {"priority-not-allowed": level}}))]
    };
    scratch.write_list("cluster.json", &[class("high", 9), pod(json!({"spec": {"priorityClassName": "high"}}))]);
    let preview = |level| {
        scratch.write("new/preset.yaml", PRESET).write_list("new/policy.json", &rules(level));
        scratch.sh("usher preview-policy new --cluster cluster.json")
    };
    preview("warn").exits(0).says("What changes for Pod").says("podpreset-tz: <version>");
    assert!(!preview("deny").exits(1).stdout.contains("What changes"));
    scratch.write_list("milder.json", &rules("warn"));
    scratch.sh("usher preview-policy milder.json -b new --cluster cluster.json").exits(0).says("1 no longer denied");
}

#[test]
fn a_preview_names_what_it_could_not_check() {
    let scratch = Scratch::new();
    for level in ["warn", "deny"] {
        let low = json!({"selector": {"matchLabels": {"tier": "low"}}, "allowed": []});
        let priority = json!({"namespaces": [low, {"selector": {}, "allowed": ["high"]}]});
        let rules = policy(json!({"priority": priority, "rules": {"priority-not-allowed": level}}));
        scratch.write_list(&format!("{level}.json"), &[rules]);
    }
    let running = within("shop", pod(json!({"spec": {"priorityClassName": "high"}})));
    let namespace = object("v1", "Namespace", "shop", json!({"metadata": {"labels": {"tier": "low"}}}));
    scratch.write_list("pods.json", &[class("high", 9), running]).write_list("namespace.json", &[namespace]);
    let preview =
        |flags: &str| scratch.sh(&format!("usher preview-policy deny.json -b warn.json --cluster pods.json {flags}"));
    preview("").says("1 workload could not be fully checked").says(r#"labels of namespace "shop""#);
    assert_eq!(preview("-o json").json()["notFullyChecked"], 1);
    let strict = object("usher.dev/v1alpha1", "Policy", "strict", json!({"spec": {"rules": {"unchecked": "deny"}}}));
    let gate = "usher preview-policy deny.json strict.json -b warn.json --cluster pods.json -o json";
    assert_eq!(scratch.write_list("strict.json", &[strict]).sh(gate).exits(2).json()["changes"], json!([]));
    assert_eq!(preview("--cluster namespace.json -o json").exits(1).json()["notFullyChecked"], 0);
}

#[test]
fn a_preview_says_how_to_look_past_the_end_of_an_exemption() {
    let scratch = Scratch::new();
    let exemption =
        json!({"rules": ["priority-not-allowed"], "namespaces": ["shop"], "reason": "r", "expires": "2031-03-01"});
    let priority = json!({"namespaces": [{"selector": {}, "allowed": []}]});
    scratch.write_list("new.json", &[policy(json!({"priority": priority, "exemptions": [exemption]}))]);
    let running = within("shop", pod(json!({"spec": {"priorityClassName": "high"}})));
    scratch.write_list("cluster.json", &[class("high", 9), running]);
    let preview = |now: &str| scratch.sh(&format!("usher preview-policy new.json --cluster cluster.json --now {now}"));
    preview("2031-01-01").exits(0).says("add --now 2031-03-01T00:00:00Z");
    assert!(!preview("2031-03-01T00:00:00Z").exits(1).stderr.contains("will expire"));
    scratch.write_list("old.json", &[policy(json!({"priority": priority}))]);
    preview("2031-02-20 -b old.json")
        .exits(0)
        .says("stays warn")
        .says(": exemption-expiring\n")
        .says("no longer reported: priority-not-allowed");
}

#[test]
fn an_audit_of_a_snapshot_says_what_it_lacks() {
    let scratch = Scratch::new();
    let info = object("usher.dev/v1alpha1", "ClusterInfo", "cluster", json!({}));
    scratch.write("preset.yaml", PRESET).write_list("snapshot.json", &[info, pod(json!({}))]);
    scratch.sh("usher check --cluster snapshot.json").exits(0).says("pass your bundle with --bundle");
    let with_preset = scratch.sh("usher check --cluster snapshot.json -b preset.yaml").exits(0);
    assert!(!with_preset.says("this check skips env variables").stderr.contains("pass your bundle"));
    scratch.write_list("policy.json", &[policy(json!({}))]);
    assert_eq!(scratch.sh("usher check --cluster snapshot.json -b policy.json").exits(0).stderr, "");
}

#[test]
fn a_preview_of_a_preset_says_what_a_snapshot_hides() {
    let scratch = Scratch::new();
    let (running, info) = (pod(json!({})), object("usher.dev/v1alpha1", "ClusterInfo", "cluster", json!({})));
    scratch.write("preset.yaml", PRESET).write_list("snapshot.json", &[info, running.clone()]);
    scratch.write_list("manifests.json", &[running]);
    let preview = |cluster: &str| scratch.sh(&format!("usher preview-policy preset.yaml --cluster {cluster}")).exits(0);
    preview("snapshot.json").says("a snapshot lacks the pods' own env variables");
    // A Policy that requires the preset would turn a hidden conflict into a denial.
    scratch.sh("usher preview-policy preset.yaml -b preset.yaml --cluster snapshot.json").says("a snapshot lacks");
    assert!(!preview("manifests.json").says("name: TZ").stderr.contains("snapshot"));
}
