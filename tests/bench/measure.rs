//! Taking medians, and printing them as rows of the table.

use std::process::{Command, Stdio};
use std::time::Instant;

pub(crate) fn quantile(samples: &mut [f64], share: f64) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[((samples.len() - 1) as f64 * share).round() as usize]
}

pub(crate) fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    quantile(&mut samples.into_iter().collect::<Vec<_>>(), 0.5)
}

pub(crate) fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed().as_secs_f64()
}

/// The median seconds for one call of each contender. They take turns, so that noise hits all alike.
pub(crate) fn race<const N: usize>(
    rounds: usize,
    calls: usize,
    mut contenders: [&mut dyn FnMut(usize); N],
) -> [f64; N] {
    let mut samples = [(); N].map(|()| Vec::new());
    for round in 0..rounds {
        for (contender, samples) in contenders.iter_mut().zip(&mut samples) {
            samples.push(seconds(|| (0..calls).for_each(|call| contender(round * calls + call))) / calls as f64);
        }
    }
    samples.map(median)
}

pub(crate) struct Usage {
    pub(crate) wall: f64,
    pub(crate) cpu: f64,
    pub(crate) peak_memory: f64,
}

/// Runs a program that must succeed.
pub(crate) fn usage_of(command: &mut Command) -> Usage {
    usage_exiting(command, 0)
}

#[allow(unsafe_code, clippy::zombie_processes, reason = "only wait4 gives one child's usage")]
pub(crate) fn usage_exiting(command: &mut Command, code: i32) -> Usage {
    let start = Instant::now();
    let child = command.stdout(Stdio::null()).spawn().unwrap();
    let mut status = 0;
    // SAFETY: rusage is plain data, and both pointers are to locals.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
        usage
    };
    assert!(libc::WIFEXITED(status) && libc::WEXITSTATUS(status) == code, "{command:?} ended with {status:#x}");
    let cpu = [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6).sum();
    Usage { wall: start.elapsed().as_secs_f64(), cpu, peak_memory: usage.ru_maxrss as f64 * 1024.0 }
}

#[derive(Clone, Copy)]
pub(crate) enum Unit {
    Seconds,
    Bytes,
    /// The one unit of which more is better.
    PerSecond,
}

impl Unit {
    pub(crate) fn show(self, amount: f64) -> String {
        match self {
            Self::Seconds if amount < 1e-3 => format!("{:.1} µs", amount * 1e6),
            Self::Seconds if amount < 1.0 => format!("{:.2} ms", amount * 1e3),
            Self::Seconds => format!("{amount:.2} s"),
            Self::Bytes if amount < 1e4 => format!("{:.1} KB", amount / 1e3),
            Self::Bytes if amount < 2e6 => format!("{:.0} KB", amount / 1e3),
            Self::Bytes => format!("{:.1} MB", amount / 1e6),
            Self::PerSecond => format!("{amount:.0}/s"),
        }
    }
}

fn times(ratio: f64) -> String {
    if ratio < 0.3 { format!("1/{:.0}", 1.0 / ratio) } else { format!("{ratio:.2}×") }
}

pub(crate) fn row(measure: &str, against: &str, unit: Unit, [ours, theirs]: [f64; 2], must: f64, aim: Option<f64>) {
    let ratio = ours / theirs;
    let reaches = |target: f64| if matches!(unit, Unit::PerSecond) { ratio >= target } else { ratio <= target };
    let standing = match (reaches(must), aim.is_none_or(reaches)) {
        (false, _) => "**missed**",
        (true, false) => "met; aim missed",
        (true, true) => "met",
    };
    let (ours, theirs, aim) = (unit.show(ours), unit.show(theirs), aim.map(times).unwrap_or_default());
    println!("| {measure} | {ours} | {against}: {theirs} | {} | {} | {aim} | {standing} |", times(ratio), times(must));
}

/// A figure that has no target.
pub(crate) fn figure(measure: &str, value: &str) {
    println!("| {measure} | {value} | | | | | |");
}
