//! The WIT interface `audit`: what the loaded Policies and presets mean for a workload's next pods, and for a namespace.

pub(crate) mod api;

use self::api::{InForce, NextPod, RuleInForce};
use super::answers::GivenAnswers;
use super::ratcheting::Ratcheting;
use super::{Engine, pipeline, registry, request, verdict};
use crate::collections::{Order, distinct};
use crate::forecasts::placement::workload::copy;
use crate::framework::api::{Failure, Options};
use crate::framework::facts::Facts;
use crate::framework::policy::Policy;
use crate::framework::policy::exemption::ExemptionSubject;
use crate::framework::policy::levels::Remark;
use crate::framework::report::Certainty;
use crate::framework::review::Review;
use crate::framework::rule::Authority;
use crate::json::{self, Editor, Json};
use crate::kubernetes::lifecycle::{condition, holds};
use crate::kubernetes::pod::Pod;
use crate::subjects::{fields, preset, priority};

impl Engine {
    /// Judges the pods that an object would make at its next restart. None for a kind that makes no pods.
    pub fn next_pods(
        &mut self,
        object: &[u8],
        namespace: &str,
        complete: bool,
    ) -> Result<Option<Vec<NextPod>>, Failure> {
        self.arena.reset();
        let answers = GivenAnswers::new(&[]);
        let facts = self.facts(Options::offline(complete).knowledge, &answers);
        let review = review_of(&facts, json::parse(&self.arena, object)?, namespace)?;
        if review.pods.is_empty() {
            return Ok(None);
        }
        let has_ended = matches!(review.object.at(&["status", "phase"]).text(), "Succeeded" | "Failed")
            || (review.has_templates()
                && ["Complete", "Failed"].into_iter().any(|name| holds(condition(review.object, name))));
        let pods = review.pods.iter().filter(|pod| !has_ended && !pod.is_mirror());
        pods.map(|&pod| next_pod(&review, pod)).collect::<Result<_, _>>().map(Some)
    }

    /// The ids of the rules whose messages can quote the value of a variable.
    pub fn rules_quoting_values() -> Vec<String> {
        let steps = [preset::POD_MUTATIONS, preset::CHECKS].into_iter().flatten();
        steps.flat_map(|step| step.rules).chain([&&fields::FIELD_TYPE]).map(|rule| rule.id.into()).collect()
    }

    /// What a namespace gets. With an empty one, `exemptions` are those of all namespaces.
    pub fn in_force(&mut self, namespace: &str, complete: bool) -> Result<InForce, Failure> {
        self.arena.reset();
        let answers = GivenAnswers::new(&[]);
        let facts = self.facts(Options::offline(complete).knowledge, &answers);
        let review =
            review_of(&facts, Editor::new(&self.arena).value(r#"{"apiVersion":"v1","kind":"Pod"}"#), namespace)?;
        let (mut rules, mut notes, mut lacks_labels) = (Vec::new(), Vec::new(), false);
        for rule in registry::rules().filter(|rule| rule.is_added()) {
            let effective = facts.policies().level_for(&facts, rule, &[], &ExemptionSubject::anyone_in(namespace));
            lacks_labels |= matches!(effective.remark, Some(Remark::NoLabels(_)));
            let is_overridden = |policy: &&Policy| {
                effective.exempted_for.is_none()
                    && policy.level(rule).unwrap_or(rule.default_level()) != effective.level
            };
            notes.extend(effective.set_by.filter(is_overridden).map(|policy| {
                format!("an override in Policy {} sets the level of {} in this namespace", policy.name, rule.id)
            }));
            rules.push(RuleInForce {
                id: rule.id.into(),
                level: effective.level,
                policy: effective.set_by.map(|policy| policy.name.to_string()),
            });
        }
        rules.order_by(|a, b| a.id.cmp(&b.id));
        rules.dedup();
        let (classes, presets) = (priority::in_force::of(&review), preset::explain::in_namespace(&review));
        lacks_labels |= classes.is_err() || preset::explain::needs_namespace_labels(&review);
        let priority::in_force::Classes { allowed, default } = classes.unwrap_or_default();
        let unknown = || {
            format!(
                "this answer depends on the labels of namespace {namespace:?}; pass its manifest with --cluster, or \
                    use --live"
            )
        };
        let is_absent = !namespace.is_empty() && matches!(facts.get_builtin("", "Namespace", namespace), Ok(None));
        let absent = || format!("namespace {namespace:?} does not exist; this is what a new namespace would get");
        Ok(InForce {
            rules,
            classes: allowed,
            default_class: default,
            presets,
            exemptions: facts.policies().exemptions_in(&facts, namespace),
            notes: lacks_labels
                .then(unknown)
                .into_iter()
                .chain(is_absent.then(absent))
                .chain(distinct(notes))
                .collect(),
        })
    }
}

fn review_of<'a>(facts: &'a Facts<'a>, object: Json<'a>, namespace: &'a str) -> Result<Review<'a>, Failure> {
    Ok(Review::new(request::from_manifest(object, namespace, &Options::default(), facts.objects())?, facts))
}

fn next_pod<'a>(source: &Review<'a>, stored: Pod<'a>) -> Result<NextPod, Failure> {
    let editor = Editor::new(source.facts.arena);
    let pod = copy(&editor, stored, source.object.at(&["metadata", "name"]).text());
    if source.is_stored_pod() {
        preset::undo::remove_from(source, &editor, pod);
        priority::in_force::remove_defaults(source, &editor, pod);
        let is_the_authors = |member: &Json<'_>| matches!(member.key(), "name" | "labels" | "annotations");
        let stamps: Vec<_> = pod.metadata().members().filter(|member| !is_the_authors(member)).collect();
        stamps
            .into_iter()
            .chain([pod.top.get("status"), pod.spec.get("nodeName")])
            .for_each(|stamp| editor.remove(stamp));
    }
    editor.set_text(pod.metadata(), "namespace", source.namespace);
    let written = pod.top.compact();
    let review = review_of(source.facts, editor.value(&written), source.namespace)?;
    let mut violations = pipeline::violations(&review);
    // The server took this object, and its running pods are in its quotas already.
    violations.retain(|found| {
        found.rule.authority != Authority::Stock
            || (found.rule.is(&priority::resolve::UNKNOWN) && found.certainty == Certainty::Full)
    });
    let findings = verdict::of(&review, violations, &Ratcheting::None, None).findings;
    review.pods.iter().for_each(|&pod| preset::undo::blank_versions(&review.editor, pod));
    Ok(NextPod {
        written,
        admitted: review.object.compact(),
        class: review.pods.first().and_then(|pod| pod.class_name()).map(String::from),
        findings,
    })
}
