//! Reads and writes the objects that are usher's own, such as its reports, with nothing left out.

use kube::api::{Api, DeleteParams, DynamicObject, PostParams, Preconditions};
use serde_json::Value;
use usher_runtime::Collection;

use crate::connection::with_timeout;
use crate::fields::Projection;
use crate::objects::api_resource;
use crate::{Cluster, Error};

impl Cluster {
    /// The objects that a label selector picks.
    pub async fn list_whole(&self, collection: &Collection, label_selector: &str) -> Result<Vec<Value>, Error> {
        let objects = self.list(&Projection::whole(collection), label_selector).await?;
        objects.iter().map(|json| serde_json::from_str(json).map_err(|_| Error::unreadable())).collect()
    }

    /// One object of a collection.
    pub async fn get_whole(&self, collection: &Collection, name: &str) -> Result<Value, Error> {
        serde_json::from_str(&self.get(&Projection::whole(collection), name).await?).map_err(|_| Error::unreadable())
    }

    /// Creates an object, or replaces it if it has a `resourceVersion`.
    pub async fn write(&self, collection: &Collection, object: &Value) -> Result<(), Error> {
        let (api, object) = self.api_for(collection, object)?;
        let options = PostParams { dry_run: false, field_manager: Some("usher".into()) };
        match (&object.metadata.resource_version, &object.metadata.name) {
            (Some(_), Some(name)) => with_timeout(api.replace(name, &options, &object)).await.map(drop),
            _ => with_timeout(api.create(&options, &object)).await.map(drop),
        }
    }

    /// Deletes an object that was listed, and no other of its name.
    pub async fn delete(&self, collection: &Collection, object: &Value) -> Result<(), Error> {
        let (api, DynamicObject { metadata, .. }) = self.api_for(collection, object)?;
        let options =
            DeleteParams::default().preconditions(Preconditions { uid: metadata.uid, resource_version: None });
        with_timeout(api.delete(&metadata.name.unwrap_or_default(), &options)).await.map(drop)
    }

    fn api_for(&self, collection: &Collection, object: &Value) -> Result<(Api<DynamicObject>, DynamicObject), Error> {
        let object: DynamicObject =
            serde_json::from_value(object.clone()).map_err(|cause| Error::InvalidQuestion(cause.to_string()))?;
        let (client, resource) = (self.client.clone(), api_resource(collection)?);
        let api = match &object.metadata.namespace {
            Some(namespace) => Api::namespaced_with(client, namespace, &resource),
            None => Api::all_with(client, &resource),
        };
        Ok((api, object))
    }
}
