//! Compiling the component, ahead of time or now.

use std::time::Duration;

use wasmtime::Engine;
use wasmtime::component::{InstancePre, Linker};

use crate::bindings::engine;
use crate::instance::Budget;
use crate::interface::Interface;
use crate::{Error, Layout, PageAligned};

/// How often running calls are checked against their time limit.
pub(crate) const TICK: Duration = Duration::from_millis(20);

/// The compiled component. Clones share it.
#[derive(Clone)]
pub struct Component {
    pub(crate) linked: InstancePre<Budget>,
    /// The one interface that every module has.
    pub(crate) engine: engine::GuestIndices,
}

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

    /// As [`Component::from_precompiled`], but on Linux the code runs where it lies. Only the pages that
    /// are used are then read, so start-up does not grow with the module.
    ///
    /// # Safety
    ///
    /// `code` must hold the unchanged output of [`Component::precompile`].
    #[allow(unsafe_code)]
    pub unsafe fn from_static(code: &'static PageAligned<[u8]>, layout: Layout) -> Result<Self, Error> {
        #[cfg(target_os = "linux")]
        {
            let mut config = layout.config();
            config.with_custom_code_memory(Some(std::sync::Arc::new(crate::static_code::InPlace)));
            let engine = Engine::new(&config).map_err(invalid)?;
            // SAFETY: the caller vouches for the bytes, which live for ever and cannot change.
            let component = unsafe { wasmtime::component::Component::deserialize_raw(&engine, (&code.0).into()) };
            Self::link(&component.map_err(invalid)?)
        }
        #[cfg(not(target_os = "linux"))]
        // SAFETY: the caller vouches for the bytes.
        unsafe {
            Self::from_precompiled(&code.0, layout)
        }
    }

    fn link(component: &wasmtime::component::Component) -> Result<Self, Error> {
        // The linker is empty: a component that imports anything is refused.
        let linked = Linker::new(component.engine()).instantiate_pre(component).map_err(invalid)?;
        let engine = engine::GuestIndices::find(&linked)?;
        start_clock(component.engine())?;
        Ok(Self { linked, engine })
    }

    /// Finds an optional interface.
    pub(crate) fn optional<I: Interface>(&self) -> Result<I, Error> {
        match self.linked.component().get_export_index(None, I::NAME) {
            Some(_) => I::find(&self.linked),
            None => Err(Error::MissingInterface { interface: I::NAME }),
        }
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
