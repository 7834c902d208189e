//! Look-ups that keep "absent" and "unknown" apart.
//!
//! The loaded objects answer first. With live knowledge a miss becomes a question. If its answer is still to
//! come, the review runs again with it, so rules are written as if look-ups were immediate.

use std::borrow::Cow;
use std::rc::Rc;

use super::api::{Answer, Collection, GetQuestion, Knowledge, ListQuestion, Origin, Question};
use super::cluster_info::Gap;
use super::loaded::Loaded;
use super::objects::Objects;
use super::policy::Policies;
use crate::json::{self, Arena, Json};
use crate::kubernetes::api_resource::Resource;
use crate::kubernetes::interner::Interner;
use crate::kubernetes::kinds;
use crate::kubernetes::object::{LabelSet, NAMESPACE_NAME_LABEL, Object};
use crate::kubernetes::selector::Selector;
use crate::kubernetes::version::Version;

/// Why something is not known.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Unknown<'a> {
    NotLoaded,
    /// A snapshot says why it could not be read.
    NotRead(&'a str),
    /// It is being asked for. What this round finds is thrown away.
    Pending,
    /// The host tried, and says why it failed.
    LookupFailed(&'a str),
}

/// Found, absent, or unknown.
pub(crate) type Lookup<'a, T> = Result<Option<T>, Unknown<'a>>;

/// The objects that could be seen, and why there may be more.
pub(crate) struct Listing<'a> {
    pub(crate) objects: Vec<Rc<Object>>,
    pub(crate) gap: Option<Unknown<'a>>,
}

/// Whoever answers for what is not loaded.
pub(crate) trait Answers {
    /// None if the answer is still to come.
    fn answer(&self, question: Question) -> Option<&Answer>;
}

pub(crate) struct Facts<'a> {
    pub(crate) loaded: &'a Loaded,
    pub(crate) knowledge: Knowledge,
    pub(crate) arena: &'a Arena,
    /// Asked only with live knowledge.
    pub(crate) answers: &'a dyn Answers,
}

impl<'a> Facts<'a> {
    pub(crate) fn objects(&self) -> &'a Objects {
        &self.loaded.objects
    }

    pub(crate) fn policies(&self) -> &'a Policies {
        &self.loaded.policies
    }

    pub(crate) fn is_live(&self) -> bool {
        self.knowledge == Knowledge::Live
    }

    pub(crate) fn version(&self) -> Version {
        self.told_version().unwrap_or(Version::DEFAULT)
    }

    /// The cluster's version, if a host or a snapshot has said it.
    pub(crate) fn told_version(&self) -> Option<Version> {
        self.loaded.cluster_info.values().find_map(|info| info.version)
    }

    /// All that the host says it could not read.
    pub(crate) fn gaps(&self) -> impl Iterator<Item = &'a Gap> + use<'a> {
        self.loaded.cluster_info.values().flat_map(|info| &info.gaps)
    }

    /// Why the host could not read a kind in a namespace, or in all if it is empty. Where it says nothing, `knowledge` decides.
    pub(crate) fn gap(&self, group: &str, kind: &str, namespace: &str) -> Option<&'a str> {
        self.gaps().find(|gap| gap.covers(group, kind, namespace)).map(|gap| &*gap.reason)
    }

    /// What a miss among the loaded objects comes to. `gap` is why they could not be read, if so.
    pub(crate) fn on_miss(&self, gap: Option<&'a str>, question: impl FnOnce() -> Question) -> Lookup<'a, Json<'a>> {
        let question = match self.knowledge {
            Knowledge::Partial => return Err(gap.map_or(Unknown::NotLoaded, Unknown::NotRead)),
            Knowledge::Complete => return gap.map_or(Ok(None), |reason| Err(Unknown::NotRead(reason))),
            Knowledge::Live => question(),
        };
        match self.answers.answer(question) {
            Some(Answer::Found(bytes)) => {
                json::parse(self.arena, bytes).map(Some).map_err(|_| Unknown::LookupFailed("the answer was not JSON"))
            }
            Some(Answer::Absent) => Ok(None),
            Some(Answer::Unknown(reason)) => Err(Unknown::LookupFailed(reason)),
            None => Err(Unknown::Pending),
        }
    }

    pub(crate) fn get(&self, resource: &Resource, namespace: &str, name: &str) -> Lookup<'a, Rc<Object>> {
        let namespace = resource.namespace_for(namespace);
        if let Some(object) = self.objects().get(&resource.group, &resource.kind, namespace, name) {
            return Ok(Some(object.clone()));
        }
        let found = self.on_miss(self.gap(&resource.group, &resource.kind, namespace), || {
            Question::Get(GetQuestion { collection: Collection::of(resource, namespace), name: name.into() })
        })?;
        Ok(found.map(|json| answered(json, resource, &mut Interner::default())))
    }

    /// Whether a selector picks a namespace by labels that the manifests under review have had no say in.
    pub(crate) fn stored_namespace_matches(&self, name: &str, selector: &Selector) -> Result<bool, Unknown<'a>> {
        let by_name = selector.0.iter().filter(|requirement| &*requirement.key == NAMESPACE_NAME_LABEL);
        if name.is_empty() || !by_name.clone().all(|requirement| requirement.test.passes(Some(name))) {
            return Ok(false);
        }
        if by_name.count() == selector.0.len() {
            return Ok(true);
        }
        let versions = self.objects().by_origin("", "Namespace", "").map_or(&[][..], |all| all.versions(name));
        if let Some((_, stored)) = versions.first().filter(|(origin, _)| *origin != Origin::Manifest) {
            return Ok(selector.matches(&stored.labels));
        }
        let collection = Collection::named("v1", "Namespace", "namespaces");
        let found = self
            .on_miss(self.gap("", "Namespace", ""), || Question::Get(GetQuestion { collection, name: name.into() }))?;
        let mut labels = LabelSet::new(found.unwrap_or_default().at(&["metadata", "labels"]), &mut Interner::default());
        labels.set(NAMESPACE_NAME_LABEL, name);
        Ok(selector.matches(&labels))
    }

    /// A cluster-scoped object of a built-in kind.
    pub(crate) fn get_builtin(&self, group: &str, kind: &str, name: &str) -> Lookup<'a, Rc<Object>> {
        kinds::builtin(group, kind).map_or(Ok(None), |resource| self.get(resource, "", name))
    }

    /// The objects of a kind in one namespace, or in all if it is empty.
    pub(crate) fn list(&self, resource: &Resource, namespace: &str, selector: &Selector) -> Listing<'a> {
        let (loaded, namespace) = (self.objects(), resource.namespace_for(namespace));
        let mut objects: Vec<_> = match namespace {
            "" => loaded.of_kind(&resource.group, &resource.kind).cloned().collect(),
            _ => loaded.in_namespace(&resource.group, &resource.kind, namespace).cloned().collect(),
        };
        let label_selector = format!("{selector:#}");
        let answer = self.on_miss(self.gap(&resource.group, &resource.kind, namespace), || {
            Question::List(ListQuestion { collection: Collection::of(resource, namespace), label_selector })
        });
        if let Ok(Some(list)) = answer {
            let mut interner = Interner::default();
            let fresh = list.get("items").items().map(|item| answered(item, resource, &mut interner));
            let is_loaded = |object: &Object| {
                loaded.get(&resource.group, &resource.kind, &object.namespace, &object.name).is_some()
            };
            objects.extend(fresh.filter(|object| !is_loaded(object)));
        }
        objects.retain(|object| selector.matches(&object.labels));
        Listing { objects, gap: answer.err() }
    }

    /// The first served resource that `wanted` picks. `kind` is what to ask for if none is known.
    pub(crate) fn resource(&self, kind: &str, wanted: impl Fn(&Resource) -> bool) -> Lookup<'a, Cow<'a, Resource>> {
        if let Some(known) = self.objects().resources().find(|resource| wanted(resource)) {
            return Ok(Some(Cow::Borrowed(known)));
        }
        // Only a live server can say which of the optional APIs are switched on.
        if self.knowledge != Knowledge::Live
            && let Some(optional) = kinds::releases::served(self.told_version()).find(&wanted)
        {
            return Ok(Some(Cow::Owned(optional)));
        }
        let gap = self.gaps().find(|gap| gap.hides_kinds()).map(|gap| &*gap.reason);
        let served = self.on_miss(gap, || Question::Kind(kind.into()))?.unwrap_or_default();
        Ok(served.get("items").items().map(Resource::from_definition).find(wanted).map(Cow::Owned))
    }
}

fn answered(json: Json<'_>, resource: &Resource, interner: &mut Interner) -> Rc<Object> {
    let namespace = json.at(&["metadata", "namespace"]).text();
    Rc::new(Object::of_kind(json, &resource.api_version(), &resource.kind, namespace, interner))
}
