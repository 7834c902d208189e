//! Applies the matching presets to a new pod.

use super::conflict::Conflict;
use super::draft::{Cluster, Draft, MAX_BYTES};
use super::{Offer, OnConflict, Preset, explain, opt_out, references, selection, server_fields};
use crate::framework::api::Level;
use crate::framework::report::Violation;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::Json;
use crate::kubernetes::pod::Pod;
use crate::kubernetes::priority_class;

pub(crate) static CONFLICT: Rule = Rule {
    id: "preset-conflict",
    authority: Authority::Added(Level::Warn),
    summary: "A preset conflicts with the pod or with another preset, so none is applied.",
    explanation: "A conflict means that the pod and a preset, or two presets, set the same field differently. A value \
        that would make the pod invalid is a conflict too. usher admits the pod without its presets, as Kubernetes \
        1.19 did. Presets with onConflict: keep are the exception, and still apply. To fix a conflict, make the \
        values equal, or opt the pod out of that preset. Entries of env, envFrom, volumes and volumeMounts are \
        matched by name, source or mount path, and compared with Kubernetes' defaults filled in.",
};

static UNDECIDED: Rule = Rule {
    id: "preset-undecided",
    authority: Authority::Fixed,
    summary: "The labels that decide whether a ClusterPodPreset applies could not be read.",
    explanation: "usher needs a namespace's labels to match a namespaceSelector. In a cluster it refuses the pod \
        until it can read them, and the pod's controller retries. This is safer than a pod that starts without its \
        proxy or CA. On manifests, usher gives an `unchecked` warning and leaves the preset out.",
};

static TOO_LARGE: Rule = Rule {
    id: "preset-too-large",
    authority: Authority::Fixed,
    summary: "Presets would add more to a pod than the API server takes.",
    explanation: "Every entry of a preset is repeated in every container, and the API server refuses an object of \
        more than 3 MiB. Put many variables into a ConfigMap, and give the preset one envFrom.",
};

/// For a pod that an extended preset selects.
pub(crate) static EXTENDED_STEP: Step = Step { rules: &[], run: Run::NewPod(inject_if_extended) };

/// For every other pod. The two steps keep the order of a patch as it is for Kubernetes' own presets.
pub(crate) static STEP: Step = Step {
    rules: &[&CONFLICT, &TOO_LARGE, &UNDECIDED, &references::UNEXPANDED],
    run: Run::NewPod(inject_unless_extended),
};

fn inject_if_extended<'a>(review: &Review<'a>, pod: Pod<'a>) {
    if selection::index(review).is_some_and(|index| index.may_have_extended) {
        let selected = selection::selecting(review, pod);
        if selected.iter().any(|preset| preset.is_extended) {
            inject(review, pod, &selected);
        }
    }
}

fn inject_unless_extended<'a>(review: &Review<'a>, pod: Pod<'a>) {
    let selected = selection::selecting(review, pod);
    if selected.iter().all(|preset| !preset.is_extended) && (!selected.is_empty() || review.explains()) {
        inject(review, pod, &selected);
    }
}

fn inject<'a>(review: &Review<'a>, pod: Pod<'a>, selected: &[&'a Preset]) {
    if let Some(reason) = opt_out::reason(pod) {
        return review.note(|| format!("no preset applies: {reason}"));
    }
    if review.explains() {
        explain::note_matches(review, pod);
    }
    let offers = offers(review, pod, selected);
    let is_default_class = |name: &str| is_default_class(review, name);
    let cluster = Cluster { version: review.facts.version(), is_default_class: &is_default_class };
    let mut draft = Draft::new(&review.editor, pod, &cluster);
    let mut applied = &offers[..];
    if let Err(conflict) = draft.apply(&offers) {
        applied = draft.split(&offers).1;
        if !holds_older_version(review, pod, conflict.preset) {
            report(review, &conflict, applied);
        }
    }
    if draft.is_too_large() {
        draft.roll_back_to(0);
        let message = format!("presets would add more than the limit of {} MiB to the pod", MAX_BYTES >> 20);
        return review.report.add(&TOO_LARGE, pod.spec.path(), message, "use envFrom, or narrow their selectors");
    }
    if applied.is_empty() {
        return;
    }
    references::check(review, pod, applied);
    let annotations = pod.metadata_map(&review.editor, "annotations");
    for Offer { preset, .. } in applied {
        review.editor.set_text(annotations, &preset.annotation_key, &preset.version);
    }
    if applied.iter().any(|offer| offer.preset.is_extended) {
        server_fields::remove_outdated(&draft);
        let added = pod.labels().members().filter(|label| label.is_new()).map(Json::key);
        selection::record_labels(review, pod, selected, added.collect());
    }
}

/// Those of the selecting presets that the pod is to get, the `skip` ones first.
pub(super) fn offers<'a>(review: &Review<'a>, pod: Pod<'a>, selected: &[&'a Preset]) -> Vec<Offer<'a>> {
    let (mut offers, annotations) = (Vec::with_capacity(selected.len()), pod.annotations());
    for mode in [OnConflict::Skip, OnConflict::Keep] {
        for preset in selected.iter().filter(|preset| preset.on_conflict == mode) {
            if opt_out::of_preset(annotations, preset).is_none() && reaches_namespace(review, pod, preset) {
                offers.push(preset.offer(review.facts.arena));
            }
        }
    }
    offers
}

fn reaches_namespace(review: &Review<'_>, pod: Pod<'_>, preset: &Preset) -> bool {
    preset.namespace_selector.0.is_empty()
        || review.namespace_matches(&preset.namespace_selector).unwrap_or_else(|why| {
            review.unchecked_namespace(&UNDECIDED, pod.top.path_to("metadata"), why);
            false
        })
}

/// The server gives the global default to a pod that names no class, before any webhook sees it.
pub(super) fn is_default_class(review: &Review<'_>, name: &str) -> bool {
    let class = review.facts.get_builtin(priority_class::GROUP, priority_class::KIND, name).ok().flatten();
    class.is_some_and(|class| class.class().is_some_and(|class| class.is_default))
}

/// A running pod differs from a changed preset by the preset's own old values. That is staleness, and no conflict.
fn holds_older_version(review: &Review<'_>, pod: Pod<'_>, preset: &Preset) -> bool {
    let version = pod.annotations().get(&preset.annotation_key).as_str();
    review.is_stored_pod() && version.is_some_and(|version| version != &*preset.version)
}

fn report(review: &Review<'_>, conflict: &Conflict<'_>, applied: &[Offer<'_>]) {
    let outcome =
        if applied.is_empty() { "no preset is applied" } else { "only presets with onConflict: keep are applied" };
    let message = format!("{}, so {outcome}", conflict.message());
    let violation = Violation::new(&CONFLICT, conflict.path.clone(), message, conflict.help());
    review.report.push(violation.offending([&*conflict.preset.annotation_key, &conflict.other, &conflict.subject]));
}
