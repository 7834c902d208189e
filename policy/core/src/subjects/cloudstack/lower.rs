//! Replaces a soft mode with the ID of an existing non-strict group, which the stock provider takes.

use super::machine::{Machine, is_soft};
use super::settings::{group_for, too_old_for_soft_modes};
use crate::framework::review::Review;
use crate::framework::rule::{Run, Step};
use crate::json::quoted;

/// The mode as it was written.
const ANNOTATION: &str = "usher.dev/cloudstack-affinity";

pub(crate) static STEP: Step = Step { rules: &[], run: Run::Object(lower) };

fn lower(review: &Review<'_>) {
    let Some(machine) = Machine::find(review, review.object).filter(|machine| is_soft(machine.mode().text())) else {
        return;
    };
    let (mode, editor, policies) = (machine.mode().text(), &review.editor, review.policies());
    let old = Machine::find(review, review.old);
    let old_mode = review.old.at(&["metadata", "annotations", ANNOTATION]).as_str();
    // Both fields are immutable, so an object keeps what it got first, whatever the Policy says now.
    let ids = match (old, group_for(policies, mode)) {
        (Some(old), _) if old.mode().text() == mode => return,
        (Some(old), _) if old_mode == Some(mode) && !old.ids().is_empty() => old.ids(),
        (_, Some(id)) if too_old_for_soft_modes(policies).is_none() => editor.value(&format!("[{}]", quoted(id))),
        _ => return,
    };
    // `kubectl apply` merges the mode into the stored object, IDs and all. Any other IDs are the user's.
    let inherited = old_mode.is_some() && old.is_some_and(|old| old.ids().same_as(machine.ids()));
    if machine.ids().is_empty() || machine.ids().same_as(ids) || inherited {
        editor.set(machine.spec, machine.ids_field, ids);
        editor.set_text(editor.object(editor.object(review.object, "metadata"), "annotations"), ANNOTATION, mode);
        editor.remove(machine.mode());
    }
}
