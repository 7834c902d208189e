//! usher beside its peers. Every figure is a ratio of medians taken in one run, with the limits on.
//!
//!     .ci/bench [SECTION...]
#![allow(clippy::unwrap_used, clippy::panic)]

mod check;
mod cluster;
mod disruption;
mod limits;
mod measure;
mod policies;
mod preemption;
mod review;
mod running;
mod scale;
mod serve;
#[path = "../support/mod.rs"]
mod support;
mod work;

const CHILD: &str = "USHER_BENCH_SECTION";

const SECTIONS: [(&str, fn()); 11] = [
    ("review", review::through_the_component),
    ("kubewarden", review::in_kubewarden),
    ("check", check::beside_conftest),
    ("webhook", serve::beside_a_constant),
    ("apiserver", cluster::beside_an_admission_policy),
    ("scheduler", cluster::beside_the_scheduler),
    ("scale", scale::at_the_limits_of_kubernetes),
    ("preemption", preemption::as_the_work_grows),
    ("policies", policies::as_the_cluster_grows),
    ("limits", limits::past_and_below_them),
    ("soak", serve::memory_over_a_million_reviews),
];

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    if wanted == [serve::CONSTANT_SERVER] {
        return serve::serve_a_constant();
    }
    let names = SECTIONS.map(|(name, _)| name);
    assert!(wanted.iter().all(|name| names.contains(&&**name)), "the sections are {names:?}");
    if wanted.len() == 1 && std::env::var_os(CHILD).is_some() {
        return SECTIONS.iter().filter(|(name, _)| *name == wanted[0]).for_each(|(_, run)| run());
    }
    println!("| measure | usher | against | ratio | must | aim | |\n| --- | --- | --- | --- | --- | --- | --- |");
    // A process for each section, since a child's peak memory starts at that of its parent.
    for name in names.iter().filter(|name| wanted.is_empty() || wanted.iter().any(|wanted| wanted == *name)) {
        assert!(
            std::process::Command::new(std::env::current_exe().unwrap())
                .arg(name)
                .env(CHILD, "1")
                .status()
                .unwrap()
                .success()
        );
    }
}
