//! Where kube-scheduler can put a pod, and whom it would preempt.

pub(crate) mod model;
