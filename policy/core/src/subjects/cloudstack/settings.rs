//! The `cloudstack` section of a Policy.

use crate::framework::policy::fields::contradiction;
use crate::framework::policy::{InPolicy, Policies, Section};
use crate::framework::report::RuleReport;
use crate::framework::rule::Rule;
use crate::json::Json;
use crate::kubernetes::schema::Schema::{self, Text};
use crate::kubernetes::schema::closed;

type Version = [u32; 4];

const FIRST_WITH_SOFT_MODES: Version = [4, 18, 1, 0];

pub(crate) struct CloudStackSettings {
    /// Parsed, and as written.
    version: Option<(Version, Box<str>)>,
    /// A mode, and the ID of an existing group for it.
    groups: Vec<(Box<str>, Box<str>)>,
}

fn parse_version(text: &str) -> Option<Version> {
    let mut parts = text.split('.');
    let mut version = Version::default();
    for (number, part) in version.iter_mut().zip(parts.by_ref()) {
        *number = part.parse().ok()?;
    }
    (parts.next().is_none() && text.contains('.')).then_some(version)
}

impl Section for CloudStackSettings {
    const FIELD: &'static str = "cloudstack";
    const SCHEMA: Schema = closed(&[("version", Text), ("groups", closed(&[("soft-pro", Text), ("soft-anti", Text)]))]);

    fn read(json: Json<'_>, others: &[InPolicy<'_, Self>], report: RuleReport<'_>) -> Self {
        let (written, groups) = (json.get("version"), json.get("groups").sorted_members());
        let version = written.as_str().and_then(|text| Some((parse_version(text)?, text.into())));
        if written.is_set() && version.is_none() {
            report.add(written.path(), format!("{written} is not a CloudStack version"), r#"write it as "4.18.1""#);
        }
        for group in groups.iter().filter(|group| group.text().trim().is_empty()) {
            report.add(group.path(), "the ID is empty", "give the ID of an existing non-strict group");
        }
        for &InPolicy { policy: other, section: theirs } in others {
            if matches!((&version, &theirs.version), (Some((ours, _)), Some((theirs, _))) if ours != theirs) {
                contradiction(written, "the CloudStack version", other, report);
            }
            for group in groups.iter().filter(|group| theirs.group(group.key()).is_some_and(|id| id != group.text())) {
                contradiction(*group, &format!("the group for {}", group.key()), other, report);
            }
        }
        Self { version, groups: groups.iter().map(|group| (group.key().into(), group.text().into())).collect() }
    }

    fn settings(_: Json<'_>) -> Vec<&str> {
        vec!["version"]
    }

    fn enforced_rules(&self) -> Vec<&'static Rule> {
        vec![&super::INVALID, &super::IMMUTABLE, &super::TOO_OLD]
    }
}

impl CloudStackSettings {
    fn group(&self, mode: &str) -> Option<&str> {
        self.groups.iter().find(|(known, _)| &**known == mode).map(|(_, id)| &**id)
    }
}

/// The ID of the group that a Policy gives for a mode.
pub(super) fn group_for<'p>(policies: &'p Policies, mode: &str) -> Option<&'p str> {
    policies.sections::<CloudStackSettings>().find_map(|found| found.section.group(mode))
}

/// The version that a Policy states, if it lacks soft modes.
pub(super) fn too_old_for_soft_modes(policies: &Policies) -> Option<&str> {
    let (version, written) =
        policies.sections::<CloudStackSettings>().find_map(|found| found.section.version.as_ref())?;
    (*version < FIRST_WITH_SOFT_MODES).then_some(written)
}
