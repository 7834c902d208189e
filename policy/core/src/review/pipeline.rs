//! The order in which the steps of the registry run, and which of their edits reach the patch.

use super::settle::{Leniency, settle};
use super::{Operation, Request, Review, Setting};
use crate::api::{Options, Outcome, Phase};
use crate::json::Json;
use crate::registry::{CHECKS, DELETE_CHECKS, FRAGMENT_STEPS, OBJECT_MUTATIONS, POD_MUTATIONS, SHAPE};
use crate::rule::{Draft, Step};
use crate::store::facts::Facts;

pub(crate) fn decide<'a>(request: Request<'a>, facts: &'a Facts<'a>, options: &Options) -> Outcome {
    let review = Review::new(request, facts, options.explain);
    let patch = review.run(options.whole_object);
    let drafts = review.report.take();
    let leniency = leniency(&review, &drafts);
    let questions = facts.take_questions();
    if questions.is_empty() {
        Outcome::Decided(settle(&review, drafts, &leniency, patch))
    } else {
        Outcome::Asks(questions)
    }
}

impl Review<'_> {
    pub(crate) fn run_steps(&self, steps: &[&Step]) {
        steps.iter().for_each(|step| (step.run)(self));
    }

    fn changes(&self, whole_object: bool) -> Option<String> {
        self.editor.has_edits().then(|| {
            if !whole_object {
                return self.editor.patch();
            }
            let mut object = String::with_capacity(4096);
            self.object.write(&mut object);
            object
        })
    }

    /// Runs the steps that apply, and gives the changes that are meant to be stored.
    fn run(&self, whole_object: bool) -> Option<String> {
        let phase = match (self.operation, self.setting) {
            (Operation::Other, _) | (Operation::Delete, Setting::Admission(Phase::Mutate)) => return None,
            (Operation::Delete, _) => {
                self.run_steps(DELETE_CHECKS);
                return None;
            }
            (_, Setting::Admission(phase)) => phase,
            (_, Setting::Manifest | Setting::Fragment | Setting::Stored) => Phase::Both,
        };
        self.run_steps(SHAPE);
        if self.report.has_errors() {
            return None;
        }
        if self.setting == Setting::Fragment {
            self.run_steps(FRAGMENT_STEPS);
            return self.changes(whole_object);
        }
        // A stored Pod is judged as it runs, not as it would be admitted today.
        let is_running = self.stored_pod().is_some();
        if is_running {
            self.run_steps(CHECKS);
        }
        // In a cluster a patched template shows as drift, and a patched ReplicaSet loops its Deployment.
        let only_foretold =
            self.pod.is_some_and(|pod| pod.is_template) && matches!(self.setting, Setting::Admission(_));
        if phase != Phase::Validate {
            self.run_steps(if only_foretold { &[] } else { POD_MUTATIONS });
            self.run_steps(OBJECT_MUTATIONS);
        }
        let changes = self.changes(whole_object);
        if phase != Phase::Mutate && !is_running {
            self.run_steps(if only_foretold { POD_MUTATIONS } else { &[] });
            self.run_steps(CHECKS);
        }
        changes
    }
}

/// Nobody may be locked out of an object that already breaks a rule.
fn leniency(review: &Review<'_>, drafts: &[Draft]) -> Leniency {
    if review.operation != Operation::Update || !drafts.iter().any(|draft| draft.rule.is_added()) {
        return Leniency::None;
    }
    let unchanged = Request { object: review.old, old: Json::default(), ..review.request };
    let before = Review::new(unchanged, review.facts, false);
    before.run(false);
    // Both objects now hold what their pods would get, so they still compare.
    if only_lets_go(review.old, review.object) {
        return Leniency::All;
    }
    Leniency::Known(before.report.take().into_iter().map(|draft| (draft.rule.id, draft.message)).collect())
}

/// Whether an update does no more than remove finalizers and owner references.
fn only_lets_go(old: Json<'_>, new: Json<'_>) -> bool {
    let same_beside = |old: Json<'_>, new: Json<'_>, ignored: &[&str]| {
        let rest = |json: Json<'_>| -> Vec<_> {
            let members = json.sorted_members().into_iter().filter(|member| !ignored.contains(&member.key()));
            members.map(|member| (member.key().to_owned(), member.canonical())).collect()
        };
        rest(old) == rest(new)
    };
    let (old_metadata, new_metadata) = (old.get("metadata"), new.get("metadata"));
    let shrinks = |list| {
        let before: crate::Set<String> = old_metadata.get(list).items().map(Json::canonical).collect();
        new_metadata.get(list).items().all(|entry| before.contains(&entry.canonical()))
    };
    shrinks("finalizers")
        && shrinks("ownerReferences")
        && same_beside(
            old_metadata,
            new_metadata,
            &["finalizers", "ownerReferences", "managedFields", "resourceVersion", "generation"],
        )
        && same_beside(old, new, &["metadata"])
}
