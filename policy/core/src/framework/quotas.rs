//! Weighs a pod against the loaded ResourceQuotas, for the rules that share them out by scope.

use super::facts::Unknown;
use super::limit_ranges::{awaits_defaults, fill_from_all};
use super::request::Context;
use super::review::Review;
use super::rule::Rule;
use crate::json::Json;
use crate::kubernetes::kinds;
use crate::kubernetes::object::{Body, Object};
use crate::kubernetes::pod::Pod;
use crate::kubernetes::quantity::Quantity;
use crate::kubernetes::quota::{Counted, Limit, Quota, Usage};
use crate::kubernetes::resources;
use crate::text::listed;

/// How a rule reports a full quota.
pub(crate) struct Check {
    pub(crate) rule: &'static Rule,
    /// The field of the pod's spec.
    pub(crate) field: &'static str,
    pub(crate) help: &'static str,
}

pub(crate) fn check<'a>(review: &Review<'a>, pod: Pod<'a>, check: &Check, is_wanted: fn(&Quota) -> bool) {
    if !review.stands_in_for_server() || !awaits_defaults(review, pod) {
        return;
    }
    for object in review.facts.objects().in_namespace("", "ResourceQuota", review.namespace) {
        let Body::Quota(quota) = &object.body else { continue };
        if !is_wanted(quota) {
            continue;
        }
        let unknown_defaults = fill_from_all(review, pod).err();
        let usage = Usage::of(pod);
        if !quota.covers(pod.class_name(), &usage) {
            continue;
        }
        let weighing = Weighing { review, pod, check, quota: object, usage, unknown_defaults };
        match &quota.limits {
            Some(limits) => limits.iter().for_each(|limit| weighing.against(limit)),
            None => weighing.unchecked(&format!("{object}, which has no status,"), Unknown::NotLoaded),
        }
    }
}

struct Weighing<'w, 'a> {
    review: &'w Review<'a>,
    pod: Pod<'a>,
    check: &'w Check,
    quota: &'w Object,
    usage: Usage,
    /// Why there may be a LimitRange that has not been applied.
    unknown_defaults: Option<Unknown<'a>>,
}

impl Weighing<'_, '_> {
    fn against(&self, limit: &Limit) {
        let (pod, quota, line) = (self.pod, self.quota, &limit.resource);
        let Some(counted) = Counted::by(line) else { return };
        if let Counted::Resource(side, name) = counted
            && self.usage.leaves_out(&counted)
        {
            let is_silent = |container: &Json<'_>| !resources::stated(*container, side, name).is_set();
            let silent = listed(pod.containers().filter(is_silent).map(|container| container.get("name").text()), 5);
            return match self.unknown_defaults {
                Some(why) => self.unchecked(&format!("that a LimitRange gives the {line} that {quota} counts"), why),
                None => self.refuse(
                    format!("{quota} counts {line}, which is not stated by: {silent}"),
                    "state it for every container",
                ),
            };
        }
        if limit.used.is_none() {
            self.refuse(format!("{quota} has not counted its {line} yet"), "retry once its status is complete");
        } else if let Some(shortfall) = limit.shortfall(self.usage.of_line(&counted), Quantity::ZERO)
            && !self.exists()
        {
            self.refuse(format!("{quota} {shortfall}"), self.check.help);
        }
    }

    /// A Pod that is there already has been counted.
    fn exists(&self) -> bool {
        let name = self.pod.metadata().get("name").text();
        let found = |pods| matches!(self.review.facts.get(pods, self.review.namespace, name), Ok(Some(_)));
        self.review.context == Context::Manifest
            && !self.pod.is_template
            && !name.is_empty()
            && kinds::builtin("", "Pod").is_some_and(found)
    }

    fn refuse(&self, message: String, help: &str) {
        self.review.refuse_pod(self.check.rule, self.pod.spec.path_to(self.check.field), message, help);
    }

    fn unchecked(&self, what: &str, why: Unknown<'_>) {
        self.review.unchecked(self.check.rule, self.pod.spec.path_to(self.check.field), what, why);
    }
}
