//! What a folder holds is judged, or is said not to be.

use serde_json::{Value, json};

use crate::commands::POD;
use crate::support::cli::Scratch;
use crate::support::objects::*;
use crate::support::recorded::list;

fn fields_of(report: &Value, field: &str) -> Vec<String> {
    list(&report["objects"]).iter().map(|object| object[field].as_str().unwrap().into()).collect()
}

/// The files of the problems that are reported as unchecked.
fn unchecked(report: &Value) -> Vec<&str> {
    let problems = list(&report["problems"]).iter().filter(|problem| problem["rule"] == "unchecked");
    problems.map(|problem| problem["file"].as_str().unwrap()).collect()
}

#[test]
fn a_broken_manifest_is_an_error_however_it_starts() {
    let broken = format!("{POD}    image: [web\n");
    let indented = |indent: &str| broken.lines().map(|line| format!("{indent}{line}\n")).collect::<String>();
    let texts = [
        indented("  "),
        indented("\t"),
        indented("\u{a0}\u{a0}"),
        indented("  ").replace('\n', "\r"),
        format!("```yaml\n{}```\n", indented("  ")),
        format!("{}{broken}", "# A long licence.\n".repeat(5000)),
        broken.replace("apiVersion", "'apiVersion'").replace("kind", "Kind"),
        broken.replace("apiVersion: v1\n", ""),
        "- apiVersion: v1\n  kind: Pod\n".into(),
        format!("apiVersion: usher.dev/v1alpha1\nkind: Suite\n---\n{broken}"),
    ];
    let scratch = Scratch::new();
    for (index, text) in texts.iter().enumerate() {
        scratch.write(&format!("broken/{index}.yaml"), text);
    }
    let report = scratch.sh("usher check broken -o json").exits(2).json();
    for index in 0..texts.len() {
        let is_its_error =
            |problem: &Value| problem["file"] == format!("broken/{index}.yaml") && problem["severity"] == "error";
        assert!(list(&report["problems"]).iter().any(is_its_error), "{index}: {report}");
    }

    scratch
        .write("others/pod.yaml", POD)
        .write("others/playbook.yaml", "- hosts: all\n  tasks:\n  - k8s:\n      apiVersion: v1\n      kind: Pod\n")
        .write("others/helmfile.yaml", "releases:\n{{ range .A }}\n- values:\n    apiVersion: v1\n")
        .write("others/grafana.yaml", "  apiVersion: 1\n  datasources: [\n");
    scratch.sh("usher check others --deny-warnings").exits(0);
}

fn with_overlay() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("base/kustomization.yaml", "resources: [pod.yaml]\n")
        .write("base/pod.yaml", POD)
        .write("my overlay/kustomization.yaml", "resources: [../base, extra.yaml]\n")
        .write("my overlay/extra.yaml", POD.replace("name: web  #", "name: extra #"));
    scratch
}

#[test]
fn an_overlay_that_was_not_read_whole_is_unchecked_and_its_command_checks_it() {
    let scratch = with_overlay();
    let command = "kustomize build 'my overlay' | usher check -";
    let done =
        scratch.sh("usher check 'my overlay'").exits(0).says("warning[unchecked]: my overlay/kustomization.yaml");
    done.says("did not read base/pod.yaml").says(&format!("`{command}`")).says("1 folder not fully checked");
    scratch.sh(command).exits(0).says("2 objects checked: 0 denied, 0 warnings");
    scratch.sh("usher check . --deny-warnings").exits(0);
    scratch.sh("usher check 'my overlay' --deny-warnings").exits(1).says("checked: 1 denied");
    let sarif = scratch.sh("usher check 'my overlay' -o sarif").json();
    assert_eq!(sarif["runs"][0]["results"][0]["ruleId"], "unchecked");
    for (level, status, reported) in [("deny", 1, 1), ("ignore", 0, 0)] {
        scratch.write("policy.json", policy(json!({"rules": {"unchecked": level}})).to_string());
        let report = scratch.sh("usher check 'my overlay' -b policy.json -o json").exits(status).json();
        assert_eq!(unchecked(&report).len(), reported);
    }
}

#[test]
fn whatever_changes_a_build_makes_the_outermost_kustomization_unchecked() {
    let scratch = with_overlay();
    for (base, cause) in [
        ("resources: [pod.yaml, 'https://example.com/x']", "read https://example.com/x"),
        ("resources: [pod.yaml, gone.yaml]", "read gone.yaml"),
        ("resources: [pod.yaml]\npatches: [{patch: x}]", "apply `patches`"),
        ("resources: [pod.yaml]\nhelmCharts: [{name: x}]", "apply `helmCharts`"),
        ("resources: [pod.yaml]\ncommonLabels: {a: b}", "apply `commonLabels`"),
    ] {
        let done = scratch.write("base/kustomization.yaml", base).sh("usher check . -o json").exits(0).says(cause);
        assert_eq!(unchecked(&done.json()), ["./my overlay/kustomization.yaml"], "{base}");
    }
    scratch.write("base/kustomization.yaml", "resources: ['../my overlay', .]\nnamePrefix: a-\n");
    assert_eq!(unchecked(&scratch.sh("usher check . -o json").exits(0).json()).len(), 1);
    scratch.write("bare/Kustomization", "resources: [gone.yaml]\n");
    assert_eq!(unchecked(&scratch.sh("usher check bare base/pod.yaml -o json").json()), ["bare/Kustomization"]);
}

#[test]
fn a_chart_is_unchecked_once() {
    let scratch = Scratch::new();
    scratch.write("pod.yaml", POD);
    for (folder, kind) in [("shop", "application"), ("shop/charts/db", "application"), ("common", "library")] {
        scratch
            .write(&format!("{folder}/Chart.yaml"), format!("apiVersion: v2\nname: c\nversion: 1.0.0\ntype: {kind}\n"));
        scratch.write(&format!("{folder}/templates/pod.yaml"), POD);
    }
    let done = scratch
        .sh("usher check . -o json")
        .exits(0)
        .says("`helm template ./shop -n NAMESPACE | usher check -n NAMESPACE -`");
    assert_eq!(unchecked(&done.json()), ["./shop/Chart.yaml"]);
}

#[test]
fn objects_are_judged_in_the_namespace_that_kustomize_gives_them() {
    let scratch = Scratch::new();
    let allowed = json!([{"selector": {"matchLabels": {"team": "lab"}}, "allowed": ["low"]}]);
    scratch.write_list(
        "bundle.json",
        &[class("high", 9), class("low", 1), policy(json!({"priority": {"namespaces": allowed}}))],
    );
    let shop = object("v1", "Namespace", "shop", json!({"metadata": {"labels": {"team": "lab"}}}));
    let web = within("shop", pod(json!({"spec": {"priorityClassName": "high"}})));
    scratch
        .write_list("app/base/all.json", &[shop, web.clone(), class("own", 2), policy(json!({}))])
        .write("app/base/kustomization.yaml", "namespace: inner\nresources: [all.json]\n")
        .write("app/kustomization.yaml", "namespace: lab\nresources: [base]\n");
    let verdicts = |command: &str| {
        let report = scratch.sh(&format!("{command} -b bundle.json -o json")).exits(1).json();
        let verdict = |object: &Value| {
            let rules: Vec<_> = list(&object["findings"]).iter().map(|finding| &finding["rule"]).collect();
            json!([object["kind"], object["namespace"], object["name"], rules]).to_string()
        };
        assert_eq!(unchecked(&report), [""; 0]);
        list(&report["objects"]).iter().map(verdict).collect::<std::collections::BTreeSet<_>>()
    };
    let built = verdicts("kustomize build app | usher check -");
    assert!(built.contains(r#"["Pod","lab","web",["priority-not-allowed"]]"#), "{built:?}");
    assert_eq!(verdicts("usher check app"), built);
    assert_eq!(verdicts("usher check app/base/all.json"), built);
    for command in ["mutate app -o json", "select '' app -o json"] {
        assert_eq!(scratch.sh(&format!("usher {command}")).exits(0).json()["items"][1], web);
    }

    // A base that is shared can be judged in only one namespace.
    scratch.sh("rm app/kustomization.yaml").exits(0);
    scratch.write("app/a/kustomization.yaml", "namespace: a\nresources: [../base]\n");
    scratch.write("app/b/kustomization.yaml", "resources: [../base]\n");
    let report = scratch.sh("usher check app -o json").says("apply `namespace`").json();
    assert_eq!((&*fields_of(&report, "namespace")[1], unchecked(&report)), ("inner", vec!["app/a/kustomization.yaml"]));
}

#[test]
fn a_cluster_file_that_a_failed_command_left_empty_is_refused() {
    let scratch = Scratch::new();
    scratch.write("pod.yaml", POD).write("empty.json", "").write("blank.yaml", "\u{feff}---\n# nothing\r\n");
    scratch.write_list("none.json", &[]).write_list("folder/classes.json", &[class("high", 9)]);
    scratch.write("folder/snapshot.json", "\n").write("bare/README", "");
    for cluster in ["empty.json", "blank.yaml", "folder", "- < empty.json", "none.json --cluster empty.json"] {
        scratch.sh(&format!("usher check pod.yaml --complete --cluster {cluster}")).exits(2).says("it is empty");
    }
    scratch.sh("usher check pod.yaml --cluster bare").exits(2).says("no YAML or JSON files");
    scratch.sh("usher check pod.yaml --complete --cluster none.json").exits(0);
    scratch.sh("usher check pod.yaml -b folder").exits(0).says("warning: folder/snapshot.json: it is empty");
}

#[test]
fn exclude_leaves_out_files_and_folders() {
    let scratch = Scratch::new();
    scratch.write("repo/app/pod.yaml", POD).write("repo/app/vendor/old/broken.yaml", "apiVersion: v1\nkind: [");
    for arguments in [
        "repo --exclude vendor",
        "repo --exclude vendor/",
        "repo --exclude 'broken.*'",
        "repo --exclude app/vendor",
        "repo --exclude ./repo/app/vendor",
        "./repo --exclude 'repo/app/vendor/**'",
        "$PWD/repo --exclude repo/app/vendor",
        "repo --exclude other --exclude $PWD/repo/app/vendor",
        "$PWD/repo --exclude $PWD/repo/app/vendor",
        "repo/app/pod.yaml repo/app/vendor/old/broken.yaml --exclude vendor",
    ] {
        scratch.sh(&format!("usher check {arguments}")).exits(0).says("1 object checked");
    }
    assert_eq!(scratch.sh("usher mutate repo --exclude vendor").exits(0).stdout, POD);
    scratch.sh("usher check repo --exclude vend").exits(2).says("broken.yaml");
    scratch.sh("usher check repo --exclude '*.yaml'").exits(2).says("no Kubernetes objects found");
    scratch.sh("usher check repo --exclude '{a'").exits(2).says("bad --exclude");
}

#[test]
fn a_missing_fact_is_said_once_to_people_and_for_each_object_to_programs() {
    let scratch = Scratch::new();
    let pods = ["a", "b", "c", "d", "e", "f"]
        .map(|name| named(name, pod(json!({"spec": {"priorityClassName": if name == "f" { "low" } else { "high" }}}))));
    scratch.write_list("pods.json", &pods);
    let done = scratch.sh("usher check pods.json").exits(0).says("= also: Pod b, Pod c, Pod d and 1 more");
    assert_eq!(done.stdout.matches("warning[unchecked]").count(), 2);
    let setting = "rules: {unchecked: deny}";
    done.says(&format!("0 denied, 2 warnings\n6 objects not fully checked; to make this fail, set `{setting}`"));
    let report = scratch.sh("usher check pods.json -o json").json();
    assert!(list(&report["objects"]).iter().all(|object| object["findings"][0]["rule"] == "unchecked"));

    scratch.write(
        "policy.yaml",
        format!("apiVersion: usher.dev/v1alpha1\nkind: Policy\nmetadata: {{name: p}}\nspec:\n  {setting}"),
    );
    scratch
        .sh("usher check pods.json -b policy.yaml")
        .exits(1)
        .says("6 denied, 0 warnings\n6 objects not fully checked\n");
}

#[test]
fn quiet_keeps_denials_errors_and_the_summary() {
    let scratch = with_overlay();
    scratch
        .write("my overlay/package.json", "{}")
        .write("my overlay/typo.yaml", format!("{POD}  priorityClassname: a\n"));
    let done = scratch.sh("usher check 'my overlay' --quiet").exits(0);
    assert!(done.stderr.is_empty() && done.stdout.starts_with("2 objects checked: 0 denied, 2 warnings"), "{done:?}");
    scratch.sh("usher check 'my overlay' -q -o json").says("field-misspelt").says("package.json");
    scratch
        .sh("usher check 'my overlay' gone.yaml -q --deny-warnings")
        .exits(2)
        .says("denied[field-misspelt]")
        .says("gone.yaml");
    assert_eq!(scratch.sh("usher mutate 'my overlay' -q").exits(0).stderr, "");
}

#[test]
fn a_folder_is_entered_through_one_of_its_links_only() {
    let scratch = Scratch::new();
    scratch.write("24/pod.yaml", POD);
    let link_twice = "for i in {0..23}; do mkdir $i; ln -s ../$((i + 1)) $i/a; ln -s ../$((i + 1)) $i/b; done";
    scratch.sh(&format!("{link_twice}; timeout 60 usher check 0")).exits(0).says("1 object checked");

    // A bundle's tests are left out, and must not use up the link.
    scratch.write_list("common/class.json", &[class("high", 9)]);
    scratch.sh("mkdir -p bundle/tests && ln -s ../../common bundle/tests/a && ln -s ../common bundle/z").exits(0);
    scratch.sh("usher check 24 -b bundle").exits(0);
}
