//! What usher could not judge is never passed in silence.

use serde_json::{Value, json};
use usher_core::{Answer, Fact, Knowledge, Origin, Outcome, Phase, Question, Verdict};

use crate::fixtures::*;

/// The verdict behind an API server, where every look-up that `answer` leaves out fails.
fn with_failing_lookups(usher: Usher, request: &Value, answer: impl Fn(&Question) -> Option<Value>) -> Verdict {
    let mut usher = usher.knowing(Knowledge::Live);
    loop {
        match usher.outcome(request, Phase::Validate) {
            Outcome::Decided(verdict) => return verdict,
            Outcome::Asks(questions) => usher.options.facts.extend(questions.into_iter().map(|question| {
                let found = answer(&question).map(|json| Answer::Found(json.to_string().into_bytes()));
                Fact { answer: found.unwrap_or(Answer::Unknown("forbidden".into())), question }
            })),
        }
    }
}

#[test]
fn a_template_is_not_admitted_while_the_default_class_is_unknown() {
    let closed = policy(json!({"priority": {"namespaces": [{"names": ["shop"], "allowed": ["batch"]}]}}));
    let verdict = with_failing_lookups(Usher::new(&[closed]), &create(&deployment(&pod(json!({})))), |_| None);
    assert_eq!(found(&verdict), ["Deny priority-not-allowed"]);
    assert!(verdict.findings[0].message.contains("forbidden"));
}

#[test]
fn an_orphaning_delete_is_not_admitted_while_its_kind_is_unknown() {
    let protecting = policy(json!({"protect": [{"kinds": ["db"]}]}));
    let database = object("example.com/v1", "Database", "orders", json!({}));
    let request = json!({"operation": "DELETE", "namespace": "shop", "oldObject": database, "options": {"propagationPolicy": "Orphan"}});
    assert_eq!(found(&with_failing_lookups(Usher::new(&[protecting]), &request, |_| None)), ["Deny delete-protected"]);
}

#[test]
fn a_cycle_that_could_close_above_the_known_owners_is_unchecked() {
    let owned_by = |name: &str, owner: &str| {
        let reference = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": owner, "uid": owner});
        object("v1", "ConfigMap", name, json!({"metadata": {"uid": name, "ownerReferences": [reference]}}))
    };
    let mut usher = Usher::new(&[]).with(Origin::Cluster, &[owned_by("b", "c")]).knowing(Knowledge::Partial);
    let verdict = usher.check(&owned_by("a", "b"));
    assert_eq!(found(&verdict), ["Warn unchecked"]);
    assert!(verdict.findings[0].message.contains("the owners above"));
}

#[test]
fn a_new_global_default_is_unchecked_while_the_other_classes_are_unknown() {
    let default = merged(class("normal", 0), json!({"globalDefault": true}));
    assert_eq!(found(&Usher::new(&[]).knowing(Knowledge::Partial).check(&default)), ["Warn unchecked"]);
}
