//! From the scheduler's decisions to the answer of a call.

use super::api::{
    Detail, Forecast, PluginScores, PodForecast, Preemption, Rejection, ScheduleOptions, WorkloadForecast,
};
use super::cluster::Cluster;
use super::incoming::Incoming;
use super::preempt::{FULL_SEARCH, Preemptions};
use super::scheduler::{Decision, Reasons, Scheduler};
use super::suggest;
use super::workload::Template;
use crate::collections::Map;
use crate::framework::api::ObjectKey;
use crate::kubernetes::object::Object;
use crate::text::counted;

/// A summary lists the nodes for a template's first pod, and for so many that do not fit.
const MISFITS_IN_SUMMARY: usize = 8;

pub(super) struct Reporter<'a> {
    scheduler: &'a Scheduler<'a>,
    detail: Detail,
    suggests: bool,
    /// The distinct reasons for rejection, so that many nodes can share one.
    causes: Vec<String>,
    cause_numbers: Map<String, u32>,
    /// Of the current template.
    described: usize,
    misfits: usize,
}

pub(super) fn key_of(object: &Object) -> ObjectKey {
    let [api_version, kind, namespace, name] =
        [&object.api_version, &object.kind, &object.namespace, &object.name].map(ToString::to_string);
    ObjectKey { api_version, kind, namespace, name }
}

impl<'a> Reporter<'a> {
    pub(super) fn new(scheduler: &'a Scheduler<'a>, options: &ScheduleOptions) -> Self {
        Self {
            scheduler,
            detail: options.detail,
            suggests: options.suggest,
            causes: Vec::new(),
            cause_numbers: Map::default(),
            described: 0,
            misfits: 0,
        }
    }

    pub(super) fn start_template(&mut self) {
        (self.described, self.misfits) = (0, 0);
    }

    /// What to ask the scheduler for the next pod. Of a count of replicas, only the first and the last are described.
    pub(super) fn reasons(&self, counts_only: bool) -> Reasons {
        if self.described > 0 && (counts_only || self.detail == Detail::Summary) {
            Reasons::None
        } else {
            self.when_listed()
        }
    }

    fn when_listed(&self) -> Reasons {
        if self.detail == Detail::Reasons { Reasons::Details } else { Reasons::Causes }
    }

    /// Completes `forecast`. `given` is what the decision was asked for.
    pub(super) fn describe(
        &mut self,
        cluster: &mut Cluster,
        template: &Template<'a>,
        pod: &Incoming<'a>,
        mut decision: Decision,
        given: Reasons,
        mut forecast: PodForecast,
    ) -> PodForecast {
        let fits = !decision.feasible.is_empty();
        self.described += 1;
        self.misfits += usize::from(!fits);
        let is_listed = given != Reasons::None || (!fits && self.misfits <= MISFITS_IN_SUMMARY);
        forecast.name = pod.object.name.to_string();
        (forecast.priority, forecast.qos) = (pod.facts.priority, pod.facts.usage.qos.name().into());
        forecast.feasible_count = decision.feasible.len() as u32;
        if let Some(refusal) = &forecast.refusal {
            let (cause, detail) = (
                self.number("refused at admission"),
                if self.when_listed() == Reasons::Details { refusal } else { "" },
            );
            let nodes = pod.only_node.map_or(0..cluster.nodes.len(), |node| node..node + 1).filter(|_| is_listed);
            forecast.rejected =
                nodes.map(|node| Rejection { node: node as u32, cause, detail: detail.into() }).collect();
            return forecast;
        }
        if is_listed && given == Reasons::None {
            decision = self.scheduler.schedule(cluster, pod, self.when_listed());
        }
        forecast.notes = std::mem::take(&mut decision.notes);
        forecast.preemption =
            decision.preemptions.as_ref().map(|found| preemption(cluster, found, &mut forecast.notes));
        if let Some(wait) = decision.wait_for_victims.take() {
            // Callers that ask for no advice read only the notes.
            forecast.notes.push(wait.clone());
            forecast.diagnosis = Some(wait);
        } else if self.suggests && ((!fits && self.misfits == 1) || (pod.is_gated() && self.described == 1)) {
            forecast.diagnosis = suggest::diagnosis(self.scheduler, cluster, pod);
            forecast.suggestions = suggest::suggestions(self.scheduler, cluster, template, pod, &mut forecast.notes);
        }
        if let Some(name) = pod.demands.other_scheduler.filter(|_| self.suggests && !pod.is_gated()) {
            forecast.diagnosis = Some(format!("it waits for the scheduler {name:?}; check that this scheduler runs"));
        }
        if is_listed {
            self.list_nodes(cluster, pod, decision, &mut forecast);
        }
        forecast
    }

    fn list_nodes(&mut self, cluster: &Cluster, pod: &Incoming<'_>, decision: Decision, forecast: &mut PodForecast) {
        let (profile, positions) =
            (&pod.demands.profile, |nodes: Vec<usize>| nodes.into_iter().map(|node| node as u32).collect());
        if decision.is_sampled && self.described == 1 {
            let sample = profile.sample_size(cluster.nodes.len());
            forecast.notes.push(format!(
                "the scheduler scores only {sample} of the feasible nodes, so it may pick \
                one that is not among the best"
            ));
        }
        let numbers: Vec<_> = decision.causes.iter().map(|cause| self.number(cause)).collect();
        forecast.rejected = decision.rejected;
        forecast.rejected.iter_mut().for_each(|rejection| rejection.cause = numbers[rejection.cause as usize]);
        (forecast.feasible, forecast.best) = (positions(decision.feasible), positions(decision.best));
        forecast.totals = decision.ranking.totals;
        let scores = decision.ranking.scores.into_iter();
        forecast.scores = scores
            .map(|(plugin, scores)| PluginScores { plugin: plugin.name(), weight: profile.weight(plugin), scores })
            .collect();
    }

    fn number(&mut self, cause: &str) -> u32 {
        *self.cause_numbers.entry(cause.into()).or_insert_with(|| {
            self.causes.push(cause.into());
            self.causes.len() as u32 - 1
        })
    }

    pub(super) fn finish(self, cluster: &Cluster, workloads: Vec<WorkloadForecast>) -> Forecast {
        Forecast {
            nodes: cluster.nodes.iter().map(|node| node.object.name.to_string()).collect(),
            causes: self.causes,
            workloads,
        }
    }
}

fn preemption(
    cluster: &Cluster,
    Preemptions { best, candidates }: &Preemptions,
    notes: &mut Vec<String>,
) -> Preemption {
    let chosen = &best[0];
    if *candidates > FULL_SEARCH {
        notes.push(format!(
            "preemption works on more than {FULL_SEARCH} nodes, of which the scheduler tries only a \
            sample, so it may pick another"
        ));
    } else if best.len() > 1 {
        notes.push("several nodes tie for preemption, and the scheduler may pick any of them".into());
    }
    if chosen.violations() > 0 {
        notes.push(format!("the preemption breaks a disruption budget for {}", counted(chosen.violations(), "victim")));
    }
    Preemption {
        node: chosen.node as u32,
        victims: chosen.victims.iter().map(|&victim| cluster.pods[victim].object.qualified_name()).collect(),
    }
}
