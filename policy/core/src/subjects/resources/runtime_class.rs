//! The API server's RuntimeClass plugin (`setOverhead` and `setScheduling`).

use crate::framework::limit_ranges::{ONLY_METADATA, awaits_defaults};
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::kubernetes::limit_range::resource_list;
use crate::kubernetes::object::{Body, Object};
use crate::kubernetes::pod::Pod;
use crate::kubernetes::runtime_class::{GROUP, KIND, RuntimeClass};

static REFUSED: Rule = Rule {
    id: "runtime-class",
    authority: Authority::Stock,
    summary: "A pod names a RuntimeClass that does not exist, or contradicts it.",
    explanation: "The API server gives a pod the overhead, node selector and tolerations of its RuntimeClass, and \
        refuses one that states another overhead, or another value for a label of the selector. A class counts as \
        missing only with --complete or --live. The server checks Pods only, so on a template this is a warning.",
};

pub(super) static STEP: Step = Step { rules: &[&REFUSED], run: Run::NewPod(admit) };

const FIELD: &str = "runtimeClassName";

fn admit<'a>(review: &Review<'a>, pod: Pod<'a>) {
    let Some(name) = pod.spec.get(FIELD).non_empty() else { return };
    if review.is_behind_server() || !awaits_defaults(review, pod) {
        return;
    }
    match review.facts.get_builtin(GROUP, KIND, name) {
        Ok(Some(object)) => match &object.body {
            Body::RuntimeClass(class) => {
                set_overhead(review, pod, &object, class);
                set_scheduling(review, pod, &object, class);
            }
            _ => review.unchecked(&REFUSED, pod.spec.path_to(FIELD), &object, ONLY_METADATA),
        },
        // Only this plugin may set the overhead, so the pod has passed it, in a cluster that had the class.
        Ok(None) if pod.spec.get("overhead").is_set() => {}
        Ok(None) => {
            let message = format!("there is no RuntimeClass {name:?}");
            review.refuse_pod(&REFUSED, pod.spec.path_to(FIELD), message, "create the class first");
        }
        // As with LimitRanges and quotas, the classes that usher is not given are left to the server.
        Err(_) => {}
    }
}

fn set_overhead<'a>(review: &Review<'a>, pod: Pod<'a>, object: &Object, class: &RuntimeClass) {
    let stated = pod.spec.get("overhead");
    if stated.is_empty() {
        for (resource, amount) in &class.overhead {
            review.editor.set_text(review.editor.object(pod.spec, "overhead"), resource, &amount.to_string());
        }
    } else if resource_list(stated) != class.overhead {
        let message = format!("the overhead {} is not that of {object}", stated.compact());
        review.refuse_pod(&REFUSED, stated.path(), message, "remove the field: the server fills it in from the class");
    }
}

fn set_scheduling<'a>(review: &Review<'a>, pod: Pod<'a>, object: &Object, class: &RuntimeClass) {
    let editor = &review.editor;
    let scheduling = editor.value(&class.scheduling);
    for label in scheduling.get("nodeSelector").members() {
        let own = pod.spec.get("nodeSelector").get(label.key());
        if own.exists() && own.text() != label.text() {
            let message = format!("{} is {own}, but {object} selects {label}", label.key());
            review.refuse_pod(&REFUSED, own.path(), message, "remove the label: the server adds it from the class");
        } else {
            editor.set(editor.object(pod.spec, "nodeSelector"), label.key(), label);
        }
    }
    for toleration in scheduling.get("tolerations").items() {
        if !pod.spec.get("tolerations").items().any(|own| own.same_as(toleration)) {
            editor.push(editor.array(pod.spec, "tolerations"), toleration);
        }
    }
}
