//! One kind that an API server serves.

use std::borrow::Cow;

use Scope::{Cluster, Namespaced};

use crate::json::Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Namespaced,
    Cluster,
}

/// One served kind.
#[derive(Clone, Debug)]
pub(crate) struct Resource {
    pub(crate) group: Cow<'static, str>,
    pub(crate) kind: Cow<'static, str>,
    pub(crate) plural: Cow<'static, str>,
    /// Separated by spaces, the preferred one first.
    versions: Cow<'static, str>,
    /// Separated by spaces.
    short_names: Cow<'static, str>,
    pub(crate) scope: Scope,
}

impl Resource {
    pub(crate) fn from_definition(definition: Json<'_>) -> Self {
        let (spec, names) = (definition.get("spec"), definition.at(&["spec", "names"]));
        let served = spec.get("versions").items().filter(|version| version.get("served").is_true());
        let short_names = names.get("shortNames").strings().chain(names.get("singular").non_empty());
        Self {
            group: spec.get("group").text().to_owned().into(),
            kind: names.get("kind").text().to_owned().into(),
            plural: names.get("plural").text().to_owned().into(),
            versions: served.map(|version| version.get("name").text()).collect::<Vec<_>>().join(" ").into(),
            short_names: short_names.collect::<Vec<_>>().join(" ").into(),
            scope: if spec.get("scope").text() == "Cluster" { Cluster } else { Namespaced },
        }
    }

    /// What an object reveals about a kind whose definition is not at hand.
    pub(crate) fn inferred(group: &str, version: &str, kind: &str, scope: Scope) -> Self {
        let singular = kind.to_lowercase();
        let plural = match singular.strip_suffix('y') {
            Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
            _ if singular.ends_with('s') => format!("{singular}es"),
            _ => format!("{singular}s"),
        };
        let [group, kind, versions] = [group, kind, version].map(|text| text.to_owned().into());
        Self { group, kind, plural: plural.into(), versions, short_names: "".into(), scope }
    }

    pub(crate) fn in_version(&self, version: &'static str) -> Self {
        Self { versions: version.into(), ..self.clone() }
    }

    /// Whether a reference resolves to this kind. The server's mapper also takes a kind in lower case.
    #[inline]
    pub(crate) fn serves(&self, group: &str, version: &str, kind: &str) -> bool {
        self.kind.len() == kind.len()
            && self.kind.eq_ignore_ascii_case(kind)
            && (self.kind == kind || !kind.bytes().any(|byte| byte.is_ascii_uppercase()))
            && self.group == group
            && self.has_version(version)
    }

    pub(crate) fn has_version(&self, version: &str) -> bool {
        self.versions.as_bytes().split(|&byte| byte == b' ').any(|served| served == version.as_bytes())
    }

    /// Whether kubectl would take `name` for this kind: `deploy`, `Deployment`, `deployments.v1.apps`.
    pub(crate) fn answers_to(&self, name: &str) -> bool {
        let (head, group) = name.split_once('.').unwrap_or((name, &self.group));
        let versioned =
            group.split_once('.').is_some_and(|(version, group)| self.has_version(version) && group == self.group);
        let mut names = [&*self.kind, &self.plural].into_iter().chain(self.short_names.split_whitespace());
        (group == self.group || versioned) && names.any(|known| known.eq_ignore_ascii_case(head))
    }

    pub(crate) fn api_version(&self) -> String {
        let version = self.versions.split(' ').next().unwrap_or_default();
        if self.group.is_empty() { version.to_owned() } else { format!("{}/{version}", self.group) }
    }

    /// The namespace in which to look for such an object on behalf of one in `namespace`.
    pub(crate) fn namespace_for<'n>(&self, namespace: &'n str) -> &'n str {
        if self.scope == Namespaced { namespace } else { "" }
    }
}

/// A row of a table: group, versions, kind, plural and short names.
pub(super) const fn kind(names: [&'static str; 5], scope: Scope) -> Resource {
    let [group, versions, kind, plural, short_names] = names;
    Resource {
        group: Cow::Borrowed(group),
        kind: Cow::Borrowed(kind),
        plural: Cow::Borrowed(plural),
        versions: Cow::Borrowed(versions),
        short_names: Cow::Borrowed(short_names),
        scope,
    }
}
