//! Any YAML, through libyaml.

use std::collections::HashMap;
use std::io::BufReader;
use std::ops::Range;

use base64::Engine;
use libyaml_safer::{Event, EventData, MappingStyle, Parser, ScalarStyle, SequenceStyle};

use super::builder::Builder;
use super::explain;
use super::libyaml_compat::{self, Brackets, Input};
use crate::limits;
use crate::problem::{Fault, Problem, excerpt};
use crate::scalar::{self, Plain};
use crate::tree::{Kind, Layout, NodeId, Tree};

/// Parses one document, to which aliases may add `allowance` bytes.
pub(super) fn parse(text: &str, allowance: usize) -> Result<Tree, Fault> {
    let mut input = Input::new(text)?;
    loop {
        input.check_tags()?;
        return match Reader::new(text, &input, allowance).run() {
            Ok(tree) => Ok(tree),
            Err(Stop::Syntax(error)) if input.mask(&error) => continue,
            Err(Stop::Syntax(error)) => Err(explain::syntax_error(text, &error, input.skipped)),
            Err(Stop::Refused(fault)) => Err(explain::refusal(text, fault)),
        };
    }
}

enum Stop {
    Syntax(libyaml_safer::Error),
    Refused(Fault),
}

/// How much an alias of a node adds.
#[derive(Clone, Copy)]
struct Extent {
    bytes: usize,
    values: usize,
    levels: usize,
}

/// A collection that has not been closed yet.
struct Open {
    node: NodeId,
    anchored: bool,
    bytes_before: usize,
    values_before: usize,
    levels_inside: usize,
}

struct Reader<'a> {
    text: &'a str,
    input: &'a Input,
    builder: Builder,
    open: Vec<Open>,
    brackets: Brackets,
    anchors: HashMap<String, NodeId>,
    /// Only finished nodes are here, so a node cannot contain an alias of itself.
    extents: HashMap<NodeId, Extent>,
    /// About the size of the JSON so far.
    bytes: usize,
    expansion: usize,
    allowance: usize,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, input: &'a Input, allowance: usize) -> Self {
        let (brackets, anchors, extents) = Default::default();
        let builder = Builder::for_text(text);
        Self { text, input, builder, open: Vec::new(), brackets, anchors, extents, bytes: 0, expansion: 0, allowance }
    }

    fn run(mut self) -> Result<Tree, Stop> {
        let mut parser = Parser::new();
        parser.set_encoding(libyaml_safer::Encoding::Utf8);
        // The parser widens all that it is handed at once to four bytes a character.
        parser.set_input(BufReader::with_capacity(1024, self.input.text.as_bytes()));
        loop {
            let event = parser.parse().map_err(Stop::Syntax)?;
            match event.data {
                EventData::StreamEnd => break,
                EventData::DocumentEnd { .. } => {
                    let ignored = match parser.parse() {
                        Ok(Event { data: EventData::StreamEnd, .. }) => break,
                        Ok(next) => next.start_mark,
                        Err(error) => error.problem_mark().unwrap_or(event.end_mark),
                    };
                    return Err(Stop::Refused(Problem::IgnoredContent.at(self.offset(ignored))));
                }
                _ => self.event(event).map_err(Stop::Refused)?,
            }
        }
        Ok(Tree { expansion: self.expansion, ..self.builder.finish() })
    }

    fn offset(&self, mark: libyaml_safer::Mark) -> usize {
        (mark.index as usize + self.input.skipped).min(self.text.len())
    }

    fn event(&mut self, event: Event) -> Result<(), Fault> {
        let span = self.offset(event.start_mark)..self.offset(event.end_mark);
        self.builder.count(self.brackets.extra_values(&event.data), span.start)?;
        if self.extents.len() > limits::ANCHORS {
            return Err(Problem::TooManyAnchors.at(self.builder.last_end()));
        }
        let layout = |flow| if flow { Layout::Flow } else { Layout::Block };
        match event.data {
            EventData::MappingStart { anchor, style, .. } => {
                self.open(Kind::Mapping(layout(style == MappingStyle::Flow)), anchor, span)
            }
            EventData::SequenceStart { anchor, style, .. } => {
                self.open(Kind::Sequence(layout(style == SequenceStyle::Flow)), anchor, span)
            }
            EventData::MappingEnd | EventData::SequenceEnd => self.close(span),
            EventData::Alias { anchor } => self.alias(&anchor, span),
            EventData::Scalar { anchor, tag, value, style, .. } => {
                let value = self.input.restore(value);
                let layout = if self.builder.in_flow() { Layout::Flow } else { Layout::Block };
                let value = libyaml_compat::scalar(value, style, &self.text[span.clone()], layout)
                    .map_err(|problem| problem.at(span.start))?;
                let escapes = value.bytes().filter(|&byte| byte < b' ' || byte == b'"' || byte == b'\\').count();
                let extent = Extent { bytes: value.len() + 5 * escapes + 5, values: 1, levels: 0 };
                if let Some(anchor) = anchor {
                    self.anchors.insert(anchor, self.builder.next_id());
                    self.extents.insert(self.builder.next_id(), extent);
                }
                self.bytes += extent.bytes;
                self.scalar(&value, style, tag.as_deref(), span)
            }
            _ => Ok(()),
        }
    }

    fn open(&mut self, kind: Kind, anchor: Option<String>, span: Range<usize>) -> Result<(), Fault> {
        // The event ends after a bracket, and after the first dash of a sequence that is not indented.
        let opener: &[char] = match kind {
            Kind::Mapping(Layout::Flow) => &['{'],
            Kind::Sequence(Layout::Flow) => &['['],
            Kind::Sequence(Layout::Block) if !self.text[span.end..].starts_with('-') => &['-'],
            _ => &[],
        };
        let body = span.end - usize::from(self.text[span.clone()].ends_with(opener));
        let node = self.builder.next_id();
        self.open.push(Open {
            node,
            anchored: anchor.is_some(),
            bytes_before: self.bytes,
            values_before: self.builder.values(),
            levels_inside: 0,
        });
        self.anchors.extend(anchor.map(|anchor| (anchor, node)));
        self.bytes += 3;
        self.builder.open(kind, span.start, body)
    }

    fn close(&mut self, span: Range<usize>) -> Result<(), Fault> {
        if let Some(open) = self.open.pop() {
            let extent = Extent {
                bytes: self.bytes - open.bytes_before,
                values: self.builder.values() - open.values_before,
                levels: open.levels_inside + 1,
            };
            if open.anchored {
                self.extents.insert(open.node, extent);
            }
            self.note_levels(extent);
        }
        self.builder.close(if span.is_empty() { None } else { Some(span.end) })
    }

    fn note_levels(&mut self, child: Extent) {
        if let Some(parent) = self.open.last_mut() {
            parent.levels_inside = parent.levels_inside.max(child.levels);
        }
    }

    fn alias(&mut self, name: &str, span: Range<usize>) -> Result<(), Fault> {
        let found = self.anchors.get(name).and_then(|node| Some((*node, *self.extents.get(node)?)));
        let (target, extent) = found.ok_or_else(|| Problem::UnknownAnchor(excerpt(name)).at(span.start))?;
        self.bytes += extent.bytes;
        self.expansion += extent.bytes;
        if self.expansion > self.allowance {
            return Err(Problem::TooManyAliases.at(span.start));
        }
        if self.builder.depth() + extent.levels > limits::NESTING {
            return Err(Problem::TooDeep.at(span.start));
        }
        self.note_levels(extent);
        // The alias itself is one of them.
        self.builder.count(extent.values - 1, span.start)?;
        self.builder.alias(target, span)
    }

    fn scalar(&mut self, value: &str, style: ScalarStyle, tag: Option<&str>, span: Range<usize>) -> Result<(), Fault> {
        let is_block = matches!(style, ScalarStyle::Literal | ScalarStyle::Folded);
        let span = if is_block { without_final_breaks(self.text, span, value) } else { span };
        // libyaml puts the missing value of `? key` at the next token, past line ends that are not the mapping's.
        let is_missing = span.is_empty() && !self.text[..span.start].ends_with([':', '-']);
        let span = if is_missing { self.builder.last_end()..self.builder.last_end() } else { span };
        if tag.is_none() && style == ScalarStyle::Plain {
            return self.builder.plain(value, span);
        }
        let name = tag.and_then(|tag| tag.strip_prefix("tag:yaml.org,2002:")).unwrap_or("str");
        let wrong_tag = || Problem::WrongTag(name.to_owned()).at(span.start);
        let resolved = match name {
            "merge" if value == "<<" => return self.builder.plain(value, span),
            "timestamp" if value.split_once('-').is_none_or(|(year, _)| year.parse::<u16>().is_err()) => {
                return Err(wrong_tag());
            }
            "binary" => {
                let bytes = libyaml_compat::BASE64.decode(value.replace(['\r', '\n'], "")).map_err(|_| wrong_tag())?;
                return self.builder.resolved(Plain::String, &libyaml_compat::lossy_by_byte(&bytes), span);
            }
            "null" | "bool" | "int" | "float" => match (name, scalar::resolve(value)) {
                ("float", Plain::Integer(integer)) => Plain::Float(integer as f64),
                ("null", found @ Plain::Null)
                | ("bool", found @ Plain::Bool(_))
                | ("int", found @ (Plain::Integer(_) | Plain::Unsigned(_)))
                | ("float", found @ Plain::Float(_)) => found,
                _ => return Err(wrong_tag()),
            },
            _ => Plain::String,
        };
        self.builder.resolved(resolved, value, span)
    }
}

/// Ends a block scalar on its last line, as other nodes end. Empty lines stay in it only if they are in its value.
fn without_final_breaks(text: &str, span: Range<usize>, value: &str) -> Range<usize> {
    let source = &text[span.clone()];
    let kept = if value.ends_with("\n\n") || value == "\n" {
        source.strip_suffix("\r\n").or_else(|| source.strip_suffix('\n')).unwrap_or(source)
    } else {
        source.trim_end_matches(['\r', '\n'])
    };
    span.start..span.start + kept.len()
}
