//! The requests behind the status of the module's own objects.

use std::fmt;

use k8s_openapi::api::authorization::v1::{ResourceAttributes, SelfSubjectAccessReview, SelfSubjectAccessReviewSpec};
use kube::api::{Api, DynamicObject, PostParams};
use serde_json::{Value, json};
use usher_runtime::Collection;

use crate::connection::with_timeout;
use crate::objects::api_resource;
use crate::{Cluster, Error};

/// Something that RBAC can allow, in all namespaces.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Right {
    /// Such as `list`.
    pub verb: &'static str,
    /// Empty for the core group.
    pub group: String,
    /// Such as `deployments`.
    pub plural: String,
    /// Set if one object is enough.
    pub name: Option<String>,
}

/// As `kubectl auth can-i` takes it.
impl fmt::Display for Right {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { verb, group, plural, name } = self;
        write!(formatter, "{verb} {plural}{}{group}", if group.is_empty() { "" } else { "." })?;
        name.iter().try_for_each(|name| write!(formatter, "/{name}"))
    }
}

impl Cluster {
    /// Whether this connection's own user has the right.
    pub async fn has_right(&self, right: &Right) -> Result<bool, Error> {
        let Right { verb, group, plural, name } = right.clone();
        let attributes = ResourceAttributes {
            verb: Some(verb.into()),
            group: Some(group),
            resource: Some(plural),
            name,
            ..ResourceAttributes::default()
        };
        let spec = SelfSubjectAccessReviewSpec { resource_attributes: Some(attributes), non_resource_attributes: None };
        let review = SelfSubjectAccessReview { spec, ..SelfSubjectAccessReview::default() };
        let reviews = Api::<SelfSubjectAccessReview>::all(self.client.clone());
        let answered = with_timeout(reviews.create(&PostParams::default(), &review)).await?;
        Ok(answered.status.is_some_and(|status| status.allowed))
    }

    /// One whole cluster-scoped object, if it exists.
    pub async fn find(&self, collection: &Collection, name: &str) -> Result<Option<Value>, Error> {
        let api = Api::<DynamicObject>::all_with(self.client.clone(), &api_resource(collection)?);
        Ok(with_timeout(api.get_opt(name)).await?.map(|object| json!(object)))
    }

    /// Replaces an object's status. The server answers 409 if it has changed since `resource_version`.
    pub async fn replace_status(
        &self,
        collection: &Collection,
        name: &str,
        resource_version: &str,
        status: &Value,
    ) -> Result<(), Error> {
        let api = Api::<DynamicObject>::all_with(self.client.clone(), &api_resource(collection)?)
            .constrain(&collection.namespace);
        // A merge patch would mix the old status into the new one.
        let patch = json!([
            {"op": "replace", "path": "/metadata/resourceVersion", "value": resource_version},
            {"op": "add", "path": "/status", "value": status},
        ]);
        let request = http::Request::patch(format!("{}/{name}/status?fieldManager=usher-status", api.resource_url()))
            .header(http::header::CONTENT_TYPE, "application/json-patch+json")
            .body(patch.to_string().into_bytes())
            .map_err(|cause| Error::InvalidQuestion(cause.to_string()))?;
        with_timeout(self.client.request_text(request)).await.map(drop)
    }
}
