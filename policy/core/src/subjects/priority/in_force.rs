//! The classes that a namespace gets, and a stored pod without them.

use super::allowed::usable_classes;
use super::default::defaults_for;
use super::lookup::{global_default, is_global_default};
use super::resolve::{CLASS_FIELD, FILLED_FIELDS};
use crate::framework::facts::Unknown;
use crate::framework::review::Review;
use crate::json::Editor;
use crate::kubernetes::pod::Pod;

#[derive(Default)]
pub(crate) struct Classes {
    /// None if any class may be used.
    pub(crate) allowed: Option<Vec<String>>,
    pub(crate) default: Option<String>,
}

pub(crate) fn of<'a>(review: &Review<'a>) -> Result<Classes, Unknown<'a>> {
    let global = global_default(review).ok().flatten().map(|class| class.name.to_string());
    let default = defaults_for(review)?.first().map(|&name| name.to_owned());
    Ok(Classes { allowed: usable_classes(review, global.as_deref())?, default: default.or(global) })
}

/// Takes out what admission filled in. A class that is the default may have been written, but nothing tells.
pub(crate) fn remove_defaults<'a>(review: &Review<'a>, editor: &Editor<'a>, pod: Pod<'a>) {
    FILLED_FIELDS.into_iter().for_each(|field| editor.remove(pod.spec.get(field)));
    let is_default = |name| {
        defaults_for(review).is_ok_and(|defaults| defaults == [name])
            || matches!(is_global_default(review, name), Ok(true))
    };
    if pod.class_name().is_some_and(is_default) {
        editor.remove(pod.spec.get(CLASS_FIELD));
    }
}
