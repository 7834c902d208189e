//! Which containers of a pod get a preset's container parts.

use crate::json::Json;
use crate::kubernetes::schema::Schema::{self, Boolean};
use crate::kubernetes::schema::{TEXTS, closed};

pub(super) const SCHEMA: Schema =
    closed(&[("names", TEXTS), ("exceptNames", TEXTS), ("images", TEXTS), ("init", Boolean)]);

/// None selects every container.
pub(super) struct ContainerSelector(Option<Box<Conditions>>);

/// A container has to meet all of them. An empty list says nothing.
struct Conditions {
    names: Vec<Box<str>>,
    except_names: Vec<Box<str>>,
    images: Vec<Box<str>>,
    is_init: Option<bool>,
}

impl ContainerSelector {
    /// From a preset's spec. It leaves out the preset's own sidecars, which their author has written in full.
    pub(super) fn of(spec: Json<'_>) -> Self {
        let (selector, pod) = (spec.get("containerSelector"), spec.at(&["pod", "spec"]));
        let list = |field| selector.get(field).strings().map(Box::from).collect::<Vec<_>>();
        let named = pod.get("containers").items().chain(pod.get("initContainers").items());
        let sidecars = named.filter(|container| container.get("image").is_set());
        let mut except_names = list("exceptNames");
        except_names.extend(sidecars.map(|sidecar| sidecar.get("name").text().into()));
        Self((!selector.is_empty() || !except_names.is_empty()).then(|| {
            let is_init = selector.get("init").as_bool();
            Box::new(Conditions { names: list("names"), except_names, images: list("images"), is_init })
        }))
    }

    pub(super) fn selects_all(&self) -> bool {
        self.0.is_none()
    }

    pub(super) fn selects(&self, container: Json<'_>) -> bool {
        let Some(wanted) = &self.0 else { return true };
        let (name, image) = (container.get("name").text(), container.get("image").text());
        let is_among = |names: &[Box<str>]| names.iter().any(|known| **known == *name);
        (wanted.names.is_empty() || is_among(&wanted.names))
            && !is_among(&wanted.except_names)
            && (wanted.images.is_empty() || wanted.images.iter().any(|pattern| matches(pattern, image)))
            && wanted.is_init.is_none_or(|wanted| wanted == is_init(container))
    }
}

pub(super) fn is_init(container: Json<'_>) -> bool {
    container.parent().key() == "initContainers"
}

/// `*` stands for any characters, slashes too.
fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |text, part| Some(text.split_once(part)?.1))).is_some()
}
