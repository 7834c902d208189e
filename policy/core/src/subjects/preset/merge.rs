//! The one merge for `pod` and `container`, led by Kubernetes' own schema.

use super::conflict::Conflict;
use super::draft::Draft;
use super::equality::{is_admitted_form, same_entry};
use super::{OnConflict, Preset};
use crate::json::{Json, Kind};
use crate::kubernetes::defaults::{default_of, is_default};
use crate::kubernetes::openapi::{Field, ListType, Shape, Type, types};

/// The ways to probe a container, or to act on its lifecycle.
pub(super) const HANDLERS: [&str; 5] = ["exec", "httpGet", "tcpSocket", "grpc", "sleep"];

/// Two values for one place.
pub(super) struct Difference<'a> {
    pub(super) own: Json<'a>,
    pub(super) offered: Json<'a>,
}

type Merged<'a> = Result<(), Difference<'a>>;

pub(super) struct Merge<'m, 'd, 'a> {
    pub(super) draft: &'m mut Draft<'d, 'a>,
    pub(super) preset: &'a Preset,
    pub(super) mode: OnConflict,
}

impl<'a> Merge<'_, '_, 'a> {
    pub(super) fn object(&mut self, of: &'static Type, own: Json<'a>, offered: Json<'a>) -> Merged<'a> {
        for member in offered.members().filter(|member| member.is_set()) {
            let Some(field) = of.field(member.key()) else { continue };
            let existing = own.get(field.name);
            let is_silent = !existing.is_set() || existing.as_str() == Some("");
            match field.shape {
                Shape::List(_) | Shape::Map(_) if member.is_empty() => {}
                Shape::Map(_) if field.name == "requests" => self.requests(own, member)?,
                _ if field.name == "serviceAccountName" && is_silent && is_named(own.get("serviceAccount")) => {
                    self.compare(own.get("serviceAccount"), member)?
                }
                _ if is_silent => drop(self.draft.set(self.preset, own, field.name, member)),
                Shape::Object(inner) => self.nested(inner, existing, member)?,
                Shape::Map(_) => member.members().try_for_each(|entry| self.map_entry(existing, entry))?,
                Shape::List(_) => self.list(field, existing, member)?,
                _ => self.scalar(existing, member)?,
            }
        }
        Ok(())
    }

    fn nested(&mut self, of: &'static Type, own: Json<'a>, offered: Json<'a>) -> Merged<'a> {
        if of.is_atomic || of.is(&types::ENV_VAR) {
            return self.compare(own, offered);
        }
        let is_entry = own.key().is_empty() && !of.is(&types::CONTAINER);
        if is_entry && self.draft.is_settled(own) {
            return self.compare(own, offered);
        }
        if let (Some(ours), Some(theirs)) = (alternative(of, own), alternative(of, offered))
            && ours != theirs
        {
            return self.differ(own, offered);
        }
        let is_unit = [&types::PROBE, &types::LIFECYCLE_HANDLER, &types::SECCOMP_PROFILE, &types::APP_ARMOR_PROFILE]
            .map(|unit| of.is(unit));
        if self.mode == OnConflict::Skip || !(is_entry || is_unit.contains(&true)) {
            return self.object(of, own, offered);
        }
        // Half of a preset's probe or mount, in another one, would be neither. So the pod's stays whole.
        let count = self.draft.writes.len();
        let merged = Merge { mode: OnConflict::Skip, preset: self.preset, draft: self.draft }.object(of, own, offered);
        merged.or_else(|Difference { own, offered }| {
            self.draft.roll_back_to(count);
            self.differ(own, offered)
        })
    }

    fn map_entry(&mut self, map: Json<'a>, offered: Json<'a>) -> Merged<'a> {
        match map.get(offered.key()).if_set() {
            Some(own) => return self.compare(own, offered),
            None if offered.is_set() => drop(self.draft.set(self.preset, map, offered.key(), offered)),
            None => {}
        }
        Ok(())
    }

    /// The server fills a missing request in from the pod's own limit, before any webhook sees it.
    fn requests(&mut self, resources: Json<'a>, offered: Json<'a>) -> Merged<'a> {
        for request in offered.members() {
            let (mut requests, limit) = (resources.get("requests"), resources.get("limits").get(request.key()));
            if limit.is_set() && !requests.get(request.key()).is_set() && self.draft.last_write_of(limit).is_none() {
                self.compare(limit, request)?;
                continue;
            }
            if !requests.is_set() {
                requests = self.draft.set(self.preset, resources, "requests", self.draft.editor.value("{}"));
            }
            self.map_entry(requests, request)?;
        }
        Ok(())
    }

    fn list(&mut self, field: &'static Field, own: Json<'a>, offered: Json<'a>) -> Merged<'a> {
        let is_set = field.list_type == ListType::Set || field.name == "tolerations";
        let keys = match field.list_type {
            ListType::Keyed(keys) => keys,
            _ if is_set || own.is_empty() => &[],
            _ => return self.compare(own, offered),
        };
        let count = own.items().count();
        for entry in offered.items() {
            let is_match = |own: &Json<'a>| match keys {
                [] => same_entry(*own, entry),
                _ => have_same_keys(keys, *own, entry),
            };
            // Where the pod repeats a key, its last entry counts.
            match (own.items().take(count).filter(is_match).last(), field.shape.object_type()) {
                (None, _) => self.draft.push(self.preset, own, entry),
                (Some(existing), Some(of)) if !keys.is_empty() => self.nested(of, existing, entry)?,
                (Some(existing), _) => self.draft.agreed.push(existing),
            }
        }
        Ok(())
    }

    fn scalar(&mut self, own: Json<'a>, offered: Json<'a>) -> Merged<'a> {
        let is_default_class = || own.key() == "priorityClassName" && (self.draft.cluster.is_default_class)(own.text());
        if same_entry(own, offered) {
            self.draft.agreed.push(own);
        } else if (is_default(own) || is_default_class())
            && !self.draft.is_settled(own)
            && self.draft.last_write_of(own).is_none()
        {
            self.draft.set(self.preset, own.parent(), own.key(), offered);
        } else {
            return self.differ(own, offered);
        }
        Ok(())
    }

    fn compare(&mut self, own: Json<'a>, offered: Json<'a>) -> Merged<'a> {
        let was_applied = || self.draft.pod.annotations().get(&self.preset.annotation_key).is_set();
        let is_equal = match offered.kind() {
            Kind::Array | Kind::Object => same_entry(own, offered) || (was_applied() && is_admitted_form(own, offered)),
            _ if matches!(own.parent().key(), "requests" | "limits") => same_entry(own, offered),
            // A label may have the name of a field that is compared as a quantity.
            _ => own.same_as(offered),
        };
        if is_equal { Ok(()) } else { self.differ(own, offered) }
    }

    fn differ(&mut self, own: Json<'a>, offered: Json<'a>) -> Merged<'a> {
        let (difference, preset) = (Difference { own, offered }, self.preset);
        if self.mode == OnConflict::Skip {
            return Err(difference);
        }
        self.draft.note_kept(|draft| Conflict::of_values(draft, preset, &difference));
        Ok(())
    }
}

fn is_named(service_account: Json<'_>) -> bool {
    service_account.non_empty().is_some() && !is_default(service_account)
}

pub(super) fn have_same_keys(keys: &[&str], a: Json<'_>, b: Json<'_>) -> bool {
    fn value_of<'j>(entry: Json<'j>, key: &str) -> Option<&'j str> {
        entry.get(key).non_empty().or(entry.get(key).number()).or_else(|| default_of(entry, key))
    }
    keys.iter().all(|key| value_of(a, key) == value_of(b, key))
}

/// Which of its alternatives a value has taken, if its type has any.
fn alternative<'j>(of: &Type, value: Json<'j>) -> Option<&'j str> {
    let mut fields = value.members().filter(|member| member.is_set()).map(Json::key);
    if of.is(&types::VOLUME) {
        Some(fields.find(|field| *field != "name").unwrap_or("emptyDir"))
    } else if of.is(&types::POD_RESOURCE_CLAIM) {
        fields.find(|field| *field != "name")
    } else if of.is(&types::PROBE) || of.is(&types::LIFECYCLE_HANDLER) {
        fields.find(|field| HANDLERS.contains(field))
    } else {
        None
    }
}
