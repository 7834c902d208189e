//! The scheduler's default profile, and what a KubeSchedulerConfiguration changes of it.

use std::rc::Rc;

use crate::framework::api::Failure;
use crate::json::Json;
use crate::kubernetes::node::{HOSTNAME_LABEL, ZONE_LABEL};

pub(super) const DEFAULT_SCHEDULER: &str = "default-scheduler";

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Plugin {
    TaintToleration,
    NodeAffinity,
    PodTopologySpread,
    InterPodAffinity,
    NodeResourcesFit,
    NodeResourcesBalancedAllocation,
    ImageLocality,
}

impl Plugin {
    pub(super) const ALL: [Self; 7] = [
        Self::TaintToleration,
        Self::NodeAffinity,
        Self::PodTopologySpread,
        Self::InterPodAffinity,
        Self::NodeResourcesFit,
        Self::NodeResourcesBalancedAllocation,
        Self::ImageLocality,
    ];

    pub(super) fn name(self) -> String {
        format!("{self:?}")
    }

    fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|plugin| plugin.name() == name)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strategy {
    LeastAllocated,
    MostAllocated,
}

pub(super) struct Profile<'a> {
    pub(super) name: &'a str,
    /// In the order of `Plugin::ALL`. A plugin that is off has 0.
    weights: [u32; 7],
    pub(super) strategy: Strategy,
    pub(super) scored_resources: Vec<(&'a str, i64)>,
    /// The constraints for pods that have none, as JSON.
    pub(super) default_spread: String,
    pub(super) has_system_spread: bool,
    pub(super) hard_affinity_weight: i64,
    /// 0 leaves it to the size of the cluster.
    percentage_to_score: usize,
    /// What the configuration changes that is not modelled.
    pub(super) notes: Vec<String>,
}

impl<'a> Profile<'a> {
    pub(super) fn stock() -> Self {
        let spread = format!(
            r#"[{{"topologyKey":"{HOSTNAME_LABEL}","maxSkew":3}},{{"topologyKey":"{ZONE_LABEL}","maxSkew":5}}]"#
        );
        Self {
            name: DEFAULT_SCHEDULER,
            weights: [3, 2, 2, 2, 1, 1, 1],
            strategy: Strategy::LeastAllocated,
            scored_resources: vec![("cpu", 1), ("memory", 1)],
            default_spread: spread,
            has_system_spread: true,
            hard_affinity_weight: 1,
            percentage_to_score: 0,
            notes: Vec::new(),
        }
    }

    pub(super) fn weight(&self, plugin: Plugin) -> u32 {
        self.weights[plugin as usize]
    }

    /// After how many feasible nodes the scheduler stops looking (`numFeasibleNodesToFind`).
    pub(super) fn sample_size(&self, nodes: usize) -> usize {
        let percentage = match self.percentage_to_score {
            0 => 50_usize.saturating_sub(nodes / 125).max(5),
            set => set,
        };
        (nodes * percentage / 100).max(100)
    }

    /// The profiles of a KubeSchedulerConfiguration. Never empty.
    pub(super) fn all_of(configuration: Json<'a>) -> Result<Vec<Rc<Self>>, Failure> {
        let [api_version, kind] = ["apiVersion", "kind"].map(|field| configuration.get(field).text());
        if (api_version, kind) != ("kubescheduler.config.k8s.io/v1", "KubeSchedulerConfiguration") {
            return Err(invalid(format!(
                "it is {api_version} {kind}, and not kubescheduler.config.k8s.io/v1 KubeSchedulerConfiguration"
            )));
        }
        let written: Vec<_> = configuration.get("profiles").items().collect();
        let read = |json: Json<'a>| {
            let mut profile = Self::stock();
            profile.read(configuration, json)?;
            Ok(Rc::new(profile))
        };
        if written.is_empty() { Ok(vec![read(Json::default())?]) } else { written.into_iter().map(read).collect() }
    }

    fn read(&mut self, configuration: Json<'a>, json: Json<'a>) -> Result<(), Failure> {
        const PERCENTAGE: &str = "percentageOfNodesToScore";
        #[rustfmt::skip]
        const OF_NO_BEARING: [&str; 10] = [
            "apiVersion", "kind", "clientConnection", "leaderElection", "parallelism", "enableProfiling",
            "enableContentionProfiling", "podInitialBackoffSeconds", "podMaxBackoffSeconds", "delayCacheUntilActive",
        ];
        self.note_others(configuration, &[&OF_NO_BEARING[..], &["profiles", PERCENTAGE]].concat());
        self.note_others(json, &["schedulerName", "plugins", "pluginConfig", PERCENTAGE]);
        self.name = json.get("schedulerName").non_empty().unwrap_or(DEFAULT_SCHEDULER);
        self.percentage_to_score =
            number(json.get(PERCENTAGE).if_set().unwrap_or(configuration.get(PERCENTAGE)), 100)?.unwrap_or(0) as usize;
        self.note_others(json.get("plugins"), &["multiPoint", "score"]);
        for point in ["multiPoint", "score"] {
            self.read_plugins(json.at(&["plugins", point]))?;
        }
        json.get("pluginConfig")
            .items()
            .try_for_each(|entry| self.read_arguments(entry.get("name").text(), entry.get("args")))
    }

    fn read_plugins(&mut self, point: Json<'a>) -> Result<(), Failure> {
        self.note_others(point, &["enabled", "disabled"]);
        let is_enabled = |name: &str| point.get("enabled").items().any(|entry| entry.get("name").text() == name);
        for entry in point.get("disabled").items() {
            let name = entry.get("name").text();
            Plugin::ALL
                .into_iter()
                .filter(|plugin| name == "*" || name == plugin.name())
                .for_each(|plugin| self.weights[plugin as usize] = 0);
            // Off at every point, a plugin stops filtering too.
            let only_scores =
                matches!(Plugin::named(name), Some(Plugin::ImageLocality | Plugin::NodeResourcesBalancedAllocation));
            if point.key() == "multiPoint" && !only_scores && !is_enabled(name) {
                self.notes.push(format!(
                    "not modelled: the scheduler configuration disables {name}, whose filters usher still applies"
                ));
            }
        }
        for entry in point.get("enabled").items() {
            match Plugin::named(entry.get("name").text()) {
                Some(plugin) => {
                    self.weights[plugin as usize] = number(entry.get("weight"), 1_000_000)?.unwrap_or(1).max(1) as u32
                }
                None => self
                    .notes
                    .push(format!("not modelled: the scheduler configuration enables {}", entry.get("name").text())),
            }
        }
        Ok(())
    }

    fn read_arguments(&mut self, plugin: &str, arguments: Json<'a>) -> Result<(), Failure> {
        let modelled: &[&str] = match Plugin::named(plugin) {
            Some(Plugin::NodeResourcesFit) => {
                let strategy = arguments.get("scoringStrategy");
                self.note_others(strategy, &["type", "resources"]);
                match strategy.get("type").text() {
                    "MostAllocated" => self.strategy = Strategy::MostAllocated,
                    "" | "LeastAllocated" => {}
                    "RequestedToCapacityRatio" => self.note(strategy.get("type")),
                    other => {
                        return Err(invalid(format!(
                            "the scoring strategy {other:?} is not LeastAllocated, MostAllocated or RequestedToCapacityRatio"
                        )));
                    }
                }
                if !strategy.get("resources").is_empty() {
                    let weighed = |json: Json<'a>| {
                        Ok((json.get("name").text(), number(json.get("weight"), 100)?.unwrap_or(1).max(1)))
                    };
                    self.scored_resources =
                        strategy.get("resources").items().map(weighed).collect::<Result<_, Failure>>()?;
                }
                &["scoringStrategy"]
            }
            Some(Plugin::PodTopologySpread) => {
                if arguments.get("defaultingType").text() == "List" {
                    (self.default_spread, self.has_system_spread) =
                        (arguments.get("defaultConstraints").compact(), false);
                } else if !arguments.get("defaultConstraints").is_empty() {
                    return Err(invalid("defaultConstraints needs defaultingType: List".into()));
                }
                &["defaultingType", "defaultConstraints"]
            }
            Some(Plugin::InterPodAffinity) => {
                self.hard_affinity_weight = number(arguments.get("hardPodAffinityWeight"), 100)?.unwrap_or(1);
                &["hardPodAffinityWeight"]
            }
            _ => &[],
        };
        self.note_others(arguments, &[modelled, &["apiVersion", "kind"]].concat());
        Ok(())
    }

    fn note_others(&mut self, holder: Json<'_>, known: &[&str]) {
        let is_blank = |member: Json<'_>| matches!(&*member.compact(), "null" | "{}" | "[]" | "false");
        holder
            .members()
            .filter(|&member| !known.contains(&member.key()) && !is_blank(member))
            .for_each(|member| self.note(member));
    }

    fn note(&mut self, field: Json<'_>) {
        self.notes.push(format!("not modelled: {} in the scheduler configuration", field.path().dotted));
    }
}

fn number(json: Json<'_>, most: i64) -> Result<Option<i64>, Failure> {
    match json.as_i64().filter(|number| (0..=most).contains(number)) {
        None if json.is_set() => {
            Err(invalid(format!("{} is {json}, and has to be a whole number from 0 to {most}", json.path().dotted)))
        }
        number => Ok(number),
    }
}

fn invalid(why: String) -> Failure {
    Failure::input(format!("the scheduler configuration cannot be used: {why}"))
}
