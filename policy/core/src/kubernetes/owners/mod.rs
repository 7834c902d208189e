//! The graph of owner references, and what the API server and the garbage collector do with it.

pub(crate) mod collector;
pub(crate) mod graph;
pub(crate) mod implied;
mod obstacles;
mod queue;

/// The two finalizers that belong to the collector.
pub(crate) const ORPHAN: &str = "orphan";
pub(crate) const FOREGROUND: &str = "foregroundDeletion";

/// What a delete does with the dependents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "camelCase"))]
pub enum Propagation {
    /// The owner goes first, and the collector then deletes them.
    Background,
    /// The owner waits for those that block it.
    Foreground,
    /// They stay, without their reference.
    Orphan,
}

impl Propagation {
    /// For the generated bindings, which take this enum as an argument too.
    #[doc(hidden)]
    pub fn _lift(case: u8) -> Self {
        match case {
            1 => Self::Foreground,
            2 => Self::Orphan,
            _ => Self::Background,
        }
    }
}
