//! `usher preview-delete`.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use usher_runtime::disruption::{DeleteOptions, DeletePreview, LostVolume};
use usher_runtime::requirements::Purpose;
use usher_runtime::{Affected, Propagation};

use crate::exit::Exit;
use crate::output::cascade::{self, Deletion};
use crate::output::json;

use crate::session::{Session, SharedFlags};
use crate::{input, terminal};

#[derive(Args)]
pub(crate) struct Arguments {
    /// As kubectl takes it: deploy/web, deployments.apps/web or Deployment/web
    #[arg(value_name = "KIND/NAME", required_unless_present = "filename")]
    targets: Vec<String>,
    /// Preview deleting the objects in these files or folders; - is standard input, as for
    /// `helm get manifest` (repeatable)
    #[arg(short, long, value_name = "PATH")]
    filename: Vec<std::path::PathBuf>,
    /// Exit with 1 if the delete would be refused, or would hang
    #[arg(long)]
    exit_code: bool,
    /// What becomes of the dependents [default: the kind's own default; kubectl uses background]
    #[arg(long, value_name = "POLICY", ignore_case = true)]
    cascade: Option<Cascade>,
    /// Explain why an object is still terminating
    #[arg(long, conflicts_with = "cascade")]
    why: bool,
    /// How to print the preview
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Cascade {
    Foreground,
    Background,
    Orphan,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Mermaid,
}

pub(crate) fn run(arguments: &Arguments, shared: &SharedFlags) -> Result<Exit> {
    shared.require_cluster()?;
    let inputs = input::read(&arguments.filename, input::Purpose::Manifests);
    input::diagnostics::print(&inputs.problems)?;
    ensure!(!inputs.has_errors(), "the manifests could not be read");
    let session = Session::for_one_question(shared, Purpose::Snapshot)?;
    let policy = arguments.cascade.map(|cascade| match cascade {
        Cascade::Foreground => Propagation::Foreground,
        Cascade::Background => Propagation::Background,
        Cascade::Orphan => Propagation::Orphan,
    });
    let (targets, manifests, namespace) = (arguments.targets.clone(), inputs.json(), session.namespace.clone());
    let options =
        DeleteOptions { targets, manifests, namespace, policy, why: arguments.why, complete: session.is_complete() };
    let played = session.runtime.preview_deletes(&options)?;
    // Printing a large cascade needs the memory.
    drop(session);
    match arguments.output {
        Format::Text => {
            cascade::print_tree(&played, if arguments.why { Deletion::UnderWay } else { Deletion::Planned })?
        }
        Format::Json => print_json(&played)?,
        Format::Mermaid => terminal::to_stdout(|out| cascade::write_mermaid(out, &played.preview))?,
    }
    Ok(Exit::refused_if(arguments.exit_code && !played.completes))
}

/// Typed and borrowed, since a cascade can hold a whole cluster.
#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
struct ObjectJson<'p> {
    api_version: &'p str,
    kind: &'p str,
    namespace: &'p str,
    name: &'p str,
    fate: &'static str,
    reason: &'p str,
    parent: Option<&'p str>,
    held_by: Option<&'p str>,
}

#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
struct PreviewJson<'p> {
    completes: bool,
    refusal: Option<&'p str>,
    lost_volumes: &'p [LostVolume],
    cascade: &'static str,
    deleted: Vec<&'p str>,
    terminating: BTreeMap<&'p str, &'p [String]>,
    owners: BTreeMap<&'p str, &'p [String]>,
    racy: bool,
    notes: &'p [String],
    objects: BTreeMap<&'p str, ObjectJson<'p>>,
}

fn print_json(DeletePreview { preview, lost_volumes, refusal, completes, .. }: &DeletePreview) -> Result<()> {
    let uid_at = |position: Option<u32>| Some(&*preview.objects.get(position? as usize)?.uid);
    let by_uid = |field: fn(&Affected) -> Option<&[String]>| {
        preview.objects.iter().filter_map(|object| Some((&*object.uid, field(object)?))).collect()
    };
    let mut deleted: Vec<_> = preview.objects.iter().filter_map(|object| Some((object.order?, &*object.uid))).collect();
    deleted.sort_unstable();
    let objects = preview.objects.iter().map(|Affected { uid, key, fate, reason, parent, held_by, .. }| {
        let (api_version, kind, namespace, name) = (&*key.api_version, &*key.kind, &*key.namespace, &*key.name);
        (
            &**uid,
            ObjectJson {
                api_version,
                kind,
                namespace,
                name,
                fate: cascade::fate_name(*fate),
                reason,
                parent: uid_at(*parent),
                held_by: uid_at(*held_by),
            },
        )
    });
    json::print(&PreviewJson {
        completes: *completes,
        refusal: refusal.as_deref(),
        lost_volumes,
        cascade: cascade::policy_name(preview.policy),
        deleted: deleted.into_iter().map(|(_, uid)| uid).collect(),
        terminating: by_uid(|object| object.finalizers.as_deref()),
        owners: by_uid(|object| object.owners.as_deref()),
        racy: preview.racy,
        notes: &preview.notes,
        objects: objects.collect(),
    })
}
