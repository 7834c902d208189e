//! Follows Policies, presets, classes and namespaces, object by object.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::StreamExt;
use kube::Api;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, TypeMeta};
use kube::runtime::watcher::{self, Event, watcher};
use tokio::sync::mpsc;
use usher_runtime::ObjectKey;

use crate::Cluster;
use crate::trim::trim;

/// Group, version, kind and plural.
const WATCHED: [[&str; 4]; 5] = [
    ["", "v1", "Namespace", "namespaces"],
    ["scheduling.k8s.io", "v1", "PriorityClass", "priorityclasses"],
    ["settings.k8s.io", "v1alpha1", "PodPreset", "podpresets"],
    ["usher.dev", "v1alpha1", "ClusterPodPreset", "clusterpodpresets"],
    ["usher.dev", "v1alpha1", "Policy", "policies"],
];

const RETRY: Duration = Duration::from_secs(1);

/// What a watch has seen.
#[derive(Debug)]
pub enum Change {
    /// An object is new or has changed; its JSON.
    Put(ObjectKey, Vec<u8>),
    /// An object is gone.
    Removed(ObjectKey),
    /// Everything of a kind has been delivered, at the start or after a gap.
    Synced(&'static str),
    /// The watch of a kind failed, and is being retried.
    Interrupted(&'static str, String),
}

impl Cluster {
    /// How many kinds report [`Change::Synced`] before the picture is whole.
    pub const WATCHED_KINDS: usize = WATCHED.len();

    /// Starts the watches. They end when the receiver is dropped.
    pub fn watch(&self) -> mpsc::Receiver<Change> {
        let (sender, receiver) = mpsc::channel(256);
        for [group, version, kind, plural] in WATCHED {
            let resource = ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk(group, version, kind), plural);
            let follower = Follower {
                kind,
                api_version: resource.api_version.clone(),
                known: HashMap::new(),
                sender: sender.clone(),
            };
            tokio::spawn(follower.run(Api::all_with(self.client.clone(), &resource)));
        }
        receiver
    }
}

struct Follower {
    kind: &'static str,
    api_version: String,
    /// Each object's resourceVersion, and whether the current listing has shown it.
    known: HashMap<ObjectKey, (Option<String>, bool)>,
    sender: mpsc::Sender<Change>,
}

impl Follower {
    /// Gives None once nobody listens.
    async fn run(mut self, api: Api<DynamicObject>) -> Option<()> {
        // The watcher lists again by itself when its position has expired.
        let mut events = watcher(api, watcher::Config::default()).boxed();
        let mut is_undefined = false;
        loop {
            match events.next().await? {
                Ok(Event::Init) => self.known.values_mut().for_each(|(_, is_listed)| *is_listed = false),
                Ok(Event::InitApply(object) | Event::Apply(object)) => self.put(object).await?,
                Ok(Event::Delete(object)) => {
                    let key = self.key_of(&object);
                    self.known.remove(&key);
                    self.send(Change::Removed(key)).await?;
                }
                Ok(Event::InitDone) => {
                    is_undefined = false;
                    self.finish_listing().await?;
                }
                // Without its definition a kind simply has no objects. A restarting server says 503, not 404.
                Err(watcher::Error::InitialListFailed(kube::Error::Api(status))) if status.code == 404 => {
                    if !std::mem::replace(&mut is_undefined, true) {
                        self.finish_listing().await?;
                    }
                    tokio::time::sleep(2 * RETRY).await;
                }
                Err(error) => {
                    self.send(Change::Interrupted(self.kind, error.to_string())).await?;
                    tokio::time::sleep(RETRY).await;
                }
            }
        }
    }

    async fn send(&self, change: Change) -> Option<()> {
        self.sender.send(change).await.ok()
    }

    fn key_of(&self, object: &DynamicObject) -> ObjectKey {
        let [namespace, name] =
            [&object.metadata.namespace, &object.metadata.name].map(|text| text.clone().unwrap_or_default());
        ObjectKey { api_version: self.api_version.clone(), kind: self.kind.into(), namespace, name }
    }

    async fn put(&mut self, mut object: DynamicObject) -> Option<()> {
        let (key, version) = (self.key_of(&object), object.metadata.resource_version.clone());
        if self.known.insert(key.clone(), (version.clone(), true)).is_some_and(|(before, _)| before == version) {
            return Some(());
        }
        object.types = Some(TypeMeta { api_version: self.api_version.clone(), kind: self.kind.into() });
        let mut json = serde_json::to_value(object).unwrap_or_default();
        trim(&mut json);
        self.send(Change::Put(key, json.to_string().into_bytes())).await
    }

    /// What a new listing lacks was deleted during the gap.
    async fn finish_listing(&mut self) -> Option<()> {
        for (key, _) in self.known.extract_if(|_, (_, is_listed)| !*is_listed).collect::<Vec<_>>() {
            self.send(Change::Removed(key)).await?;
        }
        self.send(Change::Synced(self.kind)).await
    }
}
