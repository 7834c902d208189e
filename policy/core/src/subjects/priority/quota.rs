//! ResourceQuotas with a PriorityClass scope, as the API server's quota plugin applies them (`CheckRequest`).

use super::resolve::CLASS_FIELD;
use crate::framework::quotas::{self, Check};
use crate::framework::review::Review;
use crate::framework::rule::{Authority, Rule, Run, Step};
use crate::kubernetes::pod::Pod;
use crate::kubernetes::quota::Quota;

static EXCEEDED: Rule = Rule {
    id: "priority-quota",
    authority: Authority::Stock,
    summary: "A ResourceQuota with a PriorityClass scope has no room for the pod.",
    explanation: "Every quota whose scopes match must have room for the pod, going by the quota's status. If the \
        quota counts cpu or memory, each container must state them. usher checks each pod alone, and does not add \
        pods up. The API server checks Pods only, so on a template usher warns. For other quotas, see \
        resource-quota.",
};

pub(crate) static STEP: Step = Step { rules: &[&EXCEEDED], run: Run::NewPod(check) };

fn check<'a>(review: &Review<'a>, pod: Pod<'a>) {
    let help = "ask for less, use another class, or have the quota raised";
    quotas::check(review, pod, &Check { rule: &EXCEEDED, field: CLASS_FIELD, help }, Quota::has_class_scope);
}
