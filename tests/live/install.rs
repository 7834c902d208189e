//! usher, installed from `usher manifests` and run under its own service account.

use serde_json::{Value, json};

use crate::support::cli::{Scratch, as_list};
use crate::support::control_plane::{ControlPlane, collection_of, path_of};
use crate::support::objects::*;
use crate::support::recorded::list;
use crate::support::webhook::{Webhook, eventually};

fn installed(bundle: &[Value]) -> (Webhook, ControlPlane) {
    let (plane, mut webhook) = (ControlPlane::start(&[]), Webhook::new());
    webhook.scratch.write_list("bundle.json", bundle);
    plane.create(&object("v1", "Namespace", "shop", json!({})));
    plane.install(&mut webhook, if bundle.is_empty() { &[] } else { &["--bundle=bundle.json"] });
    (webhook, plane)
}

/// Waits until a dry run of a pod in `shop` comes out as wanted.
fn await_pod(plane: &ControlPlane, more: Value, is_wanted: impl Fn(&Value) -> bool) -> Value {
    let pod = within("shop", named("probe", pod(more)));
    eventually("usher has heard of the change", || {
        plane.call("POST", &format!("{}?dryRun=All", collection_of(&pod)), &pod).ok().filter(&is_wanted)
    })
}

#[test]
fn applying_gt_again_changes_nothing_also_after_the_policy_has() {
    let (_webhook, plane) = installed(&[]);
    plane.run("kube-controller-manager", &["--controllers=deployment,replicaset"]);
    let gt = affinity("podAntiAffinity", "tier", "Gt", "3");
    let declare = |max: usize| {
        plane.apply(&[policy(json!({"numericLabels": [{"key": "tier", "max": max}]}))]).exits(0);
        await_pod(&plane, gt.clone(), |pod| {
            list(&pod["spec"]["affinity"]["podAntiAffinity"][REQUIRED][0]["labelSelector"]["matchExpressions"][0]["values"]).len() == max - 3
        });
    };
    let mut bare = pod(merged(
        gt.clone(),
        json!({"metadata": {"annotations": {"usher.dev/affinity": "anti"}}, "spec": {"restartPolicy": "Never"}}),
    ));
    bare["spec"]["affinity"]["podAntiAffinity"][REQUIRED][0]["matchLabelKeys"] = json!(["app"]);
    let job = object("batch/v1", "Job", "job", json!({"spec": {"template": {"spec": bare["spec"]}}}));
    let files = |name: &str| {
        [deployment(&pod(gt.clone())), named("bare", bare.clone()), job.clone()].map(|object| within(name, object))
    };
    let apply_both_ways = || {
        plane.apply(&files("shop")).exits(0);
        plane.sh_with("kubectl apply --server-side -f -", as_list(&files("default"))).exits(0);
    };
    declare(9);
    apply_both_ways();
    eventually("the controllers make the pods", || {
        (list(&plane.get("/api/v1/pods")["items"]).len() == 10).then_some(())
    });
    apply_both_ways();
    declare(12);
    apply_both_ways();
    for namespace in ["shop", "default"] {
        assert_eq!(plane.get(&path_of(&files(namespace)[0]))["metadata"]["generation"], 1);
        assert_eq!(list(&plane.get(&format!("/apis/apps/v1/namespaces/{namespace}/replicasets"))["items"]).len(), 1);
    }
    plane
        .sh("usher check --live -n shop")
        .exits(0)
        .says("warning[numeric-stale]: tier>3 was rewritten before the Policy's numericLabels changed");
    plane.apply(&[within("shop", deployment(&pod(affinity("podAntiAffinity", "tier", "Gt", "11"))))]).exits(0);
    plane.sh("kubectl get deploy/web -n shop -o jsonpath='{.spec.template.spec.affinity..values}'").says(r#"["12"]"#);
}

#[test]
fn presets_and_defaults_follow_the_objects_in_the_cluster() {
    let (webhook, plane) = installed(&[]);
    // A Deployment that is left from an earlier install must not hide the server that is called.
    plane.sh("kubectl -n kube-system create deployment usher --image=usher").exits(0);
    plane.sh("kubectl -n kube-system label deployment usher app.kubernetes.io/name=usher").exits(0);
    plane
        .sh("usher explain -n shop --live")
        .exits(0)
        .says("the webhook runs outside the cluster, at https://127.0.0.1:")
        .says("usher has not checked that it is up");
    let gate = "usher check --live -n shop $REPOSITORY/bundles/examples/worker.yaml";
    plane.sh(gate).exits(0).says("0 denied, 1 warning");
    plane.sh(&format!("{gate} --deny-warnings")).exits(1).says("the webhook's bundle was not read");
    let strict = policy(json!({"priority": {"namespaces": [{"names": ["shop"], "allowed": ["none"]}]}}));
    plane.scratch.write_list("strict.json", &[strict, class("high", 9)]);
    let greedy = |namespace| within(namespace, pod(json!({"spec": {"priorityClassName": "high"}}))).to_string();
    let check = |namespace| plane.sh_with("usher check --live -b strict.json -", greedy(namespace)).exits(1);
    check("kube-system").says(r#"the webhook excludes namespace "kube-system""#);
    let unapplied = r#"PriorityClass "high" is in the bundle but not in the cluster"#;
    assert!(!check("shop").says(unapplied).stderr.contains("excludes"));
    plane.create(&class("high", 9));
    assert!(!check("shop").stderr.contains(unapplied));
    let calm = merged(class("calm", 7), json!({"preemptionPolicy": "Never"}));
    let old_file = within(
        "shop",
        preset("tz", json!({"selector": {"matchLabels": {"app": "web"}}, "env": [{"name": "TZ", "value": "UTC"}]})),
    );
    plane
        .apply(&[
            calm,
            policy(json!({"priority": {"namespaces": [{"names": ["shop"], "default": "calm"}]}})),
            old_file.clone(),
        ])
        .exits(0);
    let priority = |pod: &Value| {
        json!([pod["spec"]["priorityClassName"], pod["spec"]["priority"], pod["spec"]["preemptionPolicy"]])
    };
    await_pod(&plane, json!({}), |pod| {
        priority(pod) == json!(["calm", 7, "Never"]) && pod["spec"]["containers"][0]["env"].is_array()
    });
    plane.create(&merged(class("global", 3), json!({"globalDefault": true})));
    eventually("the server knows the global default", || {
        plane
            .call("POST", "/api/v1/namespaces/default/pods?dryRun=All", &pod(json!({})))
            .ok()
            .filter(|pod| pod["spec"]["priority"] == 3)
    });
    assert_eq!(priority(&plane.create(&within("shop", pod(json!({}))))), json!(["calm", 7, "Never"]));

    plane.sh("for _ in 1 2; do kubectl debug -n shop web --image=shell --profile=general || exit; done; kubectl label -n shop pod/web a=b").exits(0);
    plane
        .sh("kubectl delete priorityclass calm --dry-run=server")
        .exits(0)
        .says("Warning: [priority-class-in-use]")
        .says("shop/web");
    plane
        .apply(&[within("kube-system", old_file.clone())])
        .exits(0)
        .says("the webhook leaves out the pods of namespace kube-system");
    plane.apply(&[policy(json!({"priorty": {}}))]).exits(1).says(r#"did you mean "priority"?"#);

    // An invalid preset gets in while nothing validates it.
    plane.sh("kubectl delete validatingwebhookconfiguration usher").exits(0);
    plane.sh("kubectl -n kube-system delete deployment usher").exits(0);
    plane.sh("usher explain -n shop --live -b strict.json").exits(0).says("usher's webhook is not installed");
    plane.sh("usher check --live").says("usher is not installed; pass your bundle");
    assert!(!plane.sh("usher check --live -b strict.json").stderr.contains("pass your bundle"));
    eventually("validation is off", || {
        plane.call("PATCH", &path_of(&old_file), &json!({"spec": {"env": [{"name": "a=b", "value": "hunter2"}]}})).ok()
    });
    eventually("it is reported", || {
        webhook.scratch.read("log").contains("keeps using its last valid version").then_some(())
    });
    await_pod(&plane, json!({}), |pod| pod["spec"]["containers"][0]["env"][0]["name"] == "TZ");
    plane.call("DELETE", &path_of(&old_file), &Value::Null).unwrap();
    await_pod(&plane, json!({}), |pod| pod["spec"]["containers"][0]["env"].is_null());
    assert!(!webhook.scratch.read("log").contains("hunter2"));
}

#[test]
fn a_refused_object_is_logged_once_and_loaded_when_the_one_that_it_contradicts_goes() {
    let (mut webhook, plane) = installed(&[]);
    // Its kind has no definition, so no registration can be made for it. A server must start all the same.
    let protect = named("protect", policy(json!({"protect": [{"kinds": ["Fleet.example.com"]}]})));
    webhook.scratch.write_list("bundle.json", &[protect]);
    webhook.start(&[
        "--live",
        &format!("--kubeconfig={}", plane.scratch.path("usher").display()),
        "--bundle=bundle.json",
    ]);
    plane.sh("kubectl delete validatingwebhookconfiguration usher").exits(0);

    let declare = |name, max: u32| named(name, policy(json!({"numericLabels": [{"key": "tier", "max": max}]})));
    let await_max = |max: usize| {
        await_pod(&plane, affinity("podAntiAffinity", "tier", "Gt", "0"), |pod| {
            let selector = &pod["spec"]["affinity"]["podAntiAffinity"][REQUIRED][0]["labelSelector"];
            list(&selector["matchExpressions"][0]["values"]).len() == max
        })
    };
    let first = plane.create(&declare("first", 5));
    await_max(5);
    eventually("validation is off", || plane.try_create(&declare("second", 7)).ok());
    let refusals = || webhook.scratch.read("log").matches("object not loaded").count();
    eventually("it is reported", || (refusals() > 0).then_some(()));
    plane
        .call(
            "PATCH",
            &path_of(&first),
            &json!({"spec": {"numericLabels": [{"key": "tier", "max": 5}], "rules": {"priority-qos": "warn"}}}),
        )
        .unwrap();
    plane.call("DELETE", &path_of(&first), &Value::Null).unwrap();
    await_max(7);
    assert_eq!(refusals(), 1, "{}", webhook.scratch.read("log"));
}

#[test]
fn a_sidecar_that_a_later_webhook_adds_gets_the_presets_too() {
    let (webhook, plane) =
        installed(&[within("shop", preset("tz", json!({"env": [{"name": "TZ"}]}))), class("calm", 7)]);
    plane.create(&class("calm", 8));
    eventually("the class that the bundle hides is logged", || {
        webhook.scratch.read("log").contains("overridden-by-bundle").then_some(())
    });
    let sidecar = crate::injector::Injector::start();
    plane.create(&sidecar.configuration());
    let pod = await_pod(&plane, json!({}), |pod| list(&pod["spec"]["containers"]).len() == 2);
    assert_eq!(
        list(&pod["spec"]["containers"]).iter().map(|container| container["env"].clone()).collect::<Value>(),
        json!([[{"name": "TZ"}], [{"name": "TZ"}]])
    );
}

#[test]
fn ownership_is_guarded_and_nobody_is_locked_out_when_usher_is_down() {
    let protect = json!([{"kinds": ["PersistentVolumeClaim"], "ownerKinds": ["StatefulSet"], "selector": {"matchLabels": {"keep": "true"}}}]);
    let (mut webhook, plane) = installed(&[policy(json!({"protect": protect, "rules": {"owner-permission": "deny"}}))]);
    let set = plane.create(&within("shop", merged(deployment(&pod(json!({}))), json!({"kind": "StatefulSet"}))));
    let spec = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let metadata =
        json!({"namespace": "shop", "labels": {"keep": "true"}, "ownerReferences": [reference_to(&set, false)]});
    plane.create(&object("v1", "PersistentVolumeClaim", "data", json!({"metadata": metadata, "spec": spec})));
    plane
        .sh("kubectl delete -n shop sts/web")
        .exits(1)
        .says("StatefulSet shop/web -> PersistentVolumeClaim shop/data")
        .says("--cascade=orphan");
    plane.sh("kubectl delete namespace shop").exits(1).says("[delete-protected]");
    plane.sh("kubectl delete --raw /api/v1/namespaces/shop/persistentvolumeclaims").exits(1).says("is protected");
    plane.sh("kubectl delete -n shop sts/web --cascade=orphan --dry-run=server").exits(0);
    plane
        .sh("usher preview-delete sts/web -n shop --live")
        .exits(0)
        .says("PersistentVolumeClaim shop/data  deleted #2");

    let grant = |name, rule| {
        plane.sh(&format!("kubectl create role {name} -n shop {rule} && kubectl create rolebinding {name} -n shop --role={name} --user=tenant")).exits(0)
    };
    let as_tenant = |blocks| {
        let map = object(
            "v1",
            "ConfigMap",
            "c",
            json!({"metadata": {"namespace": "shop", "ownerReferences": [reference_to(&set, blocks)]}}),
        );
        plane.sh_with("kubectl --kubeconfig tenant create --dry-run=server -f -", map.to_string())
    };
    grant("maps", "--verb=create --resource=configmaps");
    eventually("the tenant may create", || (as_tenant(false).status == 0).then_some(()));
    as_tenant(true).exits(1).says("[owner-permission]").says("get update on statefulsets/finalizers");
    grant("finalizers", "--verb=update --resource=statefulsets/finalizers");
    eventually("the tenant may block", || (as_tenant(true).status == 0).then_some(()));
    for forbidden in ["get secrets", "list configmaps", "create pods", "update policies.usher.dev"] {
        plane.sh(&format!("kubectl --kubeconfig usher auth can-i -A {forbidden}")).exits(1);
    }

    let held =
        plane.create(&within("shop", named("held", pod(json!({"metadata": {"finalizers": ["example.com/hold"]}})))));
    webhook.process = None;
    assert!(plane.try_create(&within("shop", pod(json!({})))).unwrap_err().1.contains("failed calling webhook"));
    assert!(
        plane.call("PATCH", &path_of(&held), &json!({"metadata": {"finalizers": null, "labels": {"a": "b"}}})).is_err()
    );
    plane.call("PATCH", &path_of(&held), &json!({"metadata": {"finalizers": null}})).unwrap();
    plane.create(&within("kube-system", pod(json!({}))));
    plane.create(&node("n", json!({})));
    let deployed = Scratch::new().sh("usher manifests -o json -b $REPOSITORY/bundles/starter").exits(0).json();
    plane.sh_with("kubectl apply --warnings-as-errors -f -", deployed.to_string()).exits(0);
    plane.create(&within(
        "usher-system",
        pod_of(list(&deployed["items"]).iter().find(|object| object["kind"] == "Deployment").unwrap()),
    ));
    plane.sh("kubectl delete mutatingwebhookconfiguration,validatingwebhookconfiguration usher").exits(0);
    eventually("the emergency removal takes effect", || plane.try_create(&within("shop", pod(json!({})))).ok());
}

#[test]
fn a_snapshot_is_read_in_pages_and_holds_nothing_secret() {
    let plane = ControlPlane::start(&[]);
    let secret = object("v1", "Secret", "s", json!({"stringData": {"password": "hunter2"}}));
    plane.apply(&[secret, pod(json!({"spec": {"containers": [{"name": "c", "image": "x", "env": [{"name": "A", "value": "hunter2"}]}]}}))]).exits(0);
    (0..520).for_each(|index| {
        drop(plane.create(&within(
            "default",
            object("v1", "ConfigMap", &format!("map-{index}"), json!({"data": {"a": "hunter2"}})),
        )))
    });
    let snapshot = plane.sh("usher snapshot").exits(0).stdout;
    assert_eq!(snapshot.matches(r#""name":"map-"#).count(), 520);
    assert!(
        snapshot.contains(r#""kind":"Secret""#) && !snapshot.contains("hunter2") && !snapshot.contains("aHVudGVyMg")
    );
    plane
        .sh_with("cat > cluster.json && usher check --cluster cluster.json --complete", snapshot)
        .exits(0)
        .says("0 denied, 0 warnings");
    plane.sh("usher snapshot --kubeconfig tenant").exits(0).says("cannot list pods").says("the snapshot has gaps");
}
