//! Learns from a document how new text in it should look.

use super::emit::{Quoting, Style};
use crate::lines::line_start;
use crate::parse::Syntax;
use crate::tree::{Kind, Layout, NodeId, ROOT, Tree};

/// The style of the first examples in the document, and kubectl's where it has none.
pub(super) fn style<'a>(text: &'a str, tree: &Tree, syntax: Syntax, newline: &'a str) -> Style<'a> {
    let mut style = Style { newline, literals: false, json: syntax == Syntax::Json, ..Style::KUBECTL };
    let pairs_in = |layout| {
        let mappings = tree.subtree(ROOT).filter(move |&node| tree.kind(node) == Kind::Mapping(layout));
        mappings.flat_map(|mapping| tree.pairs(mapping))
    };
    let indent_of = |kind| {
        let pair = pairs_in(Layout::Block).find(|pair| tree.kind(pair.value) == kind)?;
        column(text, tree.body(pair.value)).checked_sub(column(text, tree.span(pair.key).start))
    };
    style.mapping_indent = indent_of(Kind::Mapping(Layout::Block)).filter(|&indent| indent > 0).unwrap_or(2);
    style.dash_indent = indent_of(Kind::Sequence(Layout::Block)).unwrap_or(0);

    let is_quoted = |node| text[tree.span(node)].starts_with('"');
    if let Some(pair) = pairs_in(Layout::Flow).next() {
        if is_quoted(pair.key) && tree.kind(ROOT) == Kind::Mapping(Layout::Flow) {
            style.quoting = Quoting::All;
            style.gap = if tree.span(pair.key).end + 1 == tree.span(pair.value).start { "" } else { " " };
        } else if is_quoted(pair.value) {
            style.quoting = Quoting::Values;
        }
    }
    style.flow_indent = flow_indent(text, tree, ROOT).unwrap_or("  ");
    let inside = text[tree.span(ROOT)].strip_suffix('}');
    style.kyaml = tree.kind(ROOT) == Kind::Mapping(Layout::Flow)
        && inside.is_some_and(|inside| inside.trim_ascii_end().ends_with(','));
    style
}

fn flow_indent<'a>(text: &'a str, tree: &Tree, node: NodeId) -> Option<&'a str> {
    let first = own_line_indent(text, tree.span(tree.children(node).next()?).start)?;
    let bracket = own_line_indent(text, text.floor_char_boundary(tree.span(node).end.checked_sub(1)?))?;
    first.strip_prefix(bracket)
}

/// The column of something that only indentation and dashes precede.
pub(super) fn column(text: &str, offset: usize) -> usize {
    text[line_start(text, offset)..offset].trim_start_matches('\u{feff}').len()
}

/// The indentation before `offset`, if nothing else precedes it on its line.
pub(super) fn own_line_indent(text: &str, offset: usize) -> Option<&str> {
    let before = text[..offset].trim_end_matches([' ', '\t']);
    if before.ends_with('\n') { Some(&text[before.len()..offset]) } else { None }
}
