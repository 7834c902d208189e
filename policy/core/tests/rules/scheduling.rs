//! Scores, volumes and the server's defaults, against the real scheduler, and what is built on them.

use serde_json::{Value, json};
use usher_core::{Detail, Forecast, Origin, Replicas, ScheduleOptions};

use crate::fixtures::*;
use crate::recorded::{bytes, cases, list};

fn options() -> ScheduleOptions {
    ScheduleOptions {
        namespace: "shop".into(),
        complete: true,
        detail: Detail::Reasons,
        suggest: true,
        ..ScheduleOptions::default()
    }
}

fn schedule(cluster: &[Value], manifest: &Value, options: &ScheduleOptions) -> Forecast {
    Usher::new(&[])
        .with(Origin::Cluster, cluster)
        .engine
        .schedule(&bytes(std::slice::from_ref(manifest)), options)
        .unwrap()
}

fn needing(cpu: &str) -> Value {
    pod(json!({"spec": {"containers": [{"name": "c", "resources": {"requests": {"cpu": cpu}}}]}}))
}

fn nodes() -> Vec<Value> {
    ["a", "b"].map(|name| node(name, json!({}))).into()
}

#[test]
fn recorded_pods_get_the_real_schedulers_nodes_and_scores() {
    let mut wrong = Vec::new();
    for case in ["ranking", "storage", "defaults"].into_iter().flat_map(cases) {
        let forecast =
            schedule(list(&case["state"]), &case["pod"], &ScheduleOptions { namespace: "default".into(), ..options() });
        let pod = &forecast.workloads[0].pods[0];
        let names = |nodes: &[u32]| nodes.iter().map(|&node| &*forecast.nodes[node as usize]).collect::<Vec<_>>();
        let scores_at = |index: usize| {
            let plugins = pod.scores.iter().map(|plugin| (&*plugin.plugin, u32::from(plugin.scores[index])));
            plugins.chain([("total", pod.totals[index])]).collect::<Value>()
        };
        let scores: Value =
            names(&pod.feasible).into_iter().enumerate().map(|(index, node)| (node, scores_at(index))).collect();
        let answer =
            json!({"feasible": names(&pod.feasible), "scores": scores, "best": names(&pod.best), "qos": pod.qos});
        for (field, expected) in
            case["expect"].as_object().unwrap().iter().filter(|(field, expected)| answer[field] != **expected)
        {
            wrong.push(format!("{} {field}: {}, and not {expected}", case["name"], answer[field]));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_pending_pod_gets_the_smallest_change_that_lets_it_run() {
    let waiting = merged(needing("2150m"), json!({"metadata": {"uid": "u"}}));
    let mut usher = Usher::new(&[]).with(Origin::Cluster, &[nodes(), vec![waiting]].concat());
    let forecast = usher.engine.explain_pending(&["po/web".into()], &options()).unwrap();
    let pod = &forecast.workloads[0].pods[0];
    assert_eq!(
        pod.suggestions[0].message,
        "lower its cpu request by 150m, so that the whole pod requests 2000m: it then fits on a, b"
    );
    assert_eq!(pod.notes, [""; 0]);
}

#[test]
fn a_pending_pod_that_fits_says_what_it_waits_for() {
    let diagnosis = |spec: Value| {
        let waiting = pod(json!({"metadata": {"uid": "u"}, "spec": spec}));
        let mut usher = Usher::new(&[]).with(Origin::Cluster, &[nodes(), vec![waiting]].concat());
        usher.engine.explain_pending(&["po/web".into()], &options()).unwrap().workloads[0].pods[0].diagnosis.clone()
    };
    let gated = diagnosis(json!({"schedulingGates": [{"name": "a.example/quota"}, {"name": "b.example/hold"}]}));
    assert_eq!(gated.unwrap(), "it waits until its scheduling gates are removed: a.example/quota, b.example/hold");
    assert!(diagnosis(json!({"schedulerName": "volcano"})).unwrap().contains(r#"the scheduler "volcano""#));
    assert_eq!(diagnosis(json!({"schedulerName": "default-scheduler"})), None);
    let new = schedule(&nodes(), &pod(json!({"spec": {"schedulerName": "volcano"}})), &options());
    assert_eq!(new.workloads[0].pods[0].diagnosis, None);
}

#[test]
fn a_pending_pod_with_nothing_in_its_way_points_to_the_scheduler() {
    let notes = |cpu| {
        let waiting = merged(needing(cpu), json!({"metadata": {"uid": "u"}}));
        let mut usher = Usher::new(&[]).with(Origin::Cluster, &[nodes(), vec![waiting]].concat());
        usher.engine.explain_pending(&["po/web".into()], &options()).unwrap().workloads.remove(0).notes
    };
    assert_eq!(notes("1"), ["the pod fits now; if it stays Pending, check that the scheduler runs"]);
    assert_eq!(notes("3"), [""; 0]);
}

#[test]
fn a_pod_of_a_missing_class_is_placed_with_a_note_that_it_would_be_refused() {
    let forecast = schedule(&nodes(), &pod(json!({"spec": {"priorityClassName": "gone"}})), &options());
    let note = r#"there is no PriorityClass "gone"; create it first, or the API server refuses the pod"#;
    assert_eq!(forecast.workloads[0].notes, [note]);
}

#[test]
fn a_nominated_pod_is_told_to_wait_and_gets_no_suggestion() {
    let metadata = json!({"name": "old", "uid": "o", "deletionTimestamp": "2031-03-01T00:00:00Z"});
    let victim = merged(needing("1500m"), json!({"metadata": metadata, "spec": {"nodeName": "a", "priority": 0}}));
    let nomination = json!({"metadata": {"uid": "u"}, "spec": {"priority": 9}, "status": {"nominatedNodeName": "a"}});
    let cluster = [node("a", json!({})), victim, merged(needing("1"), nomination)];
    let mut usher = Usher::new(&[]).with(Origin::Cluster, &cluster);
    let pod = usher.engine.explain_pending(&["po/web".into()], &options()).unwrap().workloads.remove(0).pods.remove(0);
    assert_eq!(pod.diagnosis.unwrap(), "it is nominated for a, and waits for shop/old to terminate");
    assert_eq!(pod.suggestions, []);
}

#[test]
fn a_change_that_a_policy_would_refuse_is_explained_and_not_suggested() {
    let spec = json!({"priorityClassName": "high", "priority": 9});
    let waiting = merged(needing("2150m"), json!({"metadata": {"uid": "u"}, "spec": spec}));
    let rules = policy(json!({"priority": {"namespaces": [{"selector": {}, "allowed": ["low"]}]}}));
    let cluster = [nodes(), vec![waiting, class("high", 9), class("low", 1)]].concat();
    let mut usher = Usher::new(&[rules]).with(Origin::Cluster, &cluster);
    let forecast = usher.engine.explain_pending(&["po/web".into()], &options()).unwrap();
    let pod = &forecast.workloads[0].pods[0];
    assert!(pod.suggestions.is_empty());
    assert!(
        pod.notes.iter().any(|note| note.contains("would be refused: ") && note.contains("\"high\"")),
        "{:?}",
        pod.notes
    );
}

/// The suggestions and the notes for a Pending pod that has the fields of its preset.
fn advice_under_preset(presets: &[Value], pod: Value) -> (Vec<String>, String) {
    let waiting = merged(pod, json!({"metadata": {"uid": "u"}}));
    let labelled = ["hdd", "ssd"].map(|disk| node(disk, json!({"metadata": {"labels": {"disk": disk}}})));
    let mut usher = Usher::new(presets).with(Origin::Cluster, &[&labelled[..], &[waiting]].concat());
    let forecast = usher.engine.explain_pending(&["po/web".into()], &options()).unwrap();
    let pod = &forecast.workloads[0].pods[0];
    (pod.suggestions.iter().map(|found| found.message.clone()).collect(), pod.notes.join("\n"))
}

#[test]
fn a_change_that_would_cost_the_pod_its_presets_is_not_suggested() {
    let fat = || preset("fat", json!({"container": {"resources": {"requests": {"cpu": "3"}}}}));
    let (suggestions, notes) = advice_under_preset(&[fat()], needing("3"));
    assert_eq!(suggestions, [""; 0]);
    assert!(notes.contains(r#"would conflict with a preset: PodPreset "fat" sets resources.requests.cpu"#), "{notes}");
    // This pod has lost its presets already.
    assert_eq!(advice_under_preset(&[fat()], needing("4")).0.len(), 1);
}

#[test]
fn a_node_selector_that_no_node_meets_is_traced_to_its_preset_or_shown_beside_the_values_in_use() {
    let selecting = |labels: Value| json!({"spec": {"nodeSelector": labels}});
    let pool = preset("pool", json!({"pod": selecting(json!({"disk": "nvme"}))}));
    let (suggestions, notes) = advice_under_preset(&[pool], pod(selecting(json!({"disk": "nvme"}))));
    assert_eq!(suggestions, [""; 0]);
    assert!(notes.ends_with(r#"from its nodeSelector: a preset sets it. Check PodPreset "pool""#), "{notes}");

    let notes = |labels| advice_under_preset(&[], pod(selecting(labels))).1;
    assert_eq!(
        notes(json!({"disk": "sdd"})),
        "its nodeSelector asks for disk=sdd, which no node has; the nodes have disk=hdd, disk=ssd"
    );
    assert_eq!(notes(json!({"dsik": "ssd"})), "its nodeSelector asks for dsik=ssd, and no node has that key");
}

#[test]
fn a_topology_key_that_no_node_has_is_named() {
    let notes = |key: &str| {
        let spread = json!([{"maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": "DoNotSchedule"}]);
        advice_under_preset(&[], merged(needing("9"), json!({"spec": {"topologySpreadConstraints": spread}}))).1
    };
    assert_eq!(notes("zoen"), "its topologyKey is zoen, and no node has that label");
    assert_eq!(notes("disk"), "");
}

#[test]
fn capacity_counts_what_fits_and_says_what_stops_the_next() {
    let forecast =
        schedule(&nodes(), &deployment(&needing("600m")), &ScheduleOptions { replicas: Replicas::Most, ..options() });
    let (capacity, next) = (forecast.workloads[0].capacity.unwrap(), forecast.workloads[0].pods.last().unwrap());
    assert_eq!(
        (capacity.more, capacity.is_exhausted, &*forecast.causes[next.rejected[0].cause as usize]),
        (6, true, "not enough cpu")
    );
}

#[test]
fn a_quota_stops_the_replicas_that_it_has_no_room_for() {
    let quota = object("v1", "ResourceQuota", "few", json!({"status": {"hard": {"pods": "1"}, "used": {"pods": "0"}}}));
    let pods =
        schedule(&[nodes(), vec![quota]].concat(), &deployment(&needing("1m")), &options()).workloads.remove(0).pods;
    assert_eq!(
        pods.iter().map(|pod| (pod.feasible_count, pod.refusal.is_some())).collect::<Vec<_>>(),
        [(2, false), (0, true), (0, true), (0, true)]
    );
}

#[test]
fn a_running_workload_is_not_its_own_obstacle() {
    let running = |(index, node): (usize, &str)| {
        let owner =
            json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web-abc", "uid": "rs", "controller": true});
        let metadata = json!({"name": format!("web-abc-{index}"), "labels": {"pod-template-hash": "abc"}, "ownerReferences": [owner]});
        merged(needing("1"), json!({"metadata": metadata, "spec": {"nodeName": node}}))
    };
    let cluster: Vec<_> = ["a", "a", "b", "b"].into_iter().enumerate().map(running).chain(nodes()).collect();
    let pods = schedule(&cluster, &deployment(&needing("1")), &options()).workloads.remove(0).pods;
    assert_eq!(pods.iter().filter(|pod| pod.feasible_count > 0).count(), 4);
}

#[test]
fn most_allocated_packs_and_what_else_is_configured_draws_a_note() {
    let arguments = json!({"name": "NodeResourcesFit", "args": {"scoringStrategy": {"type": "MostAllocated"}}});
    let configuration = json!({
        "apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
        "extenders": [{"urlPrefix": "x"}], "profiles": [{"pluginConfig": [arguments]}],
    });
    let busy = merged(needing("500m"), json!({"metadata": {"name": "busy"}, "spec": {"nodeName": "b"}}));
    let cluster = [nodes(), vec![busy]].concat();
    let packing = ScheduleOptions { configuration: Some(configuration.to_string().into_bytes()), ..options() };
    let [spread, packed] =
        [options(), packing].map(|options| schedule(&cluster, &pod(json!({})), &options).workloads.remove(0));
    assert_eq!((&spread.pods[0].best[..], &packed.pods[0].best[..]), (&[0][..], &[1][..]));
    assert_eq!(packed.notes, ["not modelled: extenders in the scheduler configuration"]);
}

#[test]
fn a_template_is_judged_with_the_defaults_of_its_limit_range() {
    let qos = policy(json!({"priority": {"qos": [{"classes": ["high"], "allowed": ["Burstable"]}]}}));
    let range = object(
        "v1",
        "LimitRange",
        "defaults",
        json!({"spec": {"limits": [{"type": "Container", "defaultRequest": {"cpu": "100m"}}]}}),
    );
    let (bundle, workload) =
        ([qos, class("high", 9)], deployment(&pod(json!({"spec": {"priorityClassName": "high"}}))));
    assert_eq!(found(&Usher::new(&bundle).check(&workload)), ["Deny priority-qos"]);
    let verdict = Usher::new(&bundle).with(Origin::Cluster, &[range]).check(&workload);
    assert_eq!((verdict.findings, verdict.patch), (vec![], None));
}

#[test]
fn a_request_without_a_value_is_zero_as_the_server_stores_it() {
    let with_request = |request: Value| {
        let resources = json!({"limits": {"cpu": "1", "memory": "1Gi"}, "requests": {"memory": request}});
        let manifest = pod(json!({"spec": {"containers": [{"name": "c", "resources": resources}]}}));
        schedule(&nodes(), &manifest, &options()).workloads.remove(0).pods.remove(0)
    };
    assert_eq!(with_request(Value::Null), with_request("0".into()));
    assert_eq!(with_request(Value::Null).qos, "Burstable");
}
