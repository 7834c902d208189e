//! What a pod gets, and what conflicts.

use super::*;

#[test]
fn mappings_merge_by_key_lists_by_merge_key_and_tolerations_as_a_set() {
    let own = pod(json!({"spec": {
        "nodeSelector": {"disk": "ssd"},
        "tolerations": [{"key": "pool", "operator": "Equal", "value": "shop"}],
        "containers": [{"name": "web", "image": "web", "ports": [{"containerPort": 53, "protocol": "TCP"}]}],
    }}));
    let spec = json!({
        "pod": {"metadata": {"labels": {"cost": "41"}}, "spec": {
            "nodeSelector": {"pool": "shop"},
            "tolerations": [{"key": "pool", "value": "shop"}, {"key": "pool", "value": "spare"}],
        }},
        "container": {"ports": [{"containerPort": 53, "name": "dns"}, {"containerPort": 53, "protocol": "UDP"}]},
    });
    let result = applied(&[preset("pool", spec)], &own);
    assert_eq!(result["metadata"]["labels"], json!({"app": "web", "cost": "41"}));
    let ports =
        json!([{"containerPort": 53, "protocol": "TCP", "name": "dns"}, {"containerPort": 53, "protocol": "UDP"}]);
    assert_eq!(
        result["spec"],
        json!({
            "nodeSelector": {"disk": "ssd", "pool": "shop"},
            "tolerations": [{"key": "pool", "operator": "Equal", "value": "shop"}, {"key": "pool", "value": "spare"}],
            "containers": [{"name": "web", "image": "web", "ports": ports}],
        })
    );
}

#[test]
fn a_conflict_names_both_values_and_spares_the_presets_that_keep() {
    let mut own = pod(json!({"spec": {"nodeSelector": {"pool": "gpu"}}}));
    own["spec"]["tolerations"] = Value::Null;
    let first =
        preset("a", json!({"env": [{"name": "A"}], "pod": {"spec": {"tolerations": [{"operator": "Exists"}]}}}));
    let pool = preset("pool", of_pod(json!({"nodeSelector": {"pool": "shop"}})));
    assert_eq!(
        conflict(&[first.clone(), pool.clone()], &own),
        r#"PodPreset "pool" sets nodeSelector.pool to "shop", but the pod has "gpu", so no preset is applied"#
    );
    let soft = preset("soft", keeping(of_pod(json!({"nodeSelector": {"pool": "any", "os": "linux"}}))));
    let result = Usher::new(&[first, pool.clone(), soft]).mutate(&own);
    assert_eq!(result["spec"], merged(own["spec"].clone(), json!({"nodeSelector": {"os": "linux"}})));
    assert_eq!(result["metadata"]["annotations"].as_object().unwrap().len(), 1);
    let other = preset("spare", of_pod(json!({"nodeSelector": {"pool": "spare"}})));
    assert!(
        conflict(&[pool, other], &pod(json!({})))
            .starts_with(r#"PodPreset "spare" sets nodeSelector.pool to "spare", but PodPreset "pool" has "shop""#)
    );
}

#[test]
fn keep_leaves_the_pods_own_entries_in_the_four_lists() {
    let own = with_container(json!({"env": [{"name": "NO_PROXY", "value": "mine"}]}));
    let env = json!([{"name": "NO_PROXY", "value": "theirs"}, {"name": "HTTPS_PROXY", "value": "proxy"}]);
    let result = applied(&[preset("proxy", keeping(json!({"env": env})))], &own);
    assert_eq!(result["spec"]["containers"][0]["env"], json!([{"name": "NO_PROXY", "value": "mine"}, env[1]]));
}

#[test]
fn alternatives_never_mix() {
    let probe = json!({"livenessProbe": {"exec": {"command": ["true"]}}});
    let table = [
        (
            json!({"container": {"env": [{"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}]}}),
            with_container(json!({"env": [{"name": "A", "value": "secret"}]})),
        ),
        (
            of_pod(json!({"volumes": [{"name": "v", "secret": {"secretName": "s"}}]})),
            pod(json!({"spec": {"volumes": [{"name": "v"}]}})),
        ),
        (
            json!({"container": {"livenessProbe": {"tcpSocket": {"port": 80}, "periodSeconds": 5}}}),
            with_container(probe),
        ),
        (
            json!({"container": {"volumeMounts": [{"mountPath": "/a", "subPath": "x", "name": "b"}]}}),
            with_container(json!({"volumeMounts": [{"name": "a", "mountPath": "/a"}]})),
        ),
        (json!({"container": {"args": ["a"]}}), with_container(json!({"args": ["b"]}))),
    ];
    for (spec, own) in table {
        assert!(!conflict(&[preset("p", spec.clone())], &own).contains("secret\" "));
        assert_eq!(applied(&[preset("p", keeping(spec))], &own)["spec"], own["spec"]);
    }
}

#[test]
fn what_the_server_would_refuse_is_a_conflict_or_is_left_out() {
    let windows = pod(json!({"spec": {"os": {"name": "windows"}}}));
    let init = pod(json!({"spec": {"initContainers": [{"name": "logs", "image": "a"}]}}));
    let mount = json!({"volumes": [{"name": "v"}], "volumeMounts": [{"name": "v", "mountPath": "/dev/x"}]});
    let table = [
        (
            json!({"container": {"resources": {"limits": {"cpu": "50m"}}}}),
            with_container(json!({"resources": {"requests": {"cpu": "1"}}})),
            r#"limits.cpu "50m" beside resources.requests.cpu "1""#,
        ),
        (
            json!({"container": {"resources": {"requests": {"cpu": "1"}}}}),
            with_container(json!({"resources": {"limits": {"cpu": "50m"}}})),
            r#"to "1", but container "web" has "50m""#,
        ),
        (json!({"container": {"securityContext": {"runAsUser": 1}}}), windows, "Windows"),
        (
            json!({"container": {"securityContext": {"allowPrivilegeEscalation": false}}}),
            with_container(json!({"securityContext": {"privileged": true}})),
            "privileged",
        ),
        (json!({"container": {"volumeMounts": [{"name": "gone", "mountPath": "/a"}]}}), pod(json!({})), "no volume"),
        (json!({"container": {"readinessProbe": {"periodSeconds": 3}}}), pod(json!({})), "needs a handler"),
        (of_pod(json!({"containers": [{"name": "logs", "image": "b"}]})), init, "one name"),
        (of_pod(json!({"containers": [{"name": "db", "tty": true}]})), pod(json!({})), "needs an image"),
        (of_pod(json!({"dnsPolicy": "None"})), pod(json!({"spec": {"dnsPolicy": "ClusterFirst"}})), "nameservers"),
        (of_pod(json!({"activeDeadlineSeconds": 5})), deployment(&pod(json!({}))), "deadline"),
    ];
    for (spec, own, words) in table {
        let message = conflict(&[preset("p", spec.clone())], &own);
        assert!(message.contains(words), "{message}");
        let result = applied(&[preset("p", keeping(spec))], &own);
        let spec_of = |object: &Value| object.pointer("/spec/template/spec").unwrap_or(&object["spec"]).clone();
        assert_eq!(spec_of(&result), spec_of(&own));
    }
    let device = with_container(json!({"volumeDevices": [{"name": "disk", "devicePath": "/dev/x"}]}));
    assert!(conflict(&[preset("p", mount)], &device).contains("device"));
}

#[test]
fn keep_leaves_out_only_the_value_that_would_be_refused() {
    let limits = keeping(json!({"container": {"resources": {"limits": {"cpu": "50m", "memory": "1Gi"}}}}));
    let result = applied(&[preset("p", limits)], &with_container(json!({"resources": {"requests": {"cpu": "1"}}})));
    assert_eq!(
        result["spec"]["containers"][0]["resources"],
        json!({"requests": {"cpu": "1"}, "limits": {"memory": "1Gi"}})
    );
}

#[test]
fn a_default_of_the_server_counts_as_silence_but_another_presets_value_does_not() {
    let grace = |name, seconds: u8| preset(name, keeping(of_pod(json!({"terminationGracePeriodSeconds": seconds}))));
    let defaulted = pod(json!({"spec": {"terminationGracePeriodSeconds": 30}}));
    for own in [defaulted, pod(json!({}))] {
        assert_eq!(applied(&[grace("b", 60)], &own)["spec"]["terminationGracePeriodSeconds"], 60);
        assert_eq!(applied(&[grace("a", 30), grace("b", 60)], &own)["spec"]["terminationGracePeriodSeconds"], 30);
    }
    let half = with_container(json!({"resources": {"requests": {"cpu": "500m"}}}));
    assert_eq!(
        applied(&[preset("p", json!({"container": {"resources": {"requests": {"cpu": 0.5}}}}))], &half)["spec"],
        half["spec"]
    );
}

#[test]
fn what_the_servers_plugins_added_gives_way() {
    let usual = json!({"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300});
    let quick = merged(usual.clone(), json!({"tolerationSeconds": 20}));
    let token = with_container(json!({"volumeMounts": [{"name": "kube-api-access-x", "mountPath": "/token"}]}));
    let own = merged(token, json!({"spec": {"tolerations": [usual], "volumes": [{"name": "kube-api-access-x"}]}}));
    let spec = of_pod(json!({"tolerations": [quick], "automountServiceAccountToken": false}));
    let result = &applied(&[preset("p", spec)], &own)["spec"];
    assert_eq!((&result["tolerations"], &result["volumes"]), (&json!([quick]), &json!([])));
    assert_eq!(result["containers"][0]["volumeMounts"], json!([]));
}

#[test]
fn a_container_selector_narrows_the_lists_too() {
    let own = pod(json!({"spec": {
        "initContainers": [{"name": "setup", "image": "registry.example.com/a/setup"}],
        "containers": [{"name": "app", "image": "registry.example.com/app:1"}, {"name": "istio-proxy", "image": "istio"}],
    }}));
    let table = [
        (json!({}), "app istio-proxy setup"),
        (json!({"names": ["app", "setup"], "init": false}), "app"),
        (json!({"init": true}), "setup"),
        (json!({"exceptNames": ["istio-proxy"]}), "app setup"),
        (json!({"images": ["registry.example.com/*"]}), "app setup"),
        (json!({"images": ["*/a/*p", "isti"]}), "setup"),
    ];
    for (selector, expected) in table {
        let spec = json!({"containerSelector": selector, "env": [{"name": "A"}], "container": {"tty": true}});
        let result = applied(&[preset("p", spec)], &own);
        for field in ["env", "tty"] {
            let all = ["containers", "initContainers"].iter().flat_map(|list| result["spec"][list].as_array().unwrap());
            let names: Vec<_> =
                all.filter(|one| one.get(field).is_some()).map(|one| one["name"].as_str().unwrap()).collect();
            assert_eq!(names.join(" "), expected);
        }
    }
}

#[test]
fn a_sidecar_gets_the_other_presets_parts_once() {
    let sidecar = json!({"env": [{"name": "OWN"}], "pod": {"spec": {"initContainers": [{"name": "logs", "image": "logs:2", "restartPolicy": "Always"}]}}});
    for sidecar in [sidecar.clone(), keeping(sidecar)] {
        let others =
            [preset("a", json!({"env": [{"name": "TZ"}]})), preset("b", keeping(json!({"container": {"tty": true}})))];
        let result = applied(&[&others[..], &[preset("logs", sidecar)]].concat(), &pod(json!({})));
        assert_eq!(
            result["spec"]["initContainers"],
            json!([{"name": "logs", "image": "logs:2", "restartPolicy": "Always", "env": [{"name": "TZ"}], "tty": true}])
        );
    }
}

#[test]
fn presets_select_by_the_pod_as_it_came_in_every_pass() {
    let labelling = preset("a", json!({"pod": {"metadata": {"labels": {"mesh": "on"}}}}));
    let following = preset("b", json!({"selector": {"matchLabels": {"mesh": "on"}}, "env": [{"name": "MESH"}]}));
    let presets = [labelling, following];
    assert_eq!(applied(&presets, &pod(json!({})))["spec"]["containers"][0].get("env"), None);
    let labelled = pod(json!({"metadata": {"labels": {"mesh": "on"}}}));
    assert_eq!(applied(&presets, &labelled)["spec"]["containers"][0]["env"], json!([{"name": "MESH"}]));
}

#[test]
fn a_pod_opts_out_of_single_presets() {
    let presets = ["ca", "logs", "proxy"].map(|name| cluster_preset(name, json!({"env": [{"name": name}]})));
    let without = |names| annotated(pod(json!({})), "usher.dev/exclude-presets", names);
    assert_eq!(
        applied(&presets, &without("proxy, logs,other"))["spec"]["containers"][0]["env"],
        json!([{"name": "ca"}])
    );
    for slip in [without("proxxy"), without("proxy logs"), annotated(pod(json!({})), "usher.dev/exclude-preset", "ca")]
    {
        assert_eq!(found(&Usher::new(&presets).check(&slip)), ["Warn preset-opt-out"], "{slip}");
    }
}

#[test]
fn the_rules_judge_resolve_and_lower_what_a_preset_set() {
    let rules = policy(
        json!({"priority": {"namespaces": [{"names": ["shop"], "allowed": ["low", "usual"]}]}, "numericLabels": [{"key": "tier", "max": 5000}]}),
    );
    let usual = merged(class("usual", 5), json!({"globalDefault": true}));
    let usher =
        |spec| Usher::new(&[rules.clone(), class("low", 1), class("high", 9), usual.clone(), preset("p", spec)]);
    let naming = |class| of_pod(json!({"priorityClassName": class}));
    assert_eq!(found(&usher(naming("high")).check(&pod(json!({})))), ["Deny priority-not-allowed"]);
    assert_eq!(
        found(&usher(naming("high")).review(&create(&deployment(&pod(json!({})))), Phase::Validate)),
        ["Deny priority-not-allowed"]
    );
    let from_server =
        pod(json!({"spec": {"priorityClassName": "usual", "priority": 5, "preemptionPolicy": "PreemptLowerPriority"}}));
    let spec = &usher(naming("low")).admit(&create(&from_server), Phase::Mutate)["spec"];
    assert_eq!((&spec["priorityClassName"], spec.get("priority")), (&json!("low"), None));
    assert_eq!(usher(naming("low")).admit(&create(&from_server), Phase::Both)["spec"]["priority"], 1);
    let tier = |value| json!({"pod": merged(affinity("podAffinity", "tier", "Gt", "3"), json!({"metadata": {"labels": {"tier": value}}}))});
    assert_eq!(found(&usher(tier("5001")).check(&pod(json!({})))), ["Deny numeric-label"]);
    let lowered = applied(&[rules.clone(), usual.clone(), preset("p", tier("42"))], &pod(json!({})));
    assert_eq!(lowered["metadata"]["labels"]["p1.numeric.usher.dev/tier"], "4");
    assert!(!lowered["spec"].to_string().contains("Gt"));
}

#[test]
fn image_volumes_and_file_references_are_compared_with_their_defaults() {
    let file = json!({"volumeName": "tmp", "path": "env", "key": "A"});
    let env = |file: &Value| json!([{"name": "A", "valueFrom": {"fileKeyRef": file}}]);
    let volumes = |policies: [Option<&str>; 2]| {
        let image = |name, reference, policy| {
            merged(json!({"name": name}), json!({"image": {"reference": reference, "pullPolicy": policy}}))
        };
        json!([{"name": "tmp"}, image("a", "host:5000/a", policies[0]), image("b", "b:1", policies[1])])
    };
    let presets = [preset("p", json!({"env": env(&file), "volumes": volumes([None, None])}))];
    let container = with_container(json!({"env": env(&merged(file, json!({"optional": false})))}));
    let own = |policies| merged(container.clone(), json!({"spec": {"volumes": volumes(policies)}}));
    applied(&presets, &own([Some("Always"), Some("IfNotPresent")]));
    conflict(&presets, &own([Some("Always"), Some("Always")]));
}

#[test]
fn an_explanation_names_each_field_and_each_reason() {
    let presets = [
        preset("db", json!({"selector": {"matchLabels": {"app": "db"}}, "env": [{"name": "A"}]})),
        preset("pool", json!({"env": [{"name": "A"}], "pod": {"spec": {"nodeSelector": {"pool": "shop"}}}})),
        preset(
            "soft",
            keeping(json!({"container": {"args": ["a"]}, "pod": {"spec": {"nodeSelector": {"os": "linux"}}}})),
        ),
    ];
    let own = with_container(json!({"args": ["b"]})).to_string();
    let pods = Usher::new(&presets).engine.explain_presets(own.as_bytes(), "shop", true).unwrap();
    let [db, pool, soft] = &pods[0].presets[..] else { panic!("{pods:?}") };
    assert_eq!((db.applied, &*db.reason), (false, "does not match: it wants app=db, and the pod has app=web"));
    let paths =
        |effect: &usher_core::PresetEffect| effect.fields.iter().map(|field| field.path.clone()).collect::<Vec<_>>();
    assert_eq!(paths(pool), ["spec.nodeSelector.pool", "spec.containers[0].env[0]"]);
    assert_eq!(paths(soft), ["spec.nodeSelector.os"]);
    assert_eq!(soft.kept, [r#"PodPreset "soft" sets args to ["a"], but container "web" has ["b"]"#]);
}

#[test]
fn an_explanation_says_when_the_namespace_made_the_match() {
    let in_gold = json!({"namespaceSelector": {"matchLabels": {"plan": "gold"}}, "env": [{"name": "A"}]});
    let objects = [
        object("v1", "Namespace", "shop", json!({"metadata": {"labels": {"plan": "gold"}}})),
        cluster_preset("all", in_gold.clone()),
        cluster_preset("web", merged(in_gold, json!({"selector": {"matchLabels": {"app": "web"}}}))),
    ];
    let pods =
        Usher::new(&objects).engine.explain_presets(pod(json!({})).to_string().as_bytes(), "shop", true).unwrap();
    assert_eq!(
        pods[0].presets.iter().map(|effect| &*effect.reason).collect::<Vec<_>>(),
        ["matches: the namespace has plan=gold", "matches: the pod has app=web, and its namespace has plan=gold"]
    );
}
