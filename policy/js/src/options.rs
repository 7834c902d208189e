//! The option objects. An unknown key is an error.

use serde::Deserialize;
use usher_core::{Options, Phase, Propagation};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct UsherOptions {
    pub(crate) kubernetes_version: Option<String>,
    pub(crate) now: Option<String>,
}

#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct Namespace(pub(crate) String);

impl Default for Namespace {
    fn default() -> Self {
        Self("default".into())
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Origin {
    #[default]
    Bundle,
    Cluster,
    Manifest,
}

impl From<Origin> for usher_core::Origin {
    fn from(origin: Origin) -> Self {
        match origin {
            Origin::Bundle => Self::Bundle,
            Origin::Cluster => Self::Cluster,
            Origin::Manifest => Self::Manifest,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct LoadOptions {
    pub(crate) origin: Origin,
    pub(crate) namespace: Namespace,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct CheckOptions {
    pub(crate) namespace: Namespace,
    pub(crate) complete: bool,
    explain: bool,
}

impl CheckOptions {
    pub(crate) fn for_engine(&self) -> Options {
        Options { explain: self.explain, ..Options::offline(self.complete) }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Half {
    Mutate,
    Validate,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ReviewOptions {
    phase: Option<Half>,
    complete: bool,
    explain: bool,
}

impl ReviewOptions {
    pub(crate) fn phase(&self) -> Phase {
        match self.phase {
            None => Phase::Both,
            Some(Half::Mutate) => Phase::Mutate,
            Some(Half::Validate) => Phase::Validate,
        }
    }

    pub(crate) fn for_engine(&self) -> Options {
        Options { explain: self.explain, ..Options::offline(self.complete) }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PlaceOptions {
    namespace: Namespace,
    complete: bool,
    independent: bool,
}

impl From<PlaceOptions> for usher_core::PlaceOptions {
    fn from(PlaceOptions { namespace, complete, independent }: PlaceOptions) -> Self {
        Self { namespace: namespace.0, complete, independent, details: true }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Cascade {
    Background,
    Foreground,
    Orphan,
}

impl From<Cascade> for Propagation {
    fn from(cascade: Cascade) -> Self {
        match cascade {
            Cascade::Background => Self::Background,
            Cascade::Foreground => Self::Foreground,
            Cascade::Orphan => Self::Orphan,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PreviewOptions {
    pub(crate) namespace: Namespace,
    pub(crate) cascade: Option<Cascade>,
    pub(crate) complete: bool,
    pub(crate) why: bool,
}
