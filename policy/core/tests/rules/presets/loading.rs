//! What a preset object may say.

use super::*;

#[test]
fn a_mistake_in_a_preset_is_an_error_with_a_suggestion() {
    let table = [
        (of_pod(json!({"nodeSelecter": {"a": "b"}})), r#"did you mean "nodeSelector"?"#),
        (json!({"container": {"resources": {"request": {"cpu": 1}}}}), r#"did you mean "requests"?"#),
        (json!({"pod": {"tolerations": []}}), "put it under pod.spec"),
        (json!({"env": [{"name": "A"}], "onconflict": "keep"}), r#"did you mean "onConflict"?"#),
        (json!({"env": [{"name": "A"}], "onConflict": "Keep"}), r#"did you mean "keep"?"#),
        (json!({"env": [{"name": "A", "vaule": "b"}], "onConflict": "keep"}), r#"did you mean "value"?"#),
        (json!({"env": [{"name": "A"}], "containerSelector": {"name": ["a"]}}), r#"did you mean "names"?"#),
        (of_pod(json!({"tolerations": [{"key": "a", "effect": "NoSchedul"}]})), r#"did you mean "NoSchedule"?"#),
        (of_pod(json!({"tolerations": [{"value": "a"}]})), "correct the preset"),
        (of_pod(json!({"priority": 5})), "set priorityClassName"),
        (json!({"pod": {"metadata": {"labels": {"cost": 41}}}}), "put it in quotes"),
        (json!({"pod": {"metadata": {"annotations": {"usher.dev/exclude-presets": "pool"}}}}), "remove it"),
        (json!({"container": {"ports": [{"containerPort": 70000}]}}), "use 1 to 65535"),
        (json!({"container": {"name": "a"}}), "select them with containerSelector.names"),
        (json!({"pod": "a"}), "write 'key: value' pairs"),
    ];
    for (spec, help) in table {
        for object in [preset("p", spec.clone()), cluster_preset("p", spec.clone())] {
            let verdict = Usher::new(&[]).check(&object);
            assert_eq!(found(&verdict), ["Deny preset-invalid"], "{object}");
            assert!(verdict.findings[0].help.starts_with(help), "{:?}", verdict.findings);
        }
    }
}

#[test]
fn an_old_file_with_a_field_of_the_pod_still_loads() {
    let old = preset("p", json!({"env": [{"name": "A"}], "tolerations": [], "comment": "old"}));
    assert_eq!(found(&Usher::new(std::slice::from_ref(&old)).check(&old)), ["Warn field-misspelt"]);
}

#[test]
fn an_old_file_with_a_misspelt_selector_says_that_it_selects_every_pod() {
    let mut old = preset("p", json!({"env": [{"name": "A"}], "selecter": {"matchLabels": {"app": "web"}}}));
    old["spec"].as_object_mut().unwrap().remove("selector");
    let verdict = Usher::new(&[]).check(&old);
    assert!(verdict.allowed && verdict.warnings.concat().contains("applies to every pod"), "{:?}", verdict.findings);
}

#[test]
fn an_old_file_with_another_kinds_selector_draws_a_warning() {
    let warnings = |more: Value| {
        let spec = merged(json!({"env": [{"name": "A"}]}), more);
        let file = object("settings.k8s.io/v1alpha1", "PodPreset", "p", json!({"spec": spec}));
        let verdict = Usher::new(&[]).check(&file);
        assert!(verdict.allowed);
        verdict.findings.into_iter().map(|finding| finding.message).collect::<Vec<_>>()
    };
    for key in ["podSelector", "labelSelector", "matchLabels"] {
        assert_eq!(
            warnings(json!({key: {}})),
            ["the preset has no selector, so it applies to every pod of its namespace"]
        );
    }
    assert_eq!(
        warnings(json!({"selector": {}, "namespaceSelector": {}})),
        [r#"a PodPreset has no field "namespaceSelector""#]
    );
    assert_eq!(warnings(json!({"selector": {}, "Selector": {}})).len(), 1);
    let selects_all = |selector| warnings(json!({"selector": selector})).concat().contains("applies to every pod");
    assert!(selects_all(json!({"matchLabel": {"app": "a"}})));
    assert!(!selects_all(json!({"matchLabels": {"app": "a"}, "matchExpression": []})));
}

#[test]
fn a_preset_that_conflicts_with_itself_has_a_finding_of_its_own() {
    let mounts = json!([{"name": "v", "mountPath": "/a"}, {"name": "v", "mountPath": "/b"}]);
    let table = [
        json!({"volumes": [{"name": "v"}], "volumeMounts": mounts}),
        json!({"env": [{"name": "A", "value": "1"}, {"name": "A", "value": "2"}]}),
        json!({"env": [{"name": "A", "value": "1"}], "container": {"env": [{"name": "A"}]}, "containerSelector": {"names": ["a"]}}),
        json!({"container": {"resources": {"requests": {"cpu": 2}, "limits": {"cpu": 1}}}}),
    ];
    for spec in table {
        let object = preset("p", spec);
        assert_eq!(found(&Usher::new(&[]).check(&object)), ["Warn preset-self-conflict"], "{object}");
        let reports = Usher::new(&[]).engine.load(Origin::Bundle, "shop", &[object.to_string()]);
        assert_eq!((&*reports[0].findings[0].rule, reports[0].refused()), ("preset-self-conflict", false));
    }
    let twice = preset("p", json!({"volumes": [{"name": "v"}], "container": {"volumeMounts": mounts}}));
    assert_eq!(Usher::new(&[]).check(&twice).findings, []);
    assert_eq!(applied(&[twice], &pod(json!({})))["spec"]["containers"][0]["volumeMounts"], mounts);
}

#[test]
fn names_of_variables_follow_the_servers_version() {
    let presets = [preset(
        "p",
        json!({"env": [{"name": "Logging:Level"}], "envFrom": [{"prefix": "1 ", "secretRef": {"name": "a"}}]}),
    )];
    assert_eq!(applied(&presets, &pod(json!({})))["spec"]["containers"][0]["env"][0]["name"], "Logging:Level");
    assert_eq!(on_version(Usher::new(&presets), "1.32").check(&pod(json!({}))).findings, []);
    let mut old = on_version(Usher::new(&presets), "1.31");
    assert_eq!(found(&old.check(&pod(json!({})))), ["Warn preset-conflict"]);
    assert_eq!(found(&old.check(&presets[0])), ["Deny preset-invalid"; 2]);
    assert!(!Usher::new(&[]).check(&preset("p", json!({"env": [{"name": "A=B"}]}))).allowed);
}

#[test]
fn a_pod_default_loads_as_the_preset_that_it_amounts_to() {
    let spec = json!({
        "selector": {"matchLabels": {"app": "web"}},
        "desc": "For notebooks",
        "labels": {"team": "ml"},
        "serviceAccountName": "editor",
        "env": [{"name": "A"}],
        "volumeMounts": [{"name": "home", "mountPath": "/home"}],
        "sidecars": [{"name": "sync", "image": "sync"}],
        "command": ["jupyter"],
        "args": ["lab"],
    });
    let default = object("kubeflow.org/v1alpha1", "PodDefault", "ml", json!({"spec": spec}));
    let own = pod(json!({"spec": {
        "volumes": [{"name": "home"}],
        "initContainers": [{"name": "setup", "image": "a"}],
        "containers": [{"name": "web", "image": "a", "args": ["own"]}, {"name": "istio-proxy", "image": "b"}],
    }}));
    let result = applied(&[default.clone(), preset("ml", json!({"volumes": [{"name": "more"}]}))], &own);
    let lists = json!({"env": spec["env"], "volumeMounts": spec["volumeMounts"]});
    let containers = json!([
        merged(json!({"name": "web", "image": "a", "args": ["own"], "command": ["jupyter"]}), lists.clone()),
        merged(json!({"name": "istio-proxy", "image": "b"}), lists),
        spec["sidecars"][0],
    ]);
    let more = json!({"containers": containers, "serviceAccountName": "editor", "volumes": [{"name": "home"}, {"name": "more"}]});
    assert_eq!(result["spec"], merged(own["spec"].clone(), more));
    assert_eq!(result["metadata"]["labels"]["team"], "ml");
    assert!(result["metadata"]["annotations"]["poddefault.admission.kubeflow.org/poddefault-ml"].is_string());
    let opted_out = annotated(own.clone(), "poddefault.admission.kubeflow.org/exclude", "true");
    assert_eq!(applied(std::slice::from_ref(&default), &opted_out), opted_out);
    assert_eq!(applied(&[merged(default, json!({"spec": null}))], &own), own);
}
