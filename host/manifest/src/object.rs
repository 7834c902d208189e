//! What makes a mapping a Kubernetes object or a List.

use crate::limits;
use crate::metadata::{self, wrong_type};
use crate::problem::{Fault, Problem, excerpt};
use crate::scalar::push_json_string;
use crate::tree::{Kind, NodeId, Pair, ROOT, Tree};

/// One object of a manifest, as kubectl would send it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    /// Compact JSON, with keys in the order of the file.
    pub json: String,
    /// Empty if the object has none.
    pub api_version: String,
    /// Never empty.
    pub kind: String,
    /// `metadata.name`, if it is a string and not empty.
    pub name: Option<String>,
    /// `metadata.generateName`, likewise.
    pub generate_name: Option<String>,
    /// `metadata.namespace`, likewise.
    pub namespace: Option<String>,
    /// The 1-based line where the object starts.
    pub line: usize,
}

/// The type that a List gives to items that name none. For a plain `List` the kind is empty.
#[derive(Clone, Debug)]
pub(crate) struct ItemType {
    api_version: String,
    kind: String,
}

/// What a document holds.
pub(crate) enum Content {
    Nothing,
    Object,
    /// The sequence of items (or null), and their default type.
    List(NodeId, ItemType),
}

/// Decides what a document is, or why kubectl refuses it.
pub(crate) fn classify(tree: &Tree) -> Result<Content, Fault> {
    let start = tree.body(ROOT);
    match tree.kind(ROOT) {
        Kind::Null => return Ok(Content::Nothing),
        Kind::Mapping(_) => {}
        _ => return Err(Problem::NotAMapping(tree.describe(ROOT)).at(start)),
    }
    let Some(kind) = tree.string(ROOT, "kind") else {
        return Err(match tree.get(ROOT, "kind") {
            Some(kind) if tree.get(ROOT, "apiVersion").is_some() => wrong_type(tree, kind, "kind", "a type's name"),
            _ => Problem::MissingKind.at(start),
        });
    };
    check_single(tree, ROOT)?;
    if let Some(version) = tree.get(ROOT, "apiVersion").filter(|&node| tree.text(node).matches('/').count() > 1) {
        return Err(wrong_type(tree, version, "apiVersion", "`version` or `group/version`"));
    }
    let Some(entry) = tree.entry(ROOT, "items") else {
        return metadata::check(tree, ROOT).map(|()| Content::Object);
    };
    let Some(kind) = kind.strip_suffix("List") else {
        return Err(Problem::ItemsOnObject(excerpt(kind)).at(tree.span(entry.key).start));
    };
    let is_lost = |pair: &Pair| {
        tree.text(pair.key) == "items"
            && pair.key != entry.key
            && tree.children(tree.target(pair.value)).next().is_some()
    };
    if let Some(lost) = tree.pairs(ROOT).find(is_lost) {
        return Err(Problem::ReplacedItems.at(tree.span(lost.key).start));
    }
    let items = tree.target(entry.value);
    if !matches!(tree.kind(items), Kind::Null | Kind::Sequence(_)) {
        return Err(wrong_type(tree, items, "items", "a list"));
    }
    let api_version = tree.string(ROOT, "apiVersion").unwrap_or_default().to_owned();
    Ok(Content::List(items, ItemType { api_version, kind: kind.to_owned() }))
}

/// Refuses a mapping in which a second object has replaced the first.
fn check_single(tree: &Tree, mapping: NodeId) -> Result<(), Fault> {
    if !tree.nodes[mapping].irregular {
        return Ok(());
    }
    let second = |key| tree.pairs(mapping).filter(|pair| tree.text(pair.key) == key).nth(1).map(|pair| pair.key);
    match (second("kind"), second("metadata").or_else(|| second("items"))) {
        (Some(kind), Some(content)) => {
            let first = kind.min(content).min(second("apiVersion").unwrap_or(kind));
            Err(Problem::ForgottenSeparator.at(tree.span(first).start))
        }
        _ => Ok(()),
    }
}

/// Reads the object at `node`, an item of a List if `list` is given. Its line is left at 0.
pub(crate) fn extract(tree: &Tree, node: NodeId, list: Option<&ItemType>) -> Result<Object, Fault> {
    let start = tree.body(node);
    let node = tree.target(node);
    let own = (tree.string(node, "apiVersion"), tree.string(node, "kind"));
    let inherited = if own == (None, None) && tree.is_mapping(node) { list } else { None };
    let (api_version, kind) = match inherited {
        Some(list) => (list.api_version.as_str(), list.kind.as_str()),
        None => (own.0.unwrap_or_default(), own.1.unwrap_or_default()),
    };
    if kind.is_empty() {
        return Err(Problem::ItemWithoutKind.at(start));
    }
    check_single(tree, node)?;
    if tree.get(node, "items").is_some_and(|items| tree.is_sequence(items)) {
        return Err(Problem::NestedList.at(start));
    }

    let mut json = String::with_capacity(tree.span(node).len());
    if inherited.is_some() {
        json.push_str("{\"apiVersion\":");
        push_json_string(&mut json, api_version);
        json.push_str(",\"kind\":");
        push_json_string(&mut json, kind);
        let mut rest = tree.entries(node).filter(|pair| !TYPE_KEYS.contains(&tree.text(pair.key))).peekable();
        json.extend(rest.peek().map(|_| ','));
        tree.push_json_entries(rest, &mut json);
        json.push('}');
    } else {
        tree.push_json(node, &mut json);
    }
    if json.len() > limits::DOCUMENT_BYTES {
        return Err(Problem::TooLarge.at(start));
    }
    let metadata = tree.get(node, "metadata");
    let field = |key| Some(tree.string(metadata?, key)?.to_owned());
    Ok(Object {
        // A copy is of the exact size, and leaves no sliver behind in the allocator.
        json: json.as_str().to_owned(),
        api_version: api_version.to_owned(),
        kind: kind.to_owned(),
        name: field("name"),
        generate_name: field("generateName"),
        namespace: field("namespace"),
        line: 0,
    })
}

/// An object of such a kind would pass for a custom resource, to which no rule applies.
pub(crate) fn impossible_kind(tree: &Tree, node: NodeId) -> Option<Fault> {
    let node = tree.target(node);
    let (key, kind) = (tree.entry(node, "kind")?.key, tree.string(node, "kind")?);
    let is_possible = kind.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    (!is_possible).then(|| Problem::ImpossibleKind(excerpt(kind)).at(tree.span(key).start))
}

/// The keys that an item can inherit from its List.
pub(crate) const TYPE_KEYS: [&str; 2] = ["apiVersion", "kind"];

/// What kubectl would silently drop from the document's mappings.
pub(crate) fn warnings(tree: &Tree) -> impl Iterator<Item = Fault> {
    let warn = move |problem: fn(String) -> Problem| {
        move |&key: &NodeId| problem(excerpt(tree.text(key))).at(tree.span(key).start)
    };
    let duplicates = tree.duplicates.iter().map(warn(Problem::DuplicateKey));
    duplicates.chain(tree.overwritten.iter().map(warn(Problem::OverwrittenByMerge)))
}
