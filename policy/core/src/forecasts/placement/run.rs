//! Places the pods of some manifests one after another, and tells why stored pods wait.

use std::hash::BuildHasher;
use std::rc::Rc;

use super::api::{Capacity, Forecast, PodForecast, Replicas, ScheduleOptions, WorkloadForecast};
use super::caveats;
use super::cluster::Cluster;
use super::incoming::Incoming;
use super::plan::{Batch, Count, Plan};
use super::report::{Reporter, key_of};
use super::scheduler::{Decision, Reasons, Scheduler};
use super::workload::Replica;
use crate::framework::api::{Failure, FailureCode};
use crate::json::Json;
use crate::kubernetes::kinds;
use crate::kubernetes::object::Object;
use crate::text::{counted, nearest};

/// How often, and on how many pairs of pod and node in all, a tight placement is played again with other choices.
const MAX_REPLAYS: u64 = 32;
const REPLAYED_PAIRS: u64 = 400_000;

pub(crate) fn schedule<'a>(
    scheduler: &'a Scheduler<'a>,
    cluster: &mut Cluster,
    manifests: &[Json<'a>],
    options: &ScheduleOptions,
) -> Result<Forecast, Failure> {
    scheduler.apply_all(cluster, manifests, &options.namespace);
    let plans = Plan::all_of(scheduler, cluster, manifests, options)?;
    let mut reporter = Reporter::new(scheduler, options);
    let mut workloads = Vec::new();
    let is_each_alone = options.independent || options.replicas == Replicas::Most;
    for together in plans.chunks(if is_each_alone { 1 } else { plans.len().max(1) }) {
        let mut run = Run::new(scheduler, Some(&mut reporter), 0);
        let mut played = run.play(cluster, together);
        if run.had_choice && run.is_tight && run.pods > 1 {
            let pairs = run.pairs;
            note_other_ends(scheduler, cluster, together, pairs, &mut played);
        }
        workloads.extend(played.into_iter().map(|played| played.forecast));
    }
    Ok(reporter.finish(cluster, workloads))
}

/// The stored pods that `targets` name as `pod/NAME`, or else all that have no node. Each is tried alone.
pub(crate) fn explain_pending<'a>(
    scheduler: &'a Scheduler<'a>,
    cluster: &mut Cluster,
    targets: &[String],
    options: &ScheduleOptions,
) -> Result<Forecast, Failure> {
    let objects = scheduler.facts.objects();
    let waits = |pod: &&Rc<Object>| {
        pod.pod().is_some_and(|facts| facts.pending.is_some())
            && !pod.terminating
            && ["", &pod.namespace].contains(&&*options.namespace)
    };
    let pods: Vec<_> = match targets {
        [] => objects.of_kind("", "Pod").filter(waits).collect(),
        _ => targets.iter().map(|target| find_pod(scheduler, target, &options.namespace)).collect::<Result<_, _>>()?,
    };
    let mut reporter = Reporter::new(scheduler, options);
    let explain = |(manifest, object): (u32, &'a Rc<Object>)| {
        let Some(template) = scheduler.pending(object) else {
            let why = match object.pod().and_then(|facts| facts.node.as_ref()) {
                Some(node) => format!("it is already scheduled on node {node}; if it has not started, see its events"),
                None => "it has finished".into(),
            };
            return WorkloadForecast {
                manifest,
                key: key_of(object),
                pods: Vec::new(),
                capacity: None,
                why_no_pods: Some(why),
                notes: Vec::new(),
            };
        };
        let batches = vec![Batch { template, count: Count::Itself }];
        let plan = Plan {
            manifest,
            key: key_of(object),
            batches,
            running: Vec::new(),
            has_own_names: false,
            is_stored_pod: true,
        };
        let mut forecast =
            cluster.trial(|cluster| Run::new(scheduler, Some(&mut reporter), 0).play_one(cluster, &plan).forecast);
        if options.suggest && forecast.pods.iter().all(|pod| pod.feasible_count > 0 && pod.diagnosis.is_none()) {
            forecast.notes.push("the pod fits now; if it stays Pending, check that the scheduler runs".into());
        }
        forecast
    };
    let workloads = (0..).zip(pods).map(explain).collect();
    Ok(reporter.finish(cluster, workloads))
}

fn find_pod<'a>(scheduler: &Scheduler<'a>, target: &str, namespace: &str) -> Result<&'a Rc<Object>, Failure> {
    let names_pods = |kind: &str| kinds::builtin("", "Pod").is_some_and(|pods| pods.answers_to(kind));
    let Some((_, name)) = target.split_once('/').filter(|(kind, _)| names_pods(kind)) else {
        return Err(Failure::input(format!("{target:?} is neither a file nor pod/NAME")));
    };
    let objects = scheduler.facts.objects();
    objects.get("", "Pod", namespace, name).ok_or_else(|| {
        let elsewhere = objects
            .of_kind("", "Pod")
            .find(|pod| &*pod.name == name)
            .map(|pod| format!("; namespace {:?} has one", pod.namespace));
        let near = || {
            nearest(name, objects.in_namespace("", "Pod", namespace).map(|pod| &*pod.name))
                .map(|near| format!("; did you mean {near:?}?"))
        };
        Failure::new(
            FailureCode::NotFound,
            format!(
                "there is no Pod {name:?} in namespace {namespace:?}{}",
                elsewhere.or_else(near).unwrap_or_default()
            ),
        )
    })
}

/// Plays again with other choices among tied and sampled nodes, and says where another number of pods fits.
fn note_other_ends<'a>(
    scheduler: &Scheduler<'a>,
    cluster: &mut Cluster,
    plans: &[Plan<'a>],
    pairs: u64,
    played: &mut [Played],
) {
    // Pods that are all alike, and need only room on their own node, fill the same room in any order.
    let mut batches = plans.iter().flat_map(|plan| &plan.batches);
    let is_plain = |batch: &Batch<'a>| {
        scheduler.pod(&batch.template, Replica::Itself).is_indifferent_to_order()
            && batch.template.controller_spec.get("volumeClaimTemplates").is_empty()
    };
    if batches.next().is_some_and(is_plain) && batches.next().is_none() {
        return;
    }
    let replays: Vec<_> = (1..=MAX_REPLAYS.min(REPLAYED_PAIRS / pairs.max(1)))
        .map(|seed| Run::new(scheduler, None, seed).play(cluster, plans))
        .collect();
    for (index, Played { forecast, fitting, is_short }) in played.iter_mut().enumerate() {
        let counts = || replays.iter().map(|replay| replay[index].fitting).chain([*fitting]);
        let (least, most) = (counts().min().unwrap_or(0), counts().max().unwrap_or(0));
        if least != most {
            forecast.notes.push(format!(
                "the scheduler picks at random among tied or sampled nodes, and with other picks {least} to {most} fit"
            ));
        } else if replays.is_empty() && *is_short {
            forecast.notes.push(
                "the scheduler picks at random among tied or sampled nodes, which can change how many fit".into(),
            );
        }
    }
}

struct Played {
    forecast: WorkloadForecast,
    /// How many pods fit without preemption.
    fitting: u32,
    /// Whether one did not.
    is_short: bool,
}

struct Run<'r, 'a> {
    scheduler: &'r Scheduler<'a>,
    /// None in a replay.
    reporter: Option<&'r mut Reporter<'a>>,
    /// 0 takes the emptiest of tied nodes, and any other picks at random.
    seed: u64,
    pods: u64,
    pairs: u64,
    had_choice: bool,
    /// Whether a pod had so few nodes that other choices might have left it none.
    is_tight: bool,
}

impl<'r, 'a> Run<'r, 'a> {
    fn new(scheduler: &'r Scheduler<'a>, reporter: Option<&'r mut Reporter<'a>>, seed: u64) -> Self {
        Self { scheduler, reporter, seed, pods: 0, pairs: 0, had_choice: false, is_tight: false }
    }

    fn play(&mut self, cluster: &mut Cluster, plans: &[Plan<'a>]) -> Vec<Played> {
        cluster.trial(|cluster| plans.iter().map(|plan| self.play_one(cluster, plan)).collect())
    }

    fn play_one(&mut self, cluster: &mut Cluster, plan: &Plan<'a>) -> Played {
        let forecast = WorkloadForecast {
            manifest: plan.manifest,
            key: plan.key.clone(),
            pods: Vec::new(),
            capacity: None,
            why_no_pods: None,
            notes: Vec::new(),
        };
        let mut played = Played { forecast, fitting: 0, is_short: false };
        if !plan.running.is_empty() && !plan.batches.iter().any(|batch| matches!(batch.count, Count::UntilFull(_))) {
            plan.running.iter().for_each(|pod| remove(cluster, pod));
            played.forecast.notes.push(format!(
                "this assumes that the new pods replace the {} running now",
                counted(plan.running.len(), "pod")
            ));
        }
        for batch in &plan.batches {
            if let Some(reporter) = &mut self.reporter {
                reporter.start_template();
                played.forecast.notes.extend(caveats::of(self.scheduler, cluster, &batch.template));
            }
            self.play_batch(cluster, plan, batch, &mut played);
        }
        played
    }

    fn play_batch(&mut self, cluster: &mut Cluster, plan: &Plan<'a>, batch: &Batch<'a>, played: &mut Played) {
        let (scheduler, template) = (self.scheduler, &batch.template);
        let numbered = |index| scheduler.pod(template, Replica::Numbered(index));
        match batch.count.clone() {
            Count::Itself => _ = self.place(cluster, plan, batch, &scheduler.pod(template, Replica::Itself), played),
            Count::Numbered(range) => {
                range.for_each(|index| _ = self.place(cluster, plan, batch, &numbered(index), played))
            }
            Count::UntilFull(mut range) => {
                let is_exhausted = !range.all(|index| self.place(cluster, plan, batch, &numbered(index), played));
                played.forecast.capacity =
                    Some(Capacity { running: plan.running.len() as u32, more: played.fitting, is_exhausted });
            }
            Count::OnePerNode => {
                let before = self.pods;
                for node in 0..cluster.nodes.len() {
                    let pod = scheduler.pod(template, Replica::OnNode(cluster, node));
                    if pod.is_meant_for(cluster, node) {
                        self.place(cluster, plan, batch, &pod, played);
                    }
                }
                played.forecast.why_no_pods =
                    (self.pods == before).then(|| "its selectors and tolerations leave no node".into());
            }
        }
    }

    /// Says whether the pod fits without preemption.
    fn place(
        &mut self,
        cluster: &mut Cluster,
        plan: &Plan<'a>,
        batch: &Batch<'a>,
        pod: &Incoming<'a>,
        played: &mut Played,
    ) -> bool {
        let (scheduler, counts_only) = (self.scheduler, matches!(batch.count, Count::UntilFull(_)));
        if plan.has_own_names && !counts_only {
            self.replace_namesake(cluster, plan, pod);
        }
        let refusal = if plan.is_stored_pod { cluster.create_claims(pod) } else { cluster.create(pod) }.err();
        let reasons = self.reporter.as_ref().map_or(Reasons::None, |reporter| reporter.reasons(counts_only));
        let decision = if refusal.is_some() { Decision::default() } else { scheduler.schedule(cluster, pod, reasons) };
        let (fits, tried) = (!decision.feasible.is_empty(), pod.only_node.map_or(cluster.nodes.len(), |_| 1));
        (self.pods, self.pairs) = (self.pods + 1, self.pairs + tried as u64);
        self.is_tight |= decision.feasible.len() <= 3.max(tried / 2);
        let eviction = decision.preemptions.as_ref().map(|found| found.best[self.pick(found.best.len())].clone());
        let node = self.pick_node(cluster, pod, &decision).or(eviction.as_ref().map(|eviction| eviction.node));
        if let Some(reporter) = self.reporter.as_mut().filter(|_| !(counts_only && fits && played.fitting > 0)) {
            let forecast = PodForecast {
                refusal,
                tried: tried as u32,
                assumed: node.map(|node| node as u32),
                ..PodForecast::default()
            };
            played.forecast.pods.push(reporter.describe(cluster, &batch.template, pod, decision, reasons, forecast));
        }
        eviction.iter().flat_map(|eviction| &eviction.victims).for_each(|&victim| cluster.remove(victim));
        node.into_iter().for_each(|node| _ = scheduler.bind(cluster, pod, node));
        played.fitting += u32::from(fits);
        played.is_short |= !fits;
        fits
    }

    /// A pod does not stand in its own way.
    fn replace_namesake(&self, cluster: &mut Cluster, plan: &Plan<'a>, pod: &Incoming<'a>) {
        let Object { namespace, name, .. } = &*pod.object;
        let waiting = self.scheduler.facts.objects().get("", "Pod", namespace, name).filter(|stored| {
            stored.pod().is_some_and(|facts| facts.pending.is_some())
                && !plan.running.iter().any(|own| Rc::ptr_eq(own, stored))
        });
        match (cluster.pod_named(namespace, name), waiting) {
            (Some(bound), _) => cluster.remove(bound),
            (None, Some(waiting)) if !plan.is_stored_pod => cluster.remove_pending(waiting),
            _ => {}
        }
    }

    /// One of `choices` positions.
    fn pick(&mut self, choices: usize) -> usize {
        self.had_choice |= choices > 1;
        if self.seed == 0 {
            return 0;
        }
        (foldhash::quality::FixedState::with_seed(self.seed).hash_one((self.pods, choices as u64)) % choices as u64)
            as usize
    }

    fn pick_node(&mut self, cluster: &Cluster, pod: &Incoming<'_>, decision: &Decision) -> Option<usize> {
        let Decision { feasible, best, ranking, .. } = decision;
        best.first()?;
        let position = self.pick(if decision.is_sampled { feasible.len() } else { best.len() });
        if self.seed == 0 {
            return best.iter().copied().min_by_key(|&node| cluster.nodes[node].pods.len());
        }
        if !decision.is_sampled {
            return Some(best[position]);
        }
        let sample =
            (position..).take(pod.demands.profile.sample_size(cluster.nodes.len())).map(|index| index % feasible.len());
        sample.max_by_key(|&index| ranking.totals[index]).map(|index| feasible[index])
    }
}

fn remove(cluster: &mut Cluster, pod: &Object) {
    match cluster.pod_named(&pod.namespace, &pod.name) {
        Some(bound) => cluster.remove(bound),
        None => cluster.remove_pending(pod),
    }
}
