//! Previewing a Policy, auditing, and loading many Policies, each at two sizes.

use std::io::Write;

use serde_json::json;

use crate::measure::{Unit, Usage, row, usage_exiting};
use crate::running::app;
use crate::support::cli::{Scratch, tool};
use crate::support::objects::{named, pod, policy};

fn run(scratch: &Scratch, arguments: &str, code: i32) -> Usage {
    usage_exiting(tool("usher").args(arguments.split(' ')).current_dir(scratch.path("")), code)
}

pub(crate) fn as_the_cluster_grows() {
    let scratch = Scratch::new();
    // The new one denies a tenth of the workloads.
    for (file, max) in [("old.json", 99), ("new.json", 89)] {
        scratch.write_list(file, &[policy(json!({"numericLabels": [{"key": "tier", "max": max}]}))]);
    }
    let commands = [("preview-policy", "new.json -b old.json -o json", 1), ("audit", "-b new.json", 0)];
    let [small, large] = [1_500, 15_000].map(|workloads| {
        // One at a time, since a child's peak memory starts at its parent's.
        let mut file = std::io::BufWriter::new(std::fs::File::create(scratch.path("cluster.json")).unwrap());
        (0..workloads).flat_map(|index| app(index, 10, 5000)).for_each(|object| writeln!(file, "{object}").unwrap());
        drop(file);
        commands.map(|(command, arguments, code)| {
            run(&scratch, &format!("{command} {arguments} --cluster=cluster.json"), code)
        })
    });
    for ((command, ..), (small, large)) in commands.into_iter().zip(small.into_iter().zip(large)) {
        let measure = format!("`{command}` on 150,000 pods of 15,000 workloads, CPU for each");
        row(&measure, "a tenth of that", Unit::Seconds, [large.cpu / 150_000.0, small.cpu / 15_000.0], 1.5, None);
        row("the same, peak memory", "the limit", Unit::Bytes, [large.peak_memory, 500e6], 1.0, None);
    }

    scratch.write("pod.json", pod(json!({})).to_string());
    let loading = [10_000, 1_000].map(|count| {
        let of_team = |index: usize| {
            let name = format!("team-{index}");
            named(
                &name,
                policy(json!({"priority": {"namespaces": [{"names": [name], "allowed": ["system-node-critical"]}]}})),
            )
        };
        scratch.write_list("policies.json", &(0..count).map(of_team).collect::<Vec<_>>());
        run(&scratch, "check pod.json -b policies.json", 0).cpu / count as f64
    });
    row("loading 10,000 Policies, CPU for each", "1,000", Unit::Seconds, loading, 1.5, None);
}
