//! The PriorityClasses of the bundle. usher takes them to exist, but the API server knows only those that were applied.

use std::collections::BTreeSet;

use usher_cluster::Gap;
use usher_runtime::requirements::GroupKind;

use crate::input::Inputs;
use crate::terminal::{Printer, WARNING};

#[derive(Default)]
pub(super) struct BundledClasses(BTreeSet<String>);

impl BundledClasses {
    pub(super) fn add(&mut self, bundle: &Inputs) {
        self.0.extend(class_names(bundle));
    }

    pub(super) fn warn_of_unapplied(&self, printer: &mut Printer, cluster: &Inputs, gaps: &[Gap]) {
        if self.0.is_empty() || gaps.iter().any(|gap| gap.hides(&class_kind())) {
            return;
        }
        for name in self.0.difference(&class_names(cluster).collect()) {
            let message = format!(
                "PriorityClass {name:?} is in the bundle but not in the cluster; the API server refuses pods of this \
                class until you apply it"
            );
            printer.headline(WARNING, "warning", &message);
        }
    }
}

fn class_kind() -> GroupKind {
    GroupKind::of("scheduling.k8s.io/v1", "PriorityClass")
}

fn class_names(inputs: &Inputs) -> impl Iterator<Item = String> {
    let class = class_kind();
    inputs
        .objects()
        .filter(move |object| object.kind == class.kind && GroupKind::of(&object.api_version, &object.kind) == class)
        .filter_map(|object| object.name.clone())
}
