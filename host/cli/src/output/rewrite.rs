//! Manifests with the patches of their verdicts applied.

use anyhow::{Context, Result};
use usher_manifest::{Manifest, Rewritten};

use super::json;
use crate::input::{Input, Inputs};
use crate::session::judge::{Judged, Judgement};

pub(crate) fn patched_objects(judgement: &Judgement<'_>) -> Result<Vec<String>> {
    let patched = |Judged { object, verdict }: &Judged<'_>| match &verdict.patch {
        Some(patch) => usher_manifest::apply_patch(object.as_written(), patch)
            .with_context(|| format!("cannot patch {object} in {}", object.input.name)),
        None => Ok(object.as_written().into()),
    };
    judgement.objects.iter().map(patched).collect()
}

pub(crate) struct RewrittenFile<'i> {
    pub(crate) input: &'i Input,
    pub(crate) is_changed: bool,
    pub(crate) rewritten: Rewritten,
}

pub(crate) fn files<'i>(inputs: &'i Inputs, judgement: &Judgement<'i>) -> Result<Vec<RewrittenFile<'i>>> {
    let mut judged = judgement.objects.iter().peekable();
    let rewrite_one = |input: &'i Input| {
        let own = std::iter::from_fn(|| judged.next_if(|judged| std::ptr::eq(judged.object.input, input)));
        let patches: Vec<_> =
            own.filter_map(|judged| Some((judged.object.index, judged.verdict.patch.as_deref()?))).collect();
        let rewritten = input.manifest.rewrite(&patches).with_context(|| format!("cannot rewrite {}", input.name))?;
        Ok(RewrittenFile { input, is_changed: !patches.is_empty(), rewritten })
    };
    inputs.files.iter().map(rewrite_one).collect()
}

/// One file as it was written; several as one YAML stream.
pub(crate) fn as_written(files: Vec<RewrittenFile<'_>>) -> Result<Vec<u8>> {
    match <[_; 1]>::try_from(files) {
        Ok([only]) => Ok(only.rewritten.into_bytes()),
        Err(files) => yaml_stream(files),
    }
}

/// Like [`as_written`], but a single JSON file becomes YAML too.
pub(crate) fn as_yaml(files: Vec<RewrittenFile<'_>>) -> Result<Vec<u8>> {
    if files.iter().any(|file| file.rewritten.is_json()) { yaml_stream(files) } else { as_written(files) }
}

fn yaml_stream(files: Vec<RewrittenFile<'_>>) -> Result<Vec<u8>> {
    let mut stream = String::new();
    for RewrittenFile { rewritten, .. } in files {
        let text = if rewritten.is_json() {
            // kubectl would read only the first of several JSON objects in a YAML document.
            json::documents(Manifest::read(rewritten.into_bytes()).objects().iter().map(|object| &object.json))?
        } else {
            rewritten.text().into()
        };
        // Also before a leading brace, which would make kubectl take the whole stream for JSON.
        if !text.starts_with("---") && (!stream.is_empty() || text.trim_start().starts_with('{')) {
            stream.push_str("---\n");
        }
        stream.extend([&*text, if text.ends_with('\n') { "" } else { "\n" }]);
    }
    Ok(stream.into_bytes())
}
