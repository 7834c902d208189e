//! kube-scheduler: where it can put a pod, where it would, and whom it would preempt.
//!
//! A simulation drives two values. A [`cluster::Cluster`] is the state, and is built once from the loaded objects.
//! A [`scheduler::Scheduler`] makes pods and decides about them. `engine/scheduling.rs` hands out both, inside a
//! trial, and `run.rs` is the simulation behind `usher place`. Nodes and bound pods are positions in
//! `cluster.nodes` and `cluster.pods`.
//!
//! | to | call |
//! | --- | --- |
//! | read a manifest or a stored workload | `scheduler.workload(json, namespace)` |
//! | run a template through its controller and admission, once | `scheduler.template(&workload, pod, revision)` |
//! | the same for a loaded pod that has no node | `scheduler.pending(&object)` |
//! | make one pod of it | `scheduler.pod(&template, replica)` |
//! | create that pod and its claims, unless a Policy or a quota refuses | `cluster.create(&pod)` |
//! | get feasible and best nodes, reasons and preemption | `scheduler.schedule(&cluster, &pod, reasons)` |
//! | bind it, and give its claims their volumes | `scheduler.bind(&mut cluster, &pod, node)` |
//! | delete a pod, which frees its quota | `cluster.remove(position)` or `cluster.remove_pending(&object)` |
//! | cordon a node | `cluster.set_cordoned(node, true)` |
//! | count a claim, volume, class or Service that is applied too | `scheduler.apply_all(&mut cluster, manifests, namespace)` |
//! | try something and undo it, at the cost of what was changed | `cluster.trial(play)` |
//!
//! `schedule` changes nothing: to preempt, remove the victims and bind. Keep a template for as long as its pods are
//! needed, also across trials, since its pods share what has been worked out about each node.
#![allow(clippy::indexing_slicing, reason = "every index is handed out by the cluster's own tables")]

pub(crate) mod api;
mod budgets;
mod caveats;
mod claims;
pub(crate) mod cluster;
mod counts;
mod filter;
pub(crate) mod first_release;
pub(crate) mod incoming;
mod plan;
mod pod_index;
pub(crate) mod preempt;
mod profile;
mod quotas;
mod reasons;
pub(crate) mod remedies;
mod report;
pub(crate) mod run;
pub(crate) mod scheduler;
mod score;
mod selector_index;
mod sharing;
mod spread;
mod storage;
mod suggest;
pub(crate) mod workload;
