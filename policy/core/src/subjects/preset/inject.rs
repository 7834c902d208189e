//! Applies the matching presets to a new pod: all of them, or none (`safeToApplyPodPresetsOnPod`).

use super::merge::{Addition, Against, Conflict, Key, Plan, PresetEntries};
use super::{LISTS, Preset, Presets, opt_out, references};
use crate::framework::api::Level;
use crate::framework::report::Violation;
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::json::{self, Json};
use crate::kubernetes::pod::Pod;
use crate::kubernetes::selector::Labels;

static CONFLICT: Rule = Rule {
    id: "preset-conflict",
    authority: Authority::Added(Level::Warn),
    summary: "A preset conflicts with the pod or with another preset, so none is applied.",
    explanation: "Two entries conflict if they share an env name, a volume name, a mount's name or path, or an \
        envFrom source, and differ in anything else. As in Kubernetes 1.19 the pod is then admitted with nothing \
        from any preset. Make the entries equal, rename one, or opt the pod out.",
};

static UNDECIDED: Rule = Rule {
    id: "preset-undecided",
    authority: Authority::Fixed,
    summary: "The labels that decide whether a ClusterPodPreset applies could not be read.",
    explanation: "A pod that started without its proxy or CA would fail in ways that are hard to trace, so in a \
        cluster it is refused and its controller retries. Offline this is an `unchecked` warning, and the preset is \
        left out.",
};

static TOO_LARGE: Rule = Rule {
    id: "preset-too-large",
    authority: Authority::Fixed,
    summary: "Presets would add more to a pod than the API server takes.",
    explanation: "Every entry of a preset is repeated in every container, and the API server refuses an object of \
        more than 3 MiB. Put many variables into a ConfigMap, and give the preset one envFrom.",
};

const MAX_BYTES: usize = 3 << 20;

pub(crate) static STEP: Step =
    Step { rules: &[&CONFLICT, &TOO_LARGE, &UNDECIDED, &references::UNEXPANDED], run: Run::NewPod(inject) };

fn inject<'a>(review: &Review<'a>, pod: Pod<'a>) {
    let index = review.facts.loaded.indexes.get::<Presets>();
    let mut presets = index.map(|index| index.selecting(review.namespace, pod.labels())).unwrap_or_default();
    if presets.is_empty() && !review.explains() {
        return;
    }
    if let Some(reason) = opt_out::reason(pod) {
        return review.note(|| format!("no preset applies: {reason}"));
    }
    presets.retain(|preset| reaches_namespace(review, pod, preset));
    if let Some(index) = index
        && review.explains()
    {
        explain(review, index, pod);
    }
    let parsed = presets
        .into_iter()
        .map(|preset| (preset, json::parse_text(review.facts.arena, &preset.entries).unwrap_or_default()));
    let presets: Vec<_> = parsed.collect();
    let plan = match plan(review, pod, &presets) {
        Ok(plan) => plan,
        Err(conflict) => return report(review, pod, &conflict),
    };
    if plan.bytes > MAX_BYTES {
        let message = format!("presets would add more than the limit of {} MiB to the pod", MAX_BYTES >> 20);
        return review.report.add(&TOO_LARGE, pod.spec.path(), message, "use envFrom, or narrow their selectors");
    }
    for Addition { holder, list, entry } in plan.additions {
        review.editor.push_shared(review.editor.array(holder, list), entry);
    }
    if !presets.is_empty() {
        let annotations = pod.metadata_map(&review.editor, "annotations");
        presets
            .iter()
            .for_each(|(preset, _)| review.editor.set_text(annotations, &preset.annotation_key, &preset.version));
    }
}

fn reaches_namespace(review: &Review<'_>, pod: Pod<'_>, preset: &Preset) -> bool {
    preset.namespace_selector.0.is_empty()
        || review.namespace_matches(&preset.namespace_selector).unwrap_or_else(|why| {
            let what = format_args!("whether {preset} selects namespace {:?}", review.namespace);
            review.unchecked(&UNDECIDED, pod.top.path_to("metadata"), what, why);
            false
        })
}

fn plan<'a>(review: &Review<'a>, pod: Pod<'a>, presets: &[(&'a Preset, Json<'a>)]) -> Result<Plan<'a>, Conflict<'a>> {
    let [env, env_from, mounts, volumes] = LISTS.map(|list| PresetEntries::gather(list, presets));
    let per_container = [env?, env_from?, mounts?];
    let mut plan = Plan { additions: Vec::with_capacity(16), bytes: 0 };
    for container in pod.containers() {
        per_container.iter().try_for_each(|offer| offer.plan_for(container, &mut plan))?;
        if plan.bytes > MAX_BYTES {
            return Ok(plan);
        }
    }
    let volumes = volumes?;
    volumes.plan_for(pod.spec, &mut plan)?;
    // A StatefulSet's controller gives each pod a volume for each claim template.
    for name in pod.controller_spec().get("volumeClaimTemplates").items().map(|claim| claim.at(&["metadata", "name"])) {
        if let Some(&entry) = volumes.get(Key::Name(name.text())) {
            return Err(Conflict {
                list: volumes.list,
                key: Key::Name(name.text()),
                entry,
                against: Against::Pod { holder: pod.spec, entry: name },
            });
        }
    }
    let [env, ..] = &per_container;
    references::check(review, pod, env);
    Ok(plan)
}

fn report(review: &Review<'_>, pod: Pod<'_>, conflict: &Conflict<'_>) {
    let Conflict { list, key, entry, against } = conflict;
    // Values stay out of the message: they can be secrets, and messages reach logs.
    let what = match (key, *list) {
        (Key::Name(name), "env") => format!("env {name:?}"),
        (Key::Name(name), "volumes") => format!("volume {name:?}"),
        (Key::Name(name), _) => format!("the mount of volume {name:?}"),
        (Key::MountPath(path), _) => format!("the mount at {path:?}"),
        (Key::Source { kind, name, .. }, _) => format!("envFrom {kind} {name:?}"),
    };
    let (path, other) = match against {
        Against::Preset(other) if std::ptr::eq(*other, entry.preset) => (pod.spec.path(), "itself".into()),
        Against::Preset(other) => (pod.spec.path(), other.to_string()),
        Against::Pod { entry, .. } if *list == "volumes" => (entry.path(), "the pod".into()),
        Against::Pod { holder, entry } => (entry.path(), format!("container {}", holder.get("name"))),
    };
    let help: String = match against {
        Against::Preset(_) => "make the presets agree, or narrow their selectors".into(),
        Against::Pod { .. } => {
            format!("make the two equal, rename one, or opt out with {}: \"true\"", opt_out::ANNOTATION)
        }
    };
    let message = format!("{} differs from {other} on {what}, so no preset is applied", entry.preset);
    review.report.push(Violation::new(&CONFLICT, path, message, help).offending([
        &*entry.preset.annotation_key,
        &other,
        &what,
    ]));
}

fn explain(review: &Review<'_>, index: &Presets, pod: Pod<'_>) {
    let labels = pod.labels();
    for preset in index.reaching(review.namespace) {
        review.note(|| {
            match (preset.selector.first_unmet(&labels), review.namespace_matches(&preset.namespace_selector)) {
                (Some(unmet), _) => {
                    let has = labels
                        .value(&unmet.key)
                        .map_or(format!("no label {}", unmet.key), |value| format!("{}={value}", unmet.key));
                    format!("{preset} does not match: it wants {unmet}, and the pod has {has}")
                }
                (None, Ok(false)) => {
                    format!("{preset} does not match: it wants a namespace with {}", preset.namespace_selector)
                }
                (None, Err(_)) => format!("{preset} is left out: the labels of the namespace are not known"),
                (None, Ok(true)) if preset.selector.0.is_empty() => format!("{preset} matches: it selects every pod"),
                (None, Ok(true)) => format!("{preset} matches: the pod has {}", preset.selector),
            }
        });
    }
}
