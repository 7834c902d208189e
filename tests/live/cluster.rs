//! The crate usher-cluster, given readings that no module has: it must know no kind of its own.

use std::cell::RefCell;
use std::time::Duration;

use serde_json::{Value, json};
use usher_cluster::{Change, Cluster, Progress, WatchEvent};
use usher_runtime::requirements::{FieldFilter, GroupKind, Keys, KindFields, Reading};
use usher_runtime::{AccessQuestion, Answer, Collection, GetQuestion, ListQuestion, Options, Outcome, Question};

use crate::support::control_plane::{ControlPlane, path_of};
use crate::support::objects::{object, within};
use crate::support::recorded::list;

const TIMEOUT: Duration = Duration::from_secs(120);

/// One more than fits on a page.
const CONFIG_MAPS: usize = 501;

fn collection(api_version: &str, kind: &str, namespace: &str) -> Collection {
    let plural = format!("{}s", kind.to_lowercase());
    Collection { api_version: api_version.into(), kind: kind.into(), plural, namespace: namespace.into() }
}

/// Of a ConfigMap one key, of a Secret the metadata, and of any metadata the name.
fn reading() -> Reading {
    let only =
        |path: &str, key: &str| vec![FieldFilter { path: vec![path.into()], keep: Keys::Only(vec![key.into()]) }];
    let kinds = vec![
        KindFields { kind: GroupKind::of("v1", "Secret"), metadata_only: true, filters: Vec::new() },
        KindFields { kind: GroupKind::of("v1", "ConfigMap"), metadata_only: false, filters: only("data", "kept") },
    ];
    Reading { kinds, all_kinds: false, skipped: Vec::new(), filters: only("metadata", "name") }
}

fn config_map(namespace: &str, name: &str) -> Value {
    let more = json!({"metadata": {"labels": {"id": name}}, "data": {"kept": "1", "dropped": "2"}});
    within(namespace, object("v1", "ConfigMap", name, more))
}

fn config_map_as_read(name: &str) -> Value {
    object("v1", "ConfigMap", name, json!({"data": {"kept": "1"}}))
}

fn secret_as_read() -> Value {
    object("v1", "Secret", "token", json!({}))
}

struct Fixture {
    plane: ControlPlane,
    executor: tokio::runtime::Runtime,
    admin: Cluster,
    /// It may read nothing.
    tenant: Cluster,
}

impl Fixture {
    fn start() -> Self {
        let plane = ControlPlane::start(&[]);
        for namespace in ["many", "few"] {
            plane.create(&object("v1", "Namespace", namespace, json!({})));
        }
        (0..CONFIG_MAPS).for_each(|index| drop(plane.create(&config_map("many", &format!("map-{index}")))));
        plane.create(&within("few", object("v1", "Secret", "token", json!({"stringData": {"token": "secret"}}))));
        let executor = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let [admin, tenant] = ["admin", "tenant"].map(|user| {
            executor.block_on(Cluster::connect(Some(&plane.scratch.path(user)), None)).unwrap().with_lookups(reading())
        });
        Self { plane, executor, admin, tenant }
    }

    /// Plays a module that asks one question.
    fn ask(&self, cluster: &Cluster, question: Question) -> Answer {
        let answer = RefCell::new(None);
        let module = |options: &Options| match options.facts.first() {
            None => Ok(Outcome::Asks(vec![question.clone()])),
            Some(fact) => {
                answer.replace(Some(fact.answer.clone()));
                Err(usher_runtime::Error::Trapped("it has its answer".into()))
            }
        };
        self.executor.block_on(usher_cluster::decide(Some(cluster), TIMEOUT, Options::default(), module)).unwrap_err();
        answer.take().unwrap()
    }

    #[track_caller]
    fn found(&self, question: Question) -> Value {
        match self.ask(&self.admin, question) {
            Answer::Found(json) => serde_json::from_slice(&json).unwrap(),
            other => panic!("{other:?}"),
        }
    }

    fn next<T>(&self, events: &mut tokio::sync::mpsc::Receiver<T>) -> T {
        self.executor.block_on(async { tokio::time::timeout(TIMEOUT, events.recv()).await }).unwrap().unwrap()
    }
}

/// They share a control plane, which takes most of the time.
#[test]
fn reads_lookups_and_watches_follow_the_requirements() {
    let fixture = Fixture::start();
    a_read_has_every_page_in_the_order_of_the_reading(&fixture);
    what_may_not_be_read_is_a_gap_or_unknown(&fixture);
    objects_are_looked_up_and_filtered(&fixture);
    a_name_never_leads_to_another_path(&fixture);
    kinds_and_access_are_looked_up(&fixture);
    a_watch_delivers_filtered_changes(&fixture);
    the_released_watch_syncs_each_of_its_kinds(&fixture);
}

fn get(collection: Collection, name: &str) -> Question {
    Question::Get(GetQuestion { collection, name: name.into() })
}

fn a_read_has_every_page_in_the_order_of_the_reading(fixture: &Fixture) {
    let mut objects = Vec::<Value>::new();
    let take = |progress: Progress<'_>| match progress {
        Progress::Object(json) => objects.push(serde_json::from_str(&json).unwrap()),
        Progress::Gap(gap) => panic!("{gap}"),
        Progress::Kind(_) => {}
    };
    fixture.executor.block_on(fixture.admin.read(&reading(), take)).unwrap();
    assert_eq!(objects[0], secret_as_read());
    assert!(objects[1..].iter().all(|object| object["kind"] == "ConfigMap"));
    assert!((0..CONFIG_MAPS).all(|index| objects.contains(&config_map_as_read(&format!("map-{index}")))));
}

fn what_may_not_be_read_is_a_gap_or_unknown(fixture: &Fixture) {
    let mut gaps = Vec::new();
    let take = |progress: Progress<'_>| {
        if let Progress::Gap(gap) = progress {
            gaps.push(gap);
        }
    };
    fixture.executor.block_on(fixture.tenant.read(&reading(), take)).unwrap();
    assert!(gaps.len() == 2 && gaps[0] == "cannot list secrets: forbidden", "{gaps:?}");
    let answer = fixture.ask(&fixture.tenant, get(collection("v1", "Secret", "few"), "token"));
    assert!(matches!(&answer, Answer::Unknown(cause) if cause.contains("forbidden")), "{answer:?}");
}

fn objects_are_looked_up_and_filtered(fixture: &Fixture) {
    let config_maps = || collection("v1", "ConfigMap", "many");
    assert_eq!(fixture.found(get(config_maps(), "map-7")), config_map_as_read("map-7"));
    assert_eq!(fixture.found(get(collection("v1", "Secret", "few"), "token")), secret_as_read());
    assert_eq!(fixture.ask(&fixture.admin, get(config_maps(), "missing")), Answer::Absent);

    let items = |collection, selector: &str| {
        fixture.found(Question::List(ListQuestion { collection, label_selector: selector.into() }))["items"].take()
    };
    assert_eq!(items(config_maps(), "id in (map-7, x),!other"), json!([config_map_as_read("map-7")]));
    assert_eq!(list(&items(config_maps(), "")).len(), CONFIG_MAPS);
    assert_eq!(items(collection("v1", "Secret", "many"), ""), json!([]));
}

fn a_name_never_leads_to_another_path(fixture: &Fixture) {
    let config_maps = || collection("v1", "ConfigMap", "many");
    let everywhere = || collection("v1", "ConfigMap", "");
    let mut questions = ["", ".", "..", "../configmaps/map-7", "map-7?a", "map-7#a", "map%2D7"]
        .map(|name| get(config_maps(), name))
        .to_vec();
    questions.extend([
        get(Collection { plural: "namespaces/many/configmaps".into(), ..everywhere() }, "map-7"),
        get(Collection { plural: "configmaps?".into(), ..config_maps() }, "map-7"),
        get(Collection { api_version: "v1?".into(), ..config_maps() }, "map-7"),
        get(Collection { namespace: "many/configmaps/map-7?".into(), ..config_maps() }, "map-7"),
    ]);
    for question in questions {
        assert_eq!(fixture.ask(&fixture.admin, question.clone()), Answer::Absent, "{question:?}");
    }
}

fn kinds_and_access_are_looked_up(fixture: &Fixture) {
    let names = json!({"kind": "HorizontalPodAutoscaler", "plural": "horizontalpodautoscalers", "shortNames": ["hpa"]});
    let versions = json!([{"name": "v2", "served": true}, {"name": "v1", "served": true}]);
    assert_eq!(
        fixture.found(Question::Kind("horizontalpodautoscaler".into())),
        json!({"items": [{"spec": {"group": "autoscaling", "scope": "Namespaced", "names": names, "versions": versions}}]})
    );
    assert_eq!(fixture.found(Question::Kind("Unserved".into())), json!({"items": []}));

    let access = |group: &str, user_info: &str| {
        Question::Access(AccessQuestion {
            user: "ada".into(),
            groups: vec![group.into()],
            user_info: user_info.into(),
            verb: "delete".into(),
            group: String::new(),
            plural: "secrets".into(),
            subresource: String::new(),
            namespace: "few".into(),
            name: "token".into(),
        })
    };
    assert_eq!(fixture.found(access("system:masters", r#"{"uid": "1", "extra": {"a": ["b"]}}"#))["allowed"], true);
    assert_eq!(fixture.found(access("tenants", "null"))["allowed"], false);
    let answer = fixture.ask(&fixture.admin, access("system:masters", r#"{"extra": 1}"#));
    assert!(matches!(&answer, Answer::Unknown(cause) if cause.contains("userInfo")), "{answer:?}");
}

fn a_watch_delivers_filtered_changes(fixture: &Fixture) {
    let _runtime = fixture.executor.enter();
    let watch = |collection: &Collection| fixture.admin.watch_kinds(std::slice::from_ref(collection), &reading());
    let put = |event| match event {
        WatchEvent::Put { json, .. } => serde_json::from_slice::<Value>(&json).unwrap(),
        other => panic!("{other:?}"),
    };
    assert_eq!(put(fixture.next(&mut watch(&collection("v1", "Secret", "")))), secret_as_read());

    let undefined = collection("example.com/v1", "Fleet", "");
    assert_eq!(fixture.next(&mut watch(&undefined)), WatchEvent::Synced(undefined));

    let config_maps = collection("v1", "ConfigMap", "few");
    let mut events = watch(&config_maps);
    assert_eq!(fixture.next(&mut events), WatchEvent::Synced(config_maps));
    let created = fixture.plane.create(&config_map("few", "new"));
    assert_eq!(put(fixture.next(&mut events)), config_map_as_read("new"));
    fixture.plane.call("DELETE", &path_of(&created), &Value::Null).unwrap();
    assert!(matches!(fixture.next(&mut events), WatchEvent::Removed(key) if key.to_string() == "ConfigMap few/new"));
}

fn the_released_watch_syncs_each_of_its_kinds(fixture: &Fixture) {
    let _runtime = fixture.executor.enter();
    let (mut changes, mut synced, mut objects) = (fixture.admin.watch(), Vec::new(), Vec::new());
    while synced.len() < Cluster::WATCHED_KINDS {
        match fixture.next(&mut changes) {
            Change::Synced(kind) => synced.push(kind),
            Change::Put(key, _) => objects.push(key.to_string()),
            other => panic!("{other:?}"),
        }
    }
    synced.sort_unstable();
    assert_eq!(synced, ["ClusterPodPreset", "Namespace", "PodPreset", "Policy", "PriorityClass"]);
    assert!(objects.contains(&"Namespace few".into()), "{objects:?}");
}
