//! What kustomizations mean for the files that were read: which are patches, which namespace they end up in, and
//! which builds hold more than usher has seen.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;
use usher_manifest::Object;

use super::file::{Input, Inputs};
use super::kustomization::{self, Entry, Kustomization};
use super::paths::{folder_as_argument, relative_to_working_folder};
use super::problem::Problem;
use crate::terminal::listed;

/// `found` are the kustomization files among the paths to check. Those in the folders above a file count too, but
/// nobody asked for their builds.
pub(super) fn apply(found: &[PathBuf], inputs: &mut Inputs) {
    // What was read and yet has no place in a folder is a pipe, as from `<(helm template)`.
    let files: Vec<_> = inputs.files.iter().map(|input| input.path()?.canonicalize().ok()).collect();
    let found: BTreeMap<_, _> = found.iter().filter_map(|file| Some((canonical_folder_of(file)?, file))).collect();
    let above: BTreeSet<_> = files.iter().flatten().flat_map(|file| file.ancestors().skip(1)).collect();
    let all = Kustomizations::read(above.into_iter().chain(found.keys().map(|folder| &**folder)), &mut inputs.problems);

    let builds: Vec<_> = all.tops().map(|top| all.build(top)).collect();
    let namespaces = all.namespaces_to_judge_in(&builds);
    let patches: HashSet<_> = all.0.values().flat_map(|kustomization| &kustomization.patches).collect();
    let mut judged_in = HashMap::new();
    for (input, file) in inputs.files.iter_mut().zip(&files) {
        let Some(file) = file else { continue };
        input.is_fragment = patches.contains(file);
        let namespace = namespaces.get(&**file).copied().flatten();
        judged_in.insert(&**file, namespace);
        if let Some(Err(error)) = namespace.map(|namespace| move_objects(input, namespace)) {
            inputs.problems.push(Problem::error(&input.name, None, format_args!("cannot set the namespace: {error}")));
        }
    }

    // The build of an overlay covers its bases, so only the outermost that were found are reported.
    let asked_for = all.outermost(found.keys().map(|folder| &**folder));
    for (folder, file) in found.iter().filter(|(folder, _)| asked_for.contains(&***folder)) {
        let Some(gaps) = all.build(folder).gaps(&judged_in) else { continue };
        let command = format!("kustomize build {} | usher check -", folder_as_argument(file));
        let message =
            format!("not checked, because usher did not {gaps}. Run `{command}`, and add your bundle with -b");
        let namespace = all.0.get(folder).and_then(|kustomization| kustomization.namespace.clone());
        inputs.problems.push(Problem::unread(file.display(), namespace, message));
    }
}

fn canonical_folder_of(file: &Path) -> Option<PathBuf> {
    std::path::absolute(file).ok()?.parent()?.canonicalize().ok()
}

/// As kustomize's namespace transformer does, which renames a Namespace too.
fn move_objects(input: &mut Input, namespace: &str) -> Result<()> {
    let moved = |object: &Object| {
        let mut object = object.clone();
        if object.name.is_none() && object.generate_name.is_none() {
            return Ok(object);
        }
        let is_namespace = object.api_version == "v1" && object.kind == "Namespace";
        let (field, path) = if is_namespace {
            (&mut object.name, "/metadata/name")
        } else {
            (&mut object.namespace, "/metadata/namespace")
        };
        *field = Some(namespace.into());
        let patch = json!([{"op": "add", "path": path, "value": namespace}]).to_string();
        object.json = usher_manifest::apply_patch(&object.json, &patch)?;
        Ok(object)
    };
    input.moved = Some(input.manifest.objects().iter().map(moved).collect::<Result<_>>()?);
    Ok(())
}

/// By canonical folder.
struct Kustomizations(BTreeMap<PathBuf, Kustomization>);

/// One use of a file in a build.
struct Use<'k> {
    file: &'k Path,
    /// That of the outermost kustomization that has one.
    namespace: Option<&'k str>,
}

/// What `kustomize build` would take for one folder.
#[derive(Default)]
struct Build<'k> {
    uses: Vec<Use<'k>>,
    /// URLs, and paths that lead to nothing that can be read.
    out_of_reach: BTreeSet<&'k str>,
    unapplied_fields: BTreeSet<&'k str>,
}

impl Kustomizations {
    /// Those in `folders` and all that they include. One that cannot be read adds a warning to `problems`.
    fn read<'f>(folders: impl Iterator<Item = &'f Path>, problems: &mut Vec<Problem>) -> Self {
        let (mut waiting, mut seen) = (folders.map(PathBuf::from).collect::<Vec<_>>(), HashSet::new());
        let mut all = BTreeMap::new();
        while let Some(folder) = waiting.pop() {
            let Some(file) = seen.insert(folder.clone()).then(|| kustomization::file_in(&folder)).flatten() else {
                continue;
            };
            match Kustomization::read(&file) {
                Ok(kustomization) => {
                    let paths = kustomization.entries.iter().filter_map(|entry| entry.path.clone());
                    waiting.extend(paths.filter(|path| path.is_dir()));
                    all.insert(folder, kustomization);
                }
                Err(error) => {
                    let message =
                        format!("cannot read it, so usher checks its patches as if they were whole manifests: {error}");
                    problems.push(Problem::warning(relative_to_working_folder(&file).display(), None, message));
                }
            }
        }
        Self(all)
    }

    fn tops(&self) -> impl Iterator<Item = &Path> {
        self.outermost(self.0.keys().map(|folder| &**folder)).into_iter()
    }

    /// Those of `folders` that no other of them includes.
    fn outermost<'f>(&self, folders: impl Iterator<Item = &'f Path>) -> BTreeSet<&'f Path> {
        let mut outermost: BTreeSet<_> = folders.collect();
        let entries_of = |folder: &Path| self.0.get(folder).into_iter().flat_map(|found| &found.entries);
        let mut included = HashSet::new();
        for folder in outermost.clone() {
            // Of several that include each other, the first stays.
            if included.contains(folder) {
                continue;
            }
            let mut waiting: Vec<_> = entries_of(folder).collect();
            while let Some(entry) = waiting.pop() {
                if let Some(path) = entry.path.as_deref().filter(|path| *path != folder && included.insert(*path)) {
                    outermost.remove(path);
                    waiting.extend(entries_of(path));
                }
            }
        }
        outermost
    }

    fn build<'k>(&'k self, top: &'k Path) -> Build<'k> {
        let (mut build, mut seen) = (Build::default(), HashSet::new());
        let mut waiting = vec![(top, None)];
        while let Some((folder, outer_namespace)) = waiting.pop() {
            let Some(kustomization) = self.0.get(folder).filter(|_| seen.insert((folder, outer_namespace))) else {
                continue;
            };
            let namespace = outer_namespace.or(kustomization.namespace.as_deref());
            build.unapplied_fields.extend(kustomization.unapplied_fields.iter().map(String::as_str));
            build.uses.extend(kustomization.patches.iter().map(|file| Use { file, namespace }));
            for Entry { as_written, path } in &kustomization.entries {
                match path {
                    Some(inner) if self.0.contains_key(inner) => waiting.push((inner, namespace)),
                    Some(file) if file.is_file() => build.uses.push(Use { file, namespace }),
                    _ => build.out_of_reach.extend([as_written.as_str()]),
                }
            }
        }
        build
    }

    /// The namespace that all builds give a file. Where they differ, that of a kustomization that lists it.
    fn namespaces_to_judge_in<'k>(&'k self, builds: &[Build<'k>]) -> HashMap<&'k Path, Option<&'k str>> {
        let mut own = HashMap::new();
        for kustomization in self.0.values() {
            let files = kustomization.entries.iter().filter_map(|entry| entry.path.as_deref());
            own.extend(files.map(|file| (file, kustomization.namespace.as_deref())));
        }
        let mut given: HashMap<_, BTreeSet<_>> = HashMap::new();
        for Use { file, namespace } in builds.iter().flat_map(|build| &build.uses) {
            given.entry(*file).or_default().insert(*namespace);
        }
        let choose = |(file, namespaces): (&'k Path, BTreeSet<Option<&'k str>>)| {
            let chosen = if namespaces.len() == 1 { namespaces.first() } else { own.get(file) };
            (file, chosen.copied().flatten())
        };
        given.into_iter().map(choose).collect()
    }
}

impl Build<'_> {
    /// What usher did not do, as the end of a sentence, given the namespace in which each file was judged.
    fn gaps(&self, judged_in: &HashMap<&Path, Option<&str>>) -> Option<String> {
        const MAX_NAMED: usize = 3;
        let mut unread: BTreeSet<_> = self.out_of_reach.iter().map(ToString::to_string).collect();
        let mut unapplied = self.unapplied_fields.clone();
        for Use { file, namespace } in &self.uses {
            match judged_in.get(file) {
                None => unread.extend([relative_to_working_folder(file).display().to_string()]),
                Some(judged_in) if judged_in != namespace => unapplied.extend(["namespace"]),
                Some(_) => {}
            }
        }
        let mut gaps = Vec::new();
        if !unread.is_empty() {
            gaps.push(format!("read {}", listed(unread, MAX_NAMED)));
        }
        if !unapplied.is_empty() {
            gaps.push(format!("apply {}", listed(unapplied.iter().map(|field| format!("`{field}`")), MAX_NAMED)));
        }
        (!gaps.is_empty()).then(|| gaps.join(", nor "))
    }
}
