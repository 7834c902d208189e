//! The interfaces that a module can export.
//!
//! All but `engine` are optional, and are looked up only when they are called. To add one, export it
//! from the world `full-policy`, give it a line below, and call it with `Runtime::call_optional`.

use wasmtime::Store;
use wasmtime::component::{Instance, InstancePre};

use crate::Error;
use crate::instance::Budget;

/// Where a component has the functions of one interface.
pub(crate) trait Interface: Sized {
    /// With its package and version.
    const NAME: &'static str;

    /// The same functions in one instance.
    type Functions;

    /// Fails if a function is missing.
    fn find(component: &InstancePre<Budget>) -> Result<Self, Error>;

    /// Fails if a function has another type.
    fn bind(&self, store: &mut Store<Budget>, instance: &Instance) -> Result<Self::Functions, Error>;
}

macro_rules! interface {
    ($module:ident, $name:literal) => {
        impl Interface for crate::bindings::$module::GuestIndices {
            const NAME: &'static str = $name;

            type Functions = crate::bindings::$module::Guest;

            fn find(component: &InstancePre<Budget>) -> Result<Self, Error> {
                Self::new(component).map_err(|cause| incompatible($name, component, cause))
            }

            fn bind(&self, store: &mut Store<Budget>, instance: &Instance) -> Result<Self::Functions, Error> {
                let functions = self.load(&mut *store, instance);
                functions.map_err(|cause| incompatible($name, &instance.instance_pre(&*store), cause))
            }
        }
    };
}

interface!(engine, "usher:policy/engine@0.1.0");
interface!(requirements, "usher:policy/requirements@0.1.0");
interface!(scheduling, "usher:policy/scheduling@0.1.0");
interface!(disruption, "usher:policy/disruption@0.1.0");
interface!(audit, "usher:policy/audit@0.1.0");
interface!(presets, "usher:policy/presets@0.1.0");

fn incompatible(needed: &'static str, component: &InstancePre<Budget>, cause: wasmtime::Error) -> Error {
    let component_type = component.component().component_type();
    let exports: Vec<_> = component_type.exports(component.engine()).map(|(name, _)| name).collect();
    let found = if exports.is_empty() { "nothing".into() } else { exports.join(", ") };
    Error::Incompatible { needed, found, cause: cause.into() }
}
