//! The API server's LimitRanger plugin, for the LimitRanges that are loaded.

use crate::framework::limit_ranges::{ONLY_METADATA, awaits_defaults};
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::Json;
use crate::kubernetes::limit_range::{Item, KIND, LimitRange};
use crate::kubernetes::object::{Body, Object};
use crate::kubernetes::pod::Pod;
use crate::kubernetes::quantity::Quantity;
use crate::kubernetes::resources::{self, Amounts, Side};
use crate::kubernetes::version::Feature;

static EXCEEDED: Rule = Rule {
    id: "limit-range",
    authority: Authority::Stock,
    summary: "A pod or a claim is outside the bounds of a LimitRange in its namespace.",
    explanation: "Containers first get the LimitRange's default requests and limits. Each container, the pod as a \
        whole and each PersistentVolumeClaim must then keep to its min, max and maxLimitRequestRatio, and no request \
        may be above a default limit. Only the LimitRanges that usher is given are applied. The server checks Pods \
        only, so on a template this is a warning.",
};

pub(super) static DEFAULTS: Step = Step { rules: &[&EXCEEDED], run: Run::NewPod(fill) };
pub(super) static POD_CHECK: Step = Step { rules: &[&EXCEEDED], run: Run::NewPod(check_pod) };
pub(super) static CLAIM_CHECK: Step = Step { rules: &[&EXCEEDED], run: Run::Object(check_claim) };

fn ranges<'a>(review: &Review<'a>) -> impl Iterator<Item = (&'a Object, &'a LimitRange)> {
    review.facts.objects().in_namespace("", KIND, review.namespace).filter_map(|object| match &object.body {
        Body::LimitRange(range) => Some((&**object, &**range)),
        _ => None,
    })
}

fn fill<'a>(review: &Review<'a>, pod: Pod<'a>) {
    if !awaits_defaults(review, pod) {
        return;
    }
    if !review.facts.version().has(Feature::PodLevelResources) {
        review.editor.remove(pod.spec.get("resources"));
    }
    for object in review.facts.objects().in_namespace("", KIND, review.namespace) {
        match &object.body {
            Body::LimitRange(range) => {
                let before = Inversions::of(pod);
                range.fill(&review.editor, pod);
                Inversions::of(pod).report_new(&before, review, object);
            }
            _ => review.unchecked(&EXCEEDED, pod.spec.path_to("containers"), object, ONLY_METADATA),
        }
    }
}

/// The requests that are above what has to cover them, which validation refuses.
struct Inversions<'a>(Vec<Inversion<'a>>);

struct Inversion<'a> {
    holder: Json<'a>,
    message: String,
}

impl<'a> Inversions<'a> {
    fn of(pod: Pod<'a>) -> Self {
        let mut found = Vec::new();
        let mut compare = |holder, what: &str, needed: Amounts<'_>, bound: &str, bounds: Amounts<'_>| {
            for (resource, amount) in needed {
                if let Some(most) = bounds.get(resource).filter(|&&most| amount > most) {
                    let message = format!("{what} {amount} of {resource} is above {bound} {most}");
                    found.push(Inversion { holder, message });
                }
            }
        };
        for container in pod.containers() {
            let [requests, limits] = Side::BOTH.map(|side| resources::of_container(container, side));
            compare(container, "the request", requests, "the limit", limits.clone());
            compare(container, "the limit", limits, "the pod's limit", resources::pod_level(pod, Side::Limits));
        }
        let (together, own) =
            (resources::of_containers(pod, Side::Requests), resources::pod_level(pod, Side::Requests));
        compare(pod.spec, "the containers' request", together, "the pod's request", own);
        Self(found)
    }

    fn report_new(self, before: &Self, review: &Review<'_>, range: &Object) {
        for Inversion { holder, message } in self.0 {
            if before.0.iter().all(|known| known.message != message) {
                let message = format!("with the defaults of {range}, {message}");
                review.refuse_pod(&EXCEEDED, holder.path_to("resources"), message, "state both requests and limits");
            }
        }
    }
}

/// Mirrors `PodValidateLimitFunc`.
fn check_pod<'a>(review: &Review<'a>, pod: Pod<'a>) {
    if review.is_behind_server() || !awaits_defaults(review, pod) {
        return;
    }
    for (object, range) in ranges(review) {
        for item in &range.items {
            let check = |holder: Json<'_>, [requests, limits]: [Amounts<'_>; 2]| {
                for breach in breaches(item, &requests, &limits) {
                    let help = "keep within the range, or have it changed";
                    review.refuse_pod(&EXCEEDED, holder.path_to("resources"), format!("{object} {breach}"), help);
                }
            };
            match &*item.applies_to {
                "Container" => pod.containers().for_each(|container| {
                    check(container, Side::BOTH.map(|side| resources::of_container(container, side)))
                }),
                "Pod" => check(pod.spec, Side::BOTH.map(|side| resources::without_overhead(pod, side))),
                _ => {}
            }
        }
    }
}

/// Mirrors `minConstraint`, `maxConstraint` and `limitRequestRatioConstraint`.
fn breaches(item: &Item, requests: &Amounts<'_>, limits: &Amounts<'_>) -> Vec<String> {
    let mut found = Vec::new();
    let each = item.applies_to.to_lowercase();
    for (resource, min) in &item.min {
        let has = match (requests.get(&**resource), limits.get(&**resource)) {
            (None, _) => "no request".to_owned(),
            (Some(request), _) if request < min => format!("the request {request}"),
            (_, Some(limit)) if limit < min => format!("the limit {limit}"),
            _ => continue,
        };
        found.push(format!("asks at least {min} of {resource} of each {each}, and this one has {has}"));
    }
    for (resource, max) in &item.max {
        let has = match (requests.get(&**resource), limits.get(&**resource)) {
            (_, None) => "no limit".to_owned(),
            (_, Some(limit)) if limit > max => format!("the limit {limit}"),
            (Some(request), _) if request > max => format!("the request {request}"),
            _ => continue,
        };
        found.push(format!("allows each {each} at most {max} of {resource}, and this one has {has}"));
    }
    for (resource, ratio) in &item.max_ratio {
        let [request, limit] = [requests, limits].map(|side| side.get(&**resource).copied().unwrap_or_default());
        let thousandths = |amount: Quantity| amount.in_units_of("cpu") as f64;
        if [request, limit].contains(&Quantity::ZERO)
            || thousandths(limit) / thousandths(request) * 1000.0 > thousandths(*ratio)
        {
            found.push(format!(
                "allows each {each} a {resource} limit of at most {ratio} times its request, and this one has the \
                 limit {limit} and the request {request}"
            ));
        }
    }
    found
}

/// Mirrors `PersistentVolumeClaimValidateLimitFunc`.
fn check_claim(review: &Review<'_>) {
    if !review.is("", "PersistentVolumeClaim") || !review.stands_in_for_server() {
        return;
    }
    let stated = review.object.at(&["spec", "resources", "requests", "storage"]);
    let Some(size) = Quantity::of(stated) else { return };
    for (object, range) in ranges(review) {
        for item in range.items.iter().filter(|item| &*item.applies_to == "PersistentVolumeClaim") {
            let bound = match (item.min.get("storage"), item.max.get("storage")) {
                (Some(&min), _) if size < min => format!("at least {min}"),
                (_, Some(&max)) if size > max => format!("at most {max}"),
                _ => continue,
            };
            let message = format!("{object} allows claims of {bound}, and this one is for {size}");
            review.report.add(&EXCEEDED, stated.path(), message, "keep within the range, or have it changed");
        }
    }
}
