//! The two ways to lay out an instance's memory.

use wasmtime::Config;

/// How an instance's memory lies in the address space. Code is compiled for one layout.
// One cannot serve for both: `Reserved` does not start under `ulimit -v`, and with `Compact` a review
// of tests/bench/review.json takes 41% more instructions (447,000 against 317,000, by callgrind).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Four GiB of address space each, so that no access needs a bounds check.
    Reserved,
    /// Only what is in use: slower, but it runs under `ulimit -v`.
    Compact,
}

impl Layout {
    /// The faster layout, unless this process's address space is limited.
    pub fn for_this_process() -> Self {
        if is_address_space_limited() { Self::Compact } else { Self::Reserved }
    }

    pub(crate) fn config(self) -> Config {
        let mut config = Config::new();
        config.epoch_interruption(true).generate_address_map(false).native_unwind_info(cfg!(windows));
        if self == Self::Compact {
            config.memory_reservation(0).memory_guard_size(1 << 16).memory_reservation_for_growth(64 << 20);
        }
        config
    }
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn is_address_space_limited() -> bool {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: it only writes to `limit`.
    let status = unsafe { libc::getrlimit(libc::RLIMIT_AS, &raw mut limit) };
    status != 0 || limit.rlim_cur != libc::RLIM_INFINITY
}

#[cfg(not(target_os = "linux"))]
fn is_address_space_limited() -> bool {
    false
}
