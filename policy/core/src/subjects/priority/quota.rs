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
    explanation: "Every quota whose scopes match must have room for one more such pod, by its status, and each \
        container must state the cpu and memory that the quota counts. Other quotas are under resource-quota, \
        and each pod is weighed alone. The server checks Pods only, so on a template this is a warning.",
};

pub(crate) static STEP: Step = Step { rules: &[&EXCEEDED], run: Run::NewPod(check) };

fn check<'a>(review: &Review<'a>, pod: Pod<'a>) {
    let help = "ask for less, use another class, or have the quota raised";
    quotas::check(review, pod, &Check { rule: &EXCEEDED, field: CLASS_FIELD, help }, Quota::has_class_scope);
}
