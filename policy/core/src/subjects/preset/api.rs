//! The results of the WIT interface `presets`, which documents them.
#![allow(missing_docs, reason = "wit/presets.wit has the contract")]

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PresetField {
    pub path: String,
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PresetEffect {
    pub kind: String,
    pub name: String,
    pub applied: bool,
    pub reason: String,
    pub fields: Vec<PresetField>,
    pub kept: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PodPresets {
    pub path: String,
    pub presets: Vec<PresetEffect>,
}
