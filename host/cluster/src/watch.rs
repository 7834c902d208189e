//! Follows the kinds that the module watches, object by object.

use std::collections::{HashMap, HashSet};
use std::fmt::Debug;
use std::time::Duration;

use futures_util::StreamExt;
use kube::api::{ApiResource, DynamicObject, PartialObjectMeta};
use kube::core::DynamicResourceScope;
use kube::runtime::watcher::{self, Event, watcher};
use kube::{Api, Client, Resource, ResourceExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::mpsc::{self, error::SendError};
use tokio::time::{Instant, sleep};
use usher_runtime::requirements::Reading;
use usher_runtime::{Collection, ObjectKey};

use crate::fields::{Detail, Projection};
use crate::objects::api_resource;
use crate::{Cluster, Error};

pub(crate) const BUFFERED_EVENTS: usize = 256;
const FIRST_RETRY: Duration = Duration::from_millis(500);
const LONGEST_RETRY: Duration = Duration::from_secs(4);

/// For a kind without a definition.
const POLL_INTERVAL: Duration = Duration::from_secs(2);

/// What a watch has seen.
#[derive(Debug, PartialEq)]
pub enum WatchEvent {
    /// An object is new or has changed.
    Put {
        /// Which object.
        key: ObjectKey,
        /// What the module reads of it.
        json: Vec<u8>,
    },
    /// An object is gone.
    Removed(ObjectKey),
    /// Everything of a collection has been delivered, at the start or after a gap.
    Synced(Collection),
    /// The watch of a collection failed. It is retried, unless no resource can have that name, and
    /// [`WatchEvent::Synced`] tells when it works again.
    Interrupted {
        /// Which watch.
        collection: Collection,
        /// Why, for a person.
        cause: String,
    },
}

impl Cluster {
    /// Starts a watch for each collection. They end when the receiver is dropped.
    ///
    /// The picture is whole once each of `watches` has reported [`WatchEvent::Synced`].
    pub fn watch_kinds(&self, watches: &[Collection], reading: &Reading) -> mpsc::Receiver<WatchEvent> {
        let (sender, receiver) = mpsc::channel(BUFFERED_EVENTS);
        for collection in watches {
            let watch = Watch {
                projection: Projection::new(collection, reading),
                versions: HashMap::new(),
                unlisted: HashSet::new(),
                sender: sender.clone(),
            };
            tokio::spawn(watch.run(self.client.clone()));
        }
        receiver
    }
}

/// It fails once nobody listens.
type Sent = Result<(), SendError<()>>;

struct Watch {
    projection: Projection,
    /// The resourceVersion in which each object was delivered.
    versions: HashMap<ObjectKey, Option<String>>,
    /// The delivered objects that the current listing has not shown yet.
    unlisted: HashSet<ObjectKey>,
    sender: mpsc::Sender<WatchEvent>,
}

impl Watch {
    async fn run(self, client: Client) -> Sent {
        let resource = match api_resource(&self.projection.collection) {
            Ok(resource) => resource,
            Err(error) => return self.interrupt(error.to_string()).await,
        };
        let sender = self.sender.clone();
        let follow = async {
            match self.projection.detail {
                Detail::Whole => self.follow::<DynamicObject>(client, &resource).await,
                Detail::Metadata => self.follow::<PartialObjectMeta<DynamicObject>>(client, &resource).await,
            }
        };
        tokio::select! {
            sent = follow => sent,
            () = sender.closed() => Ok(()),
        }
    }

    async fn follow<K>(mut self, client: Client, resource: &ApiResource) -> Sent
    where
        K: Resource<DynamicType = ApiResource, Scope = DynamicResourceScope>,
        K: Clone + Debug + DeserializeOwned + Serialize + Send + 'static,
    {
        let api = Api::<K>::all_with(client, resource).constrain(&self.projection.collection.namespace);
        let mut delay = FIRST_RETRY;
        let mut is_undefined = false;
        // The watcher could resume by itself, but would not say when it has. A new listing does.
        loop {
            let started = Instant::now();
            match self.follow_until_error(api.clone()).await? {
                // Without its definition a kind simply has no objects. A restarting server says 503, not 404.
                Error::Refused { code: 404, .. } => {
                    if !is_undefined || !self.versions.is_empty() {
                        self.unlisted = self.versions.keys().cloned().collect();
                        self.finish_listing().await?;
                    }
                    is_undefined = true;
                    sleep(POLL_INTERVAL).await;
                }
                error => {
                    is_undefined = false;
                    self.interrupt(error.to_string()).await?;
                    delay = if started.elapsed() > LONGEST_RETRY { FIRST_RETRY } else { LONGEST_RETRY.min(2 * delay) };
                    sleep(delay).await;
                }
            }
        }
    }

    async fn follow_until_error<K>(&mut self, api: Api<K>) -> Result<Error, SendError<()>>
    where
        K: Resource + Clone + Debug + DeserializeOwned + Serialize + Send + 'static,
    {
        let mut events = watcher(api, watcher::Config::default()).boxed();
        while let Some(event) = events.next().await {
            match event {
                Ok(Event::Init) => self.unlisted = self.versions.keys().cloned().collect(),
                Ok(Event::InitApply(object) | Event::Apply(object)) => self.put(object).await?,
                Ok(Event::Delete(object)) => self.remove(self.key_of(&object)).await?,
                Ok(Event::InitDone) => self.finish_listing().await?,
                // Its position has expired, and it lists again.
                Err(watcher::Error::WatchError(status)) if status.code == 410 => {}
                Err(watcher::Error::WatchError(status)) => return Ok(kube::Error::Api(status).into()),
                Err(
                    watcher::Error::InitialListFailed(error)
                    | watcher::Error::WatchStartFailed(error)
                    | watcher::Error::WatchFailed(error),
                ) => return Ok(error.into()),
                Err(error) => return Ok(Error::Unreachable(error.to_string())),
            }
        }
        Ok(Error::Unreachable("the watch has ended".into()))
    }

    fn key_of(&self, object: &impl Resource) -> ObjectKey {
        let Collection { api_version, kind, .. } = self.projection.collection.clone();
        // Empty stands for cluster scope.
        ObjectKey { api_version, kind, namespace: object.namespace().unwrap_or_default(), name: object.name_any() }
    }

    async fn put(&mut self, object: impl Resource + Serialize) -> Sent {
        let (key, version) = (self.key_of(&object), object.resource_version());
        self.unlisted.remove(&key);
        if self.versions.get(&key) == Some(&version) {
            return Ok(());
        }
        let Ok(Value::Object(object)) = serde_json::to_value(object) else {
            return self.interrupt(format!("{key}: {}", Error::unreadable())).await;
        };
        self.versions.insert(key.clone(), version);
        self.send(WatchEvent::Put { key, json: self.projection.apply(object).into_bytes() }).await
    }

    async fn remove(&mut self, key: ObjectKey) -> Sent {
        self.versions.remove(&key);
        self.send(WatchEvent::Removed(key)).await
    }

    /// What a new listing lacks was deleted during the gap.
    async fn finish_listing(&mut self) -> Sent {
        for key in std::mem::take(&mut self.unlisted) {
            self.remove(key).await?;
        }
        self.send(WatchEvent::Synced(self.projection.collection.clone())).await
    }

    async fn interrupt(&self, cause: String) -> Sent {
        self.send(WatchEvent::Interrupted { collection: self.projection.collection.clone(), cause }).await
    }

    async fn send(&self, event: WatchEvent) -> Sent {
        self.sender.send(event).await.map_err(|_| SendError(()))
    }
}
