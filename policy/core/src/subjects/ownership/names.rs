//! The kinds that `protect` names.

use super::settings::KindName;
use crate::framework::policy::names::report_unknown;
use crate::framework::review::Review;
use crate::framework::rule::{Run, Step};

pub(crate) static STEP: Step = Step { rules: &[], run: Run::Object(check) };

fn check(review: &Review<'_>) {
    let entries = review.policy_spec().get("protect").items();
    for name in entries.flat_map(|entry| entry.get("kinds").items().chain(entry.get("ownerKinds").items())) {
        let kind = KindName(name.text().into());
        if matches!(review.facts.resource(kind.head(), |resource| resource.answers_to(&kind.0)), Ok(None)) {
            report_unknown(review, name, "kind", review.facts.objects().resources().map(|resource| &*resource.kind));
        }
    }
}
