//! The real Helm and kustomize, and real readers of the reports.

use serde_json::json;

use crate::commands::{POD, with_bundle};
use crate::support::cli::{Scratch, objects_in};
use crate::support::objects::*;

#[test]
fn helm_renders_through_the_plugin_and_shows_a_refusal() {
    let scratch = with_bundle();
    scratch.write("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n");
    scratch.write("chart/templates/pod.yaml", format!("{POD}  priorityClassName: {{{{ .Values.class }}}}\n"));
    let helm = |arguments: &str| {
        scratch.sh(&format!(
            "export HELM_DATA_HOME=$PWD/helm HELM_CONFIG_HOME=$PWD/helm HELM_CACHE_HOME=$PWD/helm; {arguments}"
        ))
    };
    helm("usher export out && helm plugin install out/helm-plugin").exits(0);
    let template = "helm template shop chart --post-renderer usher --post-renderer-args";
    let rendered = objects_in(helm(&format!("{template} --bundle=bundle --set class=high")).exits(0).stdout);
    assert_eq!(rendered[0]["spec"]["containers"][0]["env"], json!([{"name": "TZ", "value": "no"}]));
    assert_eq!(
        helm(&format!("{template} --bundle=bundle --set class=hihg"))
            .exits(1)
            .says(r#"there is no PriorityClass "hihg""#)
            .stdout,
        ""
    );
    helm(&format!("{template} --bundle=gone --set class=high")).exits(1).says("the bundle could not be loaded");
    helm(&format!("HELM_PLUGIN_NAME=secrets {template} --bundle=bundle --set class=hihg")).exits(1).says("hihg");
    helm(&format!("echo '# off' > chart/templates/pod.yaml && {template} --bundle=bundle")).exits(0);
}

#[test]
fn kustomize_transforms_and_validates_with_the_function() {
    let scratch = with_bundle();
    let function = |arguments| {
        let annotation = format!("exec:\n  path: usher\n  args: [krm, --bundle=bundle{arguments}]\n");
        object(
            "usher.dev/v1alpha1",
            "Function",
            "usher",
            json!({"metadata": {"annotations": {"config.kubernetes.io/function": annotation}}}),
        )
        .to_string()
    };
    scratch.write("transformer.yaml", function("")).write("validator.yaml", function(", --validate"));
    let build = |resource, role| {
        let kustomization = format!(
            "resources: [{resource}]\nconfigMapGenerator: [{{name: settings, literals: [a=b]}}]\n{role}s: [{role}.yaml]\n"
        );
        scratch.write("kustomization.yaml", kustomization).sh("kustomize build --enable-alpha-plugins --enable-exec .")
    };
    let built = objects_in(build("good.yaml", "transformer").exits(0).says("name: settings-").stdout);
    assert_eq!(built[1]["spec"]["containers"][0]["env"], json!([{"name": "TZ", "value": "no"}]));
    assert!(!build("good.yaml", "validator").exits(0).stdout.contains("TZ"));
    for role in ["transformer", "validator"] {
        build("denied.yaml", role).exits(1).says(r#"there is no PriorityClass "hihg""#);
    }
}

const HOSTILE: &str = "a\"]]><x>&\u{1b}[31m\u{0}\n::error::%0A##[error]{0}[l](h)\u{202e}\u{ffff}";

fn with_hostile_names() -> Scratch {
    let scratch = with_bundle();
    let pod = named(
        HOSTILE,
        pod(json!({"metadata": {"uid": "", "finalizers": [HOSTILE]}, "spec": {"priorityClassName": HOSTILE}})),
    );
    scratch.write("a,b: <c>#.json", pod.to_string());
    scratch
}

#[test]
fn sarif_and_junit_satisfy_real_readers_whatever_the_names() {
    let scratch = with_hostile_names();
    scratch.sh("for format in sarif junit; do usher check -b bundle *.json denied.yaml broken.yaml good.yaml -o $format > report.$format; done").exits(2);
    let read = scratch.sh("python $REPOSITORY/tests/harness/read_reports.py report.sarif report.junit").exits(0).json();
    let hostile = "a%2Cb%3A%20%3Cc%3E%23.json";
    let results = json!([
        ["manifest", "broken.yaml", 3],
        ["priority-class-unknown", hostile, 1],
        ["finalizer-invalid", hostile, 1],
        ["priority-class-unknown", "denied.yaml", 8]
    ]);
    assert_eq!(read, json!({"sarif": results, "junit": {"tests": 4, "failures": 2, "errors": 1}}));

    scratch.sh("usher test $REPOSITORY/bundles/starter -o junit > report.junit").exits(0);
    assert_eq!(
        scratch.sh("python $REPOSITORY/tests/harness/read_reports.py report.sarif report.junit").json()["junit"],
        json!({"tests": 4, "failures": 0, "errors": 0})
    );
}

#[test]
fn names_cannot_break_out_of_workflow_commands_the_terminal_or_mermaid() {
    let scratch = with_hostile_names();
    let commands = scratch.sh("usher check *.json -o github").exits(1).says("checked: ").stdout;
    assert_eq!(
        commands
            .lines()
            .filter(|line| line.starts_with("::error file=a%2Cb%3A <c>#.json,line=1,title=") && !line.contains("##["))
            .count(),
        2
    );
    assert_eq!(commands.lines().count(), 2);

    let child = object(
        "v1",
        "ConfigMap",
        HOSTILE,
        json!({"metadata": {"uid": "c", "finalizers": [HOSTILE], "ownerReferences": [{"apiVersion": "v1", "kind": "Secret", "name": "s", "uid": "s"}]}}),
    );
    scratch.write_list(
        "cluster/all.json",
        &[object("v1", "Secret", "s", json!({"metadata": {"uid": "s"}})), child, node(HOSTILE, json!({}))],
    );
    for command in
        ["check *.json", "preview-delete secret/s --cluster cluster", "place *.json --nodes --cluster cluster"]
    {
        let done = scratch.sh(&format!("NO_COLOR=1 usher {command}")).says("\\u{1b}");
        assert!(
            !done.stdout.contains(['\u{1b}', '\u{0}', '\u{202e}']) && !done.stdout.contains("\n::error"),
            "{}",
            done.stdout
        );
    }
    let picture =
        scratch.sh("usher preview-delete secret/s --cluster cluster -o mermaid").exits(0).says("n0 --> n1").stdout;
    assert!(picture.matches('"').count() == 4 && !picture.contains("<x>"), "{picture}");
}

#[test]
fn it_works_as_a_kubectl_plugin_with_completions_and_a_manual() {
    let scratch = with_bundle();
    scratch
        .sh("ln -s $(command -v usher) kubectl-usher && PATH=$PWD:$PATH kubectl usher check -b bundle denied.yaml")
        .exits(1)
        .says("priority-class-unknown");
    scratch.sh("./kubectl-usher --help").says("Usage: kubectl usher");
    scratch.sh("source <(usher completions bash) && COMP_WORDS=(usher prev) COMP_CWORD=1 && _usher usher prev usher && echo ${COMPREPLY[@]}").says("preview-delete");
    scratch.sh("usher man pages && cat pages/usher-place.1").exits(0).says(".TH usher-place 1");
}

#[test]
fn the_pre_commit_hooks_run_as_they_are_defined() {
    let hooks = std::fs::read(crate::support::recorded::repository().join(".pre-commit-hooks.yaml")).unwrap();
    let hooks: serde_json::Value = serde_json::from_str(&usher_manifest::to_json(&hooks).unwrap()).unwrap();
    let scratch = with_bundle();
    scratch.write("values.yaml", "replicas: 1\n");
    let entry = hooks[0]["entry"].as_str().unwrap();
    scratch.sh(&format!("{entry} --bundle bundle values.yaml good.yaml")).exits(0);
    scratch.sh(&format!("{entry} --bundle bundle values.yaml denied.yaml")).exits(1);
    scratch.sh(&format!("cp -r $REPOSITORY/bundles . && {}", hooks[1]["entry"].as_str().unwrap())).exits(0);
}

#[test]
fn post_render_fails_plainly_under_another_helm_plugin() {
    let scratch = with_bundle();
    let denied = scratch.sh("HELM_PLUGIN_NAME=secrets usher post-render -b bundle < denied.yaml").exits(1);
    assert_eq!(denied.says("priority-class-unknown").stdout, "");
    scratch.sh("HELM_PLUGIN_NAME=diff usher post-render -b gone < good.yaml").exits(2);
}

/// kpt writes back what a function prints, and deletes the files of the items that are missing.
#[test]
fn a_validator_gives_its_resource_list_back_unchanged() {
    let item = POD.replace("metadata:\n", "metadata:\n  annotations: {config.kubernetes.io/path: pod.yaml}\n");
    let resources = |item: &str| {
        format!(
            "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n- {}\n",
            item.trim().replace('\n', "\n  ")
        )
    };
    let validate = |input: &str| with_bundle().sh_with("usher krm --validate -b bundle", input);
    assert_eq!(validate(&resources(&item)).exits(0).stdout, resources(&item));
    validate(&resources(&format!("{item}  priorityClassName: hihg"))).exits(1).says("priority-class-unknown");
}

#[test]
fn code_hosts_get_paths_from_the_top_of_the_repository_and_help_for_each_rule() {
    let scratch = with_bundle();
    scratch.sh("mkdir -p repo/.git repo/apps/shop repo/ci && cp denied.yaml repo/apps/shop").exits(0);
    for (folder, path) in
        [("repo", "./apps"), ("repo/apps/shop", "."), ("repo/ci", "../apps"), ("repo", "$PWD/apps"), (".", "repo")]
    {
        let check = |format| scratch.sh(&format!("cd {folder} && usher check {path} --complete -o {format}")).exits(1);
        let run = &check("sarif").json()["runs"][0];
        let location = &run["results"][0]["locations"][0]["physicalLocation"];
        assert_eq!(location["artifactLocation"]["uri"], "apps/shop/denied.yaml", "{folder} {path}");
        let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
        assert!(rules.iter().all(|rule| rule["help"]["text"].as_str().is_some_and(|text| !text.is_empty())));
        check("github").says("file=apps/shop/denied.yaml,");
    }
}
