//! Notes on what a check has left out, where a pass could be taken for more than it is.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::input::{Inputs, Located, Problem, Source};
use crate::session::judge::Judgement;
use crate::session::unread::is_cluster_info;
use crate::session::{Session, SharedFlags};

/// For a check of a whole cluster.
pub(super) fn of_cluster(
    session: &Session,
    cluster: &Inputs,
    judgement: &Judgement<'_>,
    shared: &SharedFlags,
) -> Result<Vec<Problem>> {
    let is_snapshot = !shared.live && cluster.objects().any(|object| is_cluster_info(&object));
    let has_no_bundle = shared.bundle.is_empty();
    let namespaces: BTreeSet<_> = judgement.objects.iter().map(|judged| &judged.verdict.namespace).collect();
    let notes = [
        (has_no_bundle && is_snapshot, "a snapshot does not include the bundle; pass your bundle with --bundle"),
        (has_no_bundle && session.is_uninstalled(), "usher is not installed; pass your bundle with --bundle"),
        (
            (shared.live || is_snapshot) && session.has_presets_in(namespaces)?,
            "this check skips env variables; to find their conflicts with presets, run `usher audit --live --dry-run`",
        ),
    ];
    Ok(notes
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, note)| Problem::note(Source::LiveCluster, note))
        .collect())
}

/// A Policy beside other manifests usually means a forgotten `--bundle`. A bundle alone is only being validated.
pub(super) fn unenforced_policy(
    session: &Session,
    manifests: &Inputs,
    shared: &SharedFlags,
) -> Result<Option<Problem>> {
    let is_policy = |object: &Located<'_>| object.kind == "Policy" && object.api_version.starts_with("usher.dev/");
    let Some(policy) = manifests.objects().find(is_policy).filter(|_| !shared.live && shared.bundle.is_empty()) else {
        return Ok(None);
    };
    let bundled = session.runtime.manifest_kinds()?;
    let is_subject = |object: Located<'_>| !is_policy(&object) && bundled.iter().all(|kind| kind.kind != object.kind);
    let note =
        || Problem::note(&policy.input.name, "this Policy is not enforced; to enforce it, pass it with --bundle");
    Ok(manifests.objects().any(is_subject).then(note))
}
