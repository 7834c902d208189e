//! Previews of deletes, and the guards on them.

use serde_json::{Value, json};
use usher_core::{Affected, FailureCode, Fate, Origin, Phase, Preview, Propagation};

use crate::fixtures::*;
use crate::recorded;

fn knowing(cluster: &[Value]) -> Usher {
    Usher::new(&[]).with(Origin::Cluster, cluster)
}

#[test]
fn gives_the_recorded_ends() {
    recorded::assert_cascades(|case| {
        let text = |field: &str| case["delete"][field].as_str().unwrap_or_default();
        let policy = [Propagation::Foreground, Propagation::Background, Propagation::Orphan]
            .into_iter()
            .find(|policy| format!("{policy:?}") == text("propagation"));
        let target = format!("{}/{}", text("kind"), text("name"));
        let preview = knowing(&recorded::cascade_state(case))
            .engine
            .preview_delete(&target, text("namespace"), policy, true)
            .unwrap();
        let by_uid = |field: fn(&Affected) -> Option<Vec<String>>| {
            preview.objects.iter().filter_map(|object| Some((object.uid.clone(), field(object)?))).collect::<Value>()
        };
        let mut deleted: Vec<_> = preview.objects.iter().filter(|object| object.order.is_some()).collect();
        deleted.sort_by_key(|object| object.order);
        let deleted: Vec<_> = deleted.iter().map(|object| &object.uid).collect();
        json!({"deleted": deleted, "terminating": by_uid(|object| object.finalizers.clone()), "owners": by_uid(|object| object.owners.clone()), "racy": preview.racy})
    });
}

/// An object whose uid is its name, with a blocking reference to each owner.
fn owned(api_version: &str, kind: &str, name: &str, owners: &[&Value]) -> Value {
    let reference = |owner: &&Value| reference_to(owner, true);
    object(
        api_version,
        kind,
        name,
        json!({"metadata": {"uid": name, "ownerReferences": owners.iter().map(reference).collect::<Value>()}}),
    )
}

fn map(name: &str, owners: &[&Value]) -> Value {
    owned("v1", "ConfigMap", name, owners)
}

fn fates(preview: &Preview) -> Vec<(&str, Fate)> {
    preview.objects.iter().map(|object| (&*object.key.name, object.fate)).collect()
}

#[test]
fn a_deep_chain_needs_no_stack() {
    let mut chain = vec![map("0", &[])];
    for index in 1..20_000 {
        chain.push(map(&index.to_string(), &[&chain[index - 1]]));
    }
    let small_stack = std::thread::Builder::new().stack_size(256 << 10);
    let preview = small_stack
        .spawn(move || knowing(&chain).engine.preview_delete("cm/0", "shop", Some(Propagation::Foreground), true));
    let preview = preview.unwrap().join().unwrap().unwrap();
    assert_eq!((preview.objects[0].order, preview.racy), (Some(20_000), false));
}

#[test]
fn an_owner_that_a_partial_snapshot_lacks_is_unknown_not_dangling() {
    let (root, unseen) = (map("root", &[]), map("unseen", &[]));
    let usher = knowing(&[root.clone(), map("shared", &[&root, &unseen])]);
    let [partial, complete] =
        [false, true].map(|complete| usher.engine.preview_delete("cm/root", "shop", None, complete).unwrap());
    assert_eq!(fates(&complete), [("root", Fate::Deleted), ("shared", Fate::Deleted)]);
    assert_eq!(fates(&partial), [("root", Fate::Deleted), ("shared", Fate::Survives)]);
    assert_eq!(
        partial.notes[0],
        "usher assumes that these owners exist, although the snapshot lacks them: ConfigMap unseen"
    );
}

#[test]
fn a_namespace_takes_its_contents_and_waits_for_them() {
    let held = merged(map("held", &[]), json!({"metadata": {"finalizers": ["example.com/hold"]}}));
    let elsewhere = merged(map("elsewhere", &[]), json!({"metadata": {"namespace": "lab"}}));
    let preview = knowing(&[owned("v1", "Namespace", "shop", &[]), map("plain", &[]), held, elsewhere])
        .engine
        .preview_delete("ns/shop", "", None, true)
        .unwrap();
    assert_eq!(fates(&preview), [("shop", Fate::Stuck), ("held", Fate::Stuck), ("plain", Fate::Deleted)]);
    assert_eq!(
        (preview.objects[0].held_by, &*preview.objects[1].reason),
        (Some(1), "the finalizer example.com/hold holds it")
    );
}

#[test]
fn a_protected_claim_goes_after_its_pod_and_never_before() {
    let set = owned("apps/v1", "StatefulSet", "db", &[]);
    let claim = merged(
        owned("v1", "PersistentVolumeClaim", "data", &[&set]),
        json!({"metadata": {"finalizers": ["kubernetes.io/pvc-protection"]}}),
    );
    let user = merged(
        owned("v1", "Pod", "db-0", &[&set]),
        json!({"spec": {"nodeName": "n", "volumes": [{"persistentVolumeClaim": {"claimName": "data"}}]}}),
    );
    let usher = knowing(&[set, claim, user]);
    let whole = usher.engine.preview_delete("sts/db", "shop", None, true).unwrap();
    assert_eq!(
        whole.objects.iter().map(|object| (&*object.key.name, object.order)).collect::<Vec<_>>(),
        [("db", Some(1)), ("data", Some(3)), ("db-0", Some(2))]
    );
    assert_eq!(whole.notes.len(), 3, "{:?}", whole.notes);
    assert_eq!(
        usher.engine.preview_delete("pvc/data", "shop", None, true).unwrap().objects[0].reason,
        "it is in use by Pod shop/db-0"
    );
}

#[test]
fn bad_targets_and_bad_snapshots_name_their_cause() {
    let widget = |group: &str| {
        merged(
            owned(&format!("{group}/v1"), "Widget", "w", &[]),
            json!({"metadata": {"uid": group, "namespace": "shop"}}),
        )
    };
    let usher = knowing(&[map("web", &[]), widget("a.example"), widget("b.example")]);
    let failure = |target| usher.engine.preview_delete(target, "shop", None, true).unwrap_err();
    assert_eq!(
        failure("widget/w").message,
        r#"the kind "widget" is ambiguous; use one of: widgets.a.example/w, widgets.b.example/w"#
    );
    assert_eq!(
        failure("cm/wbe").message,
        r#"the cluster holds no ConfigMap "wbe" in namespace "shop"; did you mean "web"?"#
    );
    assert_eq!([failure("web").code, failure("gadget/w").code], [FailureCode::InvalidInput, FailureCode::NotFound]);
    assert!(usher.engine.preview_delete("widgets.v1.a.example/w", "shop", None, true).is_ok());

    let twins = knowing(&[map("web", &[]), merged(map("copy", &[]), json!({"metadata": {"uid": "web"}}))]);
    assert_eq!(
        twins.engine.preview_delete("cm/web", "shop", None, true).unwrap_err().message,
        r#"ConfigMap shop/copy and ConfigMap shop/web have the same uid "web""#
    );
}

#[test]
fn protection_follows_the_cascade_and_no_further() {
    let (app, other) = (map("app", &[]), map("other", &[]));
    let set = owned("apps/v1", "StatefulSet", "db", &[&app]);
    let claim = |owners| {
        merged(owned("v1", "PersistentVolumeClaim", "data", owners), json!({"metadata": {"labels": {"keep": "true"}}}))
    };
    let protect = policy(
        json!({"protect": [{"kinds": ["PersistentVolumeClaim"], "selector": {"matchLabels": {"keep": "true"}}}]}),
    );
    let delete = |claim: &Value, target: &Value, options: Value| {
        let user = json!({"username": "system:serviceaccount:kube-system:generic-garbage-collector"});
        let request = json!({"operation": "DELETE", "namespace": "shop", "oldObject": target, "options": options, "userInfo": user});
        let mut usher = Usher::new(std::slice::from_ref(&protect))
            .with(Origin::Cluster, &[app.clone(), other.clone(), set.clone(), claim.clone()]);
        usher.review(&request, Phase::Validate).message
    };
    let (below_set, shared) = (claim(&[&set]), claim(&[&set, &other]));
    let expected = "[delete-protected] metadata.name: the delete would also remove a protected object: \
        ConfigMap shop/app -> StatefulSet shop/db -> PersistentVolumeClaim shop/data; \
        delete it with --cascade=orphan to keep them";
    assert_eq!(delete(&below_set, &app, json!({})).as_deref(), Some(expected));
    assert!(delete(&below_set, &below_set, json!({})).is_some());
    assert!(!delete(&below_set, &owned("v1", "Namespace", "shop", &[]), json!({})).unwrap().contains("orphan"));
    for (claim, target, options) in [
        (&below_set, &app, json!({"propagationPolicy": "Orphan"})),
        (&below_set, &app, json!({"orphanDependents": true})),
        (&below_set, &other, json!({})),
        (&shared, &app, json!({"propagationPolicy": "Foreground"})),
    ] {
        assert_eq!(delete(claim, target, options), None);
    }
}

#[test]
fn a_custom_kind_is_protected_by_its_short_name_and_the_preview_says_so() {
    let names = json!({"kind": "Widget", "plural": "widgets", "shortNames": ["wd"]});
    let spec = json!({"group": "a.example", "scope": "Namespaced", "names": names, "versions": [{"name": "v1", "served": true}]});
    let (definition, widget) = (
        object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "w", json!({"spec": spec})),
        owned("a.example/v1", "Widget", "w", &[]),
    );
    let mut usher = Usher::new(&[policy(json!({"protect": [{"kinds": ["wd"]}]}))])
        .with(Origin::Cluster, &[definition, widget.clone()]);
    assert_eq!(
        found(&usher.review(&json!({"operation": "DELETE", "namespace": "shop", "oldObject": widget}), Phase::Both)),
        ["Deny delete-protected"]
    );
    assert!(
        usher.engine.preview_delete("wd/w", "shop", None, true).unwrap().notes[0]
            .ends_with("a Policy protects Widget shop/w")
    );
}
