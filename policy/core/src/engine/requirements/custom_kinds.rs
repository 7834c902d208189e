//! The custom kinds with pod templates, as a webhook has to intercept them.

use crate::framework::api::Collection;
use crate::framework::policy::workloads::Workloads;
use crate::framework::requirements::Needs;
use crate::kubernetes::workloads::Workload;

/// A rule for a kind that the cluster does not serve matches nothing, so all are registered.
pub(super) fn add_needs(needs: &mut Needs<'_>) {
    for workload in needs.loaded.policies.custom_workloads() {
        let (group, kind) = (&workload.resource.group, &workload.resource.kind);
        let plural = known_plural(needs, workload).unwrap_or_else(|| {
            let guess = workload.resource.plural.to_string();
            needs.required.warnings.push(format!(
                "workloads names {kind}.{group}, and usher assumes that its plural is {guess}; set `plural` to be sure"
            ));
            guess
        });
        // Any version, since a rule for one that the installed definition lacks would match nothing either.
        needs.mutated.push(Collection::named(&format!("{group}/*"), kind, &plural));
    }
}

fn known_plural(needs: &Needs<'_>, workload: &Workload) -> Option<String> {
    let (group, kind) = (&workload.resource.group, &workload.resource.kind);
    let entries = needs.loaded.policies.sections::<Workloads>().flat_map(|found| &found.section.0);
    let stated = entries.filter(|entry| entry.states_plural).map(|entry| &entry.resource);
    let mut described =
        stated.chain(Workload::of(group, kind).map(|row| &row.resource)).chain(needs.loaded.objects.definitions());
    described.find(|known| workload.is(&known.group, &known.kind)).map(|known| known.plural.to_string())
}
