//! The annotation `usher.dev/affinity`, which expands to a term over the pod's own workload.

use super::numeric::labels::is_derived;
use crate::framework::api::Level;
use crate::framework::request::Context;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::{FieldPath, Json, quoted, write_separated};
use crate::kubernetes::affinity::{Strength, Term, TermKind, pod_terms};
use crate::kubernetes::names::{LABEL_KEY_FORM, is_label_key};
use crate::kubernetes::pod::Pod;
use crate::kubernetes::selector::{Selector, Textual};
use crate::kubernetes::version::Feature;
use crate::kubernetes::workloads::PodLabels;
use crate::text::{digest, suggest};

pub(super) const MODE: &str = "usher.dev/affinity";
const TOPOLOGY: &str = "usher.dev/affinity-topology";
const WEIGHT: &str = "usher.dev/affinity-weight";
const LABELS: &str = "usher.dev/affinity-labels";
/// Digests of the settings and of the term that they gave, by which that term is found again.
const EXPANDED: &str = "usher.dev/affinity-expanded";

const MODES: [&str; 5] = ["no", "pro", "anti", "soft-pro", "soft-anti"];

const JOB_NAME: &str = "batch.kubernetes.io/job-name";

/// Labels that differ between the pods of one workload, or between its revisions.
const VOLATILE: [&str; 16] = [
    "pod-template-hash",
    "pod-template-generation",
    "controller-revision-hash",
    "rollouts-pod-template-hash",
    "statefulset.kubernetes.io/pod-name",
    "apps.kubernetes.io/pod-index",
    "batch.kubernetes.io/job-completion-index",
    "batch.kubernetes.io/controller-uid",
    JOB_NAME,
    "controller-uid",
    "job-name",
    "app.kubernetes.io/version",
    "service.istio.io/canonical-revision",
    "helm.sh/chart",
    "chart",
    "version",
];

static INVALID: Rule = Rule {
    id: "affinity-shorthand",
    authority: Authority::Added(Level::Warn),
    summary: "The usher.dev/affinity annotations cannot be expanded.",
    explanation: "They belong on the pod or its template. The mode is no, pro, anti, soft-pro or soft-anti. \
        affinity-topology is a node label, affinity-weight runs from 1 to 100, and affinity-labels lists labels \
        that the pod has. The pod needs a label that identifies its workload. Otherwise no term is added.",
};

pub(crate) static STEP: Step = Step { rules: &[&INVALID], run: Run::Pod(expand) };

struct Mistake {
    path: FieldPath,
    message: String,
    help: String,
}

impl Mistake {
    fn new(at: Json<'_>, message: String, help: impl Into<String>) -> Self {
        Self { path: at.path(), message, help: help.into() }
    }
}

fn expand<'a>(review: &Review<'a>, pod: Pod<'a>) {
    let annotations = pod.annotations();
    let on_workload =
        if pod.is_template { review.object.at(&["metadata", "annotations", MODE]) } else { Json::default() };
    let result = match (review.is_new(pod), review.old_version(pod)) {
        _ if on_workload.is_set() && !annotations.get(MODE).is_set() => Err(Mistake::new(
            on_workload,
            format!("{MODE} on the workload does not reach its pods"),
            "move it to the pod template",
        )),
        _ if !annotations.members().any(|entry| is_about_affinity(entry.key())) => Ok(()),
        (true, _) if !pod.is_mirror() => add_term(review, pod),
        (false, Some(old)) => {
            keep_term(review, pod, old);
            Ok(())
        }
        _ => Ok(()),
    };
    if let Err(Mistake { path, message, help }) = result {
        review.report.add(&INVALID, path, message, help);
    }
}

/// Wide enough to catch `usher.dev/afinity`. No other annotation of usher's starts so.
fn is_about_affinity(key: &str) -> bool {
    key.starts_with("usher.dev/a") || key.starts_with("usher.dev/A")
}

/// What identifies a term, leaving out what the server may append to it.
fn fingerprint(term: Json<'_>) -> String {
    let parts = [term.get("topologyKey"), term.at(&["labelSelector", "matchLabels"]), term.get("matchLabelKeys")];
    digest(&parts.map(Json::canonical).concat())
}

/// The term that an earlier expansion added, and the digest of the settings it was made from.
fn expanded(pod: Pod<'_>) -> Option<(&str, Term<'_>)> {
    let (settings, term) = pod.annotations().get(EXPANDED).text().split_once('-')?;
    Some((settings, pod_terms(pod).into_iter().rfind(|candidate| fingerprint(candidate.json) == term)?))
}

fn add_term<'a>(review: &Review<'a>, pod: Pod<'a>) -> Result<(), Mistake> {
    let (annotations, editor) = (pod.annotations(), &review.editor);
    let known = [MODE, TOPOLOGY, WEIGHT, LABELS, EXPANDED];
    if let Some(unknown) =
        annotations.members().find(|entry| is_about_affinity(entry.key()) && !known.contains(&entry.key()))
    {
        return Err(Mistake::new(
            unknown,
            format!("there is no annotation {}", unknown.key()),
            suggest(unknown.key(), known),
        ));
    }
    let settings = digest(&[MODE, TOPOLOGY, WEIGHT, LABELS].map(|key| annotations.get(key).text()).join("\n"));
    let earlier = expanded(pod);
    // Labels that came later, as from another webhook, do not make a second term.
    if earlier.is_some_and(|(then, term)| {
        then == settings && Selector::<Textual>::from_json(term.selector()).matches(&pod.labels())
    }) {
        return Ok(());
    }
    let mode = annotations.get(MODE);
    if !mode.is_set()
        && earlier.is_none()
        && let Some(setting) = [TOPOLOGY, WEIGHT, LABELS].iter().find_map(|key| annotations.get(key).if_set())
    {
        return Err(Mistake::new(
            setting,
            format!("{} does nothing without a mode", setting.key()),
            format!("add the annotation {MODE}"),
        ));
    }
    let wanted = match mode.as_str().unwrap_or("no") {
        "no" => None,
        "pro" => Some((TermKind::Affinity, Strength::Required)),
        "anti" => Some((TermKind::AntiAffinity, Strength::Required)),
        "soft-pro" => Some((TermKind::Affinity, Strength::Preferred)),
        "soft-anti" => Some((TermKind::AntiAffinity, Strength::Preferred)),
        other => return Err(Mistake::new(mode, format!("{mode} is not an affinity mode"), suggest(other, MODES))),
    };
    let wanted = wanted
        .map(|(kind, strength)| Ok((kind, strength, editor.value(&entry_for(review, pod, strength)?))))
        .transpose()?;
    if let Some((_, outdated)) = earlier {
        editor.remove(outdated.entry);
        editor.remove(annotations.get(EXPANDED));
    }
    let Some((kind, strength, entry)) = wanted else { return Ok(()) };
    let list = list_for(review, pod, kind, strength);
    if !list.items().any(|own| own.same_as(entry)) {
        editor.push(list, entry);
        let term = if strength == Strength::Required { entry } else { entry.get("podAffinityTerm") };
        editor.set_text(annotations, EXPANDED, &format!("{settings}-{}", fingerprint(term)));
    }
    Ok(())
}

fn list_for<'a>(review: &Review<'a>, pod: Pod<'a>, kind: TermKind, strength: Strength) -> Json<'a> {
    let editor = &review.editor;
    editor.array(editor.object(editor.object(pod.spec, "affinity"), kind.field()), strength.field())
}

/// Applying a Pod again replaces its list of terms, and its affinity is immutable.
fn keep_term<'a>(review: &Review<'a>, pod: Pod<'a>, old: Pod<'a>) {
    let Some((_, term)) = expanded(old) else { return };
    let is_there = pod_terms(pod).iter().any(|own| {
        (own.kind, own.strength) == (term.kind, term.strength) && fingerprint(own.json) == fingerprint(term.json)
    });
    if !is_there {
        review.editor.push(list_for(review, pod, term.kind, term.strength), term.entry);
        review.editor.set(pod.annotations(), EXPANDED, old.annotations().get(EXPANDED));
    }
}

/// The JSON of the list entry.
fn entry_for(review: &Review<'_>, pod: Pod<'_>, strength: Strength) -> Result<String, Mistake> {
    let (topology, weight) = (pod.annotations().get(TOPOLOGY), pod.annotations().get(WEIGHT));
    let key = topology.as_str().unwrap_or("kubernetes.io/hostname");
    if !is_label_key(key) {
        return Err(Mistake::new(topology, format!("{topology} is not a node label"), LABEL_KEY_FORM));
    }
    let Some(points @ 1..=100) = weight.as_str().map_or(Some(100), |text| text.parse::<u8>().ok()) else {
        return Err(Mistake::new(weight, format!("{weight} is not a weight"), "use a whole number from 1 to 100"));
    };
    let term = format!(r#"{{"topologyKey":{},{}}}"#, quoted(key), selector_for(review, pod)?);
    Ok(if strength == Strength::Required { term } else { format!(r#"{{"weight":{points},"podAffinityTerm":{term}}}"#) })
}

fn selector_for(review: &Review<'_>, pod: Pod<'_>) -> Result<String, Mistake> {
    let (labels, chosen) = (pod.labels(), pod.annotations().get(LABELS));
    let mut identity = labels.sorted_members();
    if let Some(keys) = chosen.as_str() {
        let mut keys: crate::collections::Set<_> = keys.split(',').map(str::trim).collect();
        identity.retain(|label| keys.remove(label.key()));
        if let Some(missing) = keys.iter().min() {
            return Err(Mistake::new(
                chosen,
                format!("the pod has no label {missing:?}"),
                "list label keys of the pod, with commas between them",
            ));
        }
    } else {
        identity.retain(|label| !VOLATILE.contains(&label.key()) && !is_derived(label.key()));
    }
    if identity.is_empty() {
        match labels.get(JOB_NAME).if_set() {
            Some(job_name) => identity.push(job_name),
            None => return selector_for_unlabelled(review, pod),
        }
    }
    let mut selector = String::from(r#""labelSelector":{"matchLabels":{"#);
    write_separated(&mut selector, identity, |out, label| {
        out.extend([&quoted(label.key()), ":", &quoted(label.text())])
    });
    Ok(selector + "}}")
}

/// Only the pods of a Job can be told apart without a label in their template.
fn selector_for_unlabelled(review: &Review<'_>, pod: Pod<'_>) -> Result<String, Mistake> {
    let gets_job_name = review.controller().is_some_and(|controller| controller.pod_labels == PodLabels::JobName);
    // In a cluster the template stays as it is, and each pod gets a term with its Job's name.
    let keeps_label_keys = review.facts.version().has(Feature::MatchLabelKeysInPodAffinity)
        || matches!(review.context, Context::Admission(_));
    if gets_job_name && keeps_label_keys {
        return Ok(format!(r#""labelSelector":{{}},"matchLabelKeys":["{JOB_NAME}"]"#));
    }
    let message = "no label tells which pods belong with this one".into();
    Err(Mistake::new(pod.annotations().get(MODE), message, "give the pod a label such as app"))
}
