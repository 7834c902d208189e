//! Compiling the component, ahead of time or now.

use std::time::Duration;

use wasmtime::component::Linker;
use wasmtime::{Config, Engine};

use crate::Error;
use crate::bindings::PolicyPre;
use crate::instance::Budget;

const INTERFACE: &str = "usher:policy/engine@0.1.0";

/// How often running calls are checked against their time limit.
pub(crate) const TICK: Duration = Duration::from_millis(20);

/// How an instance's memory lies in the address space. Code is compiled for one layout.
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
        let limits = std::fs::read_to_string("/proc/self/limits").unwrap_or_default();
        let limit = limits.lines().find_map(|line| line.strip_prefix("Max address space"));
        if limit.is_some_and(|limit| !limit.trim_start().starts_with("unlimited")) {
            Self::Compact
        } else {
            Self::Reserved
        }
    }

    fn config(self) -> Config {
        let mut config = Config::new();
        config.epoch_interruption(true).generate_address_map(false).native_unwind_info(cfg!(windows));
        if self == Self::Compact {
            config.memory_reservation(0).memory_guard_size(1 << 16).memory_reservation_for_growth(64 << 20);
        }
        config
    }
}

/// The compiled component. Clones share it.
#[derive(Clone)]
pub struct Component(pub(crate) PolicyPre<Budget>);

fn invalid(cause: wasmtime::Error) -> Error {
    Error::Invalid(cause.into())
}

impl Component {
    /// Compiles `usher.wasm` for this machine, which takes seconds.
    pub fn compile(wasm: &[u8]) -> Result<Self, Error> {
        if wasm.starts_with(b"\0asm\x01\0\0\0") {
            return Err(Error::Invalid("it is a core module, as usher.kubewarden.wasm is; use usher.wasm".into()));
        }
        let engine = Engine::new(&Layout::for_this_process().config()).map_err(invalid)?;
        Self::link(&wasmtime::component::Component::from_binary(&engine, wasm).map_err(invalid)?)
    }

    /// Compiles for a baseline CPU of a target triple, for [`Component::from_precompiled`].
    pub fn precompile(wasm: &[u8], target: &str, layout: Layout) -> Result<Vec<u8>, Error> {
        let mut config = layout.config();
        config.target(target).map_err(invalid)?;
        if target.starts_with("x86_64") {
            for flag in ["has_sse3", "has_ssse3", "has_sse41", "has_sse42", "has_popcnt"] {
                #[allow(unsafe_code)]
                // SAFETY: loading checks these x86-64-v2 features against the CPU.
                unsafe {
                    config.cranelift_flag_enable(flag);
                }
            }
        }
        Engine::new(&config).and_then(|engine| engine.precompile_component(wasm)).map_err(invalid)
    }

    /// Loads precompiled code. It fails if that does not fit this CPU, layout or wasmtime.
    ///
    /// # Safety
    ///
    /// `code` is run as it is, so it must be the unchanged output of [`Component::precompile`].
    #[allow(unsafe_code)]
    pub unsafe fn from_precompiled(code: &[u8], layout: Layout) -> Result<Self, Error> {
        let engine = Engine::new(&layout.config()).map_err(invalid)?;
        // SAFETY: the caller vouches for the bytes.
        Self::link(&unsafe { wasmtime::component::Component::deserialize(&engine, code) }.map_err(invalid)?)
    }

    fn link(component: &wasmtime::component::Component) -> Result<Self, Error> {
        let engine = component.engine();
        // The linker is empty: a component that imports anything is refused.
        let unlinked = Linker::new(engine).instantiate_pre(component).map_err(invalid)?;
        let linked = PolicyPre::new(unlinked).map_err(|cause| {
            let exports =
                component.component_type().exports(engine).map(|(name, _)| name.to_owned()).collect::<Vec<_>>();
            let found = if exports.is_empty() { "nothing".into() } else { exports.join(", ") };
            Error::Incompatible { needed: INTERFACE, found, cause: cause.into() }
        })?;
        start_clock(engine)?;
        Ok(Self(linked))
    }
}

/// Advances the epoch for as long as the engine lives.
fn start_clock(engine: &Engine) -> Result<(), Error> {
    let engine = engine.weak();
    let tick = move || {
        while engine.upgrade().map(|engine| engine.increment_epoch()).is_some() {
            std::thread::sleep(TICK);
        }
    };
    let clock = std::thread::Builder::new().name("usher-clock".into()).stack_size(128 << 10).spawn(tick);
    clock.map(drop).map_err(|cause| Error::Invalid(cause.into()))
}
