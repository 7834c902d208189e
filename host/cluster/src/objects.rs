//! Gets and lists objects of any kind.
//!
//! kube builds the requests, but its `Api` does not read the answers: it logs the whole of one that
//! it cannot parse, and its `ObjectMeta` drops the fields that it does not know.

use kube::Resource;
use kube::api::{ApiResource, DynamicObject, GetParams, ListParams, ObjectList};
use kube::core::{Request, request};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use usher_runtime::Collection;

use crate::connection::with_timeout;
use crate::fields::{Detail, Projection};
use crate::{Cluster, Error};

const PAGE_SIZE: u32 = 500;

impl Cluster {
    pub(crate) async fn get(&self, projection: &Projection, name: &str) -> Result<String, Error> {
        let requests = requests_for(&projection.collection)?;
        if !is_path_segment_name(name) {
            return Err(not_found(format!("no object can be named {name:?}")));
        }
        let request = match projection.detail {
            Detail::Whole => requests.get(name, &GetParams::default()),
            Detail::Metadata => requests.get_metadata(name, &GetParams::default()),
        };
        Ok(projection.apply(self.fetch(request).await?))
    }

    /// All objects of a collection as of one moment, or an error. They are fetched page by page.
    pub(crate) async fn list(&self, projection: &Projection, label_selector: &str) -> Result<Vec<String>, Error> {
        let requests = requests_for(&projection.collection)?;
        let unpaged = ListParams::default().labels(label_selector);
        let (mut params, mut objects) = (unpaged.clone().limit(PAGE_SIZE), Vec::new());
        loop {
            let request = match projection.detail {
                Detail::Whole => requests.list(&params),
                Detail::Metadata => requests.list_metadata(&params),
            };
            let page: ObjectList<Map<String, Value>> = match self.fetch(request).await {
                // As client-go's `ListPager`: etcd has compacted that moment away, and pages could lose the race again.
                Err(Error::Refused { code: 410, .. }) if params.continue_token.is_some() => {
                    (params, objects) = (unpaged.clone(), Vec::new());
                    continue;
                }
                page => page?,
            };
            objects.extend(page.items.into_iter().map(|object| projection.apply(object)));
            match page.metadata.continue_ {
                Some(token) if !token.is_empty() => params.continue_token = Some(token),
                _ => return Ok(objects),
            }
        }
    }

    pub(crate) async fn fetch<T: DeserializeOwned>(
        &self,
        request: Result<http::Request<Vec<u8>>, request::Error>,
    ) -> Result<T, Error> {
        let request = request.map_err(|cause| Error::InvalidQuestion(cause.to_string()))?;
        let text = with_timeout(self.client.request_text(request)).await?;
        serde_json::from_str(&text).map_err(|_| Error::unreadable())
    }
}

/// Fails for names that no resource can have. kube would put them into the path as they are.
pub(crate) fn api_resource(Collection { api_version, kind, plural, .. }: &Collection) -> Result<ApiResource, Error> {
    if !api_version.splitn(2, '/').chain([&**plural]).all(is_resource_name) {
        return Err(not_found(format!("no resource can be named {plural:?} in {api_version:?}")));
    }
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    Ok(ApiResource {
        group: group.into(),
        version: version.into(),
        api_version: api_version.clone(),
        kind: kind.clone(),
        plural: plural.clone(),
    })
}

fn requests_for(collection: &Collection) -> Result<Request, Error> {
    let namespace = match &*collection.namespace {
        "" => None,
        name if is_path_segment_name(name) => Some(name),
        name => return Err(not_found(format!("no namespace can be named {name:?}"))),
    };
    Ok(Request::new(DynamicObject::url_path(&api_resource(collection)?, namespace)))
}

/// As `IsValidPathSegmentName`. An owner reference can name anything, and other names lead to another path.
fn is_path_segment_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains(['/', '%'])
}

fn is_resource_name(name: &str) -> bool {
    is_path_segment_name(name) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte))
}

fn not_found(message: String) -> Error {
    Error::Refused { code: 404, message }
}
