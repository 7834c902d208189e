//! `usher check` beside conftest.

use std::io::Write;

use serde_json::json;

use crate::measure::{Unit, Usage, median, row, usage_of};
use crate::support::cli::{Scratch, tool};
use crate::support::objects::{deployment, merged};
use crate::support::recorded::repository;
use crate::work;

/// One at a time, to keep this process small: a child's peak memory starts at its parent's.
fn write_deployments(scratch: &Scratch, name: &str, count: usize) {
    let mut file = std::io::BufWriter::new(std::fs::File::create(scratch.path(name)).unwrap());
    for index in 0..count {
        let template = merged(work::plain_pod(index), json!({"metadata": {"generateName": null, "namespace": null}}));
        let object =
            merged(deployment(&template), json!({"metadata": {"name": format!("web-{index}"), "namespace": "shop"}}));
        write!(file, "---\n{}", usher_manifest::to_yaml(&object.to_string()).unwrap()).unwrap();
    }
}

pub(crate) fn beside_conftest() {
    let (scratch, inputs) = (Scratch::new(), repository().join("tests/bench"));
    write_deployments(&scratch, "many.yaml", 4000);
    write_deployments(&scratch, "one.yaml", 1);
    let contenders = [("usher", "check", "--bundle", "bundle.json"), ("conftest", "test", "--policy", "peer.rego")];
    let compare = |file: &str, runs: usize| -> Vec<[Usage; 2]> {
        let run = |(program, command, flag, policy): (&str, &str, &str, &str)| {
            // A home of its own, so that every run is a first one.
            let home = Scratch::new();
            usage_of(
                tool(program)
                    .args([command, flag])
                    .arg(inputs.join(policy))
                    .arg(scratch.path(file))
                    .env("HOME", home.path(""))
                    .current_dir(home.path("")),
            )
        };
        (0..runs).map(|_| contenders.map(run)).collect()
    };
    let medians =
        |runs: &[[Usage; 2]], of: fn(&Usage) -> f64| [0, 1].map(|side| median(runs.iter().map(|run| of(&run[side]))));
    let on_many = |binary: &std::path::Path| {
        let mut command = std::process::Command::new(binary);
        usage_of(command.args(["check", "--bundle"]).arg(inputs.join("bundle.json")).arg(scratch.path("many.yaml")))
    };
    let binaries = [repository().join("target/image/usher"), crate::support::cli::USHER.into()];
    let linked: Vec<_> = (0..9).map(|_| binaries.each_ref().map(|binary| on_many(binary))).collect();
    row(
        "the static binary on 4,000 Deployments, CPU",
        "the usual one",
        Unit::Seconds,
        medians(&linked, |usage| usage.cpu),
        1.1,
        None,
    );

    let (many, one) = (compare("many.yaml", 3), compare("one.yaml", 31));
    row(
        "`usher check`, 4,000 Deployments, CPU",
        "conftest",
        Unit::Seconds,
        medians(&many, |usage| usage.cpu),
        1.0 / 25.0,
        Some(0.01),
    );
    row(
        "the same, peak memory",
        "conftest",
        Unit::Bytes,
        medians(&many, |usage| usage.peak_memory),
        0.1,
        Some(1.0 / 25.0),
    );
    row(
        "`usher check`, one file, first run",
        "conftest",
        Unit::Seconds,
        medians(&one, |usage| usage.wall),
        0.2,
        Some(0.1),
    );
}
