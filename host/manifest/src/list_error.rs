//! Finds the syntax error in a List that is too large to parse whole, so that the message is not about its size.

use rayon::prelude::*;

use crate::list::Outline;
use crate::parse::{self, Syntax};
use crate::problem::{Fault, Problem};

/// How far to look past the last good item.
const WINDOW: usize = 256 << 10;

/// Errors this near the end of the window can come from the cut.
const MARGIN: usize = 4096;

/// Ends a cut text, so that a parser complains here and not where the open bracket is.
const STOP: &str = "\n--- \n";

/// The first `parsed_items` items are known to parse, and are not parsed again.
pub(crate) fn find_list_error(text: &str, syntax: Syntax, parsed_items: usize) -> Option<Fault> {
    let Outline { items, cut, .. } = Outline::find(text)?;
    let broken = items.par_iter().enumerate().skip(parsed_items).find_map_first(|(index, item)| {
        parse::parse(&text[item.clone()], syntax, 0).err().map(|fault| (index, fault.shifted(item.start)))
    });
    let (good, suspect) = match broken {
        Some((_, fault)) if matches!(*fault.problem, Problem::UnknownAnchor(_)) => {
            return Some(Problem::SharedAnchor.at(fault.offset));
        }
        _ if syntax == Syntax::Json => return broken.map(|(_, fault)| fault),
        Some((index, _)) => (index, items[index].start),
        None => (items.len(), cut.end),
    };
    // The mistake may have misled the outline, so the text around it is parsed as it stands.
    let start = items[..good].last().map_or(cut.start, |item| item.start);
    let end = text.floor_char_boundary(suspect + WINDOW);
    let is_cut = end < text.len();
    let window = [&text[..cut.start], &text[start..end], if is_cut { STOP } else { "" }].concat();
    let fault = parse::parse(&window, syntax, 0).err()?;
    let in_open_quote = matches!(&*fault.problem, Problem::Yaml(cause) if cause.contains("document indicator"));
    let comes_from_cut = is_cut && (in_open_quote || fault.offset + MARGIN > window.len());
    let removed = if fault.offset >= cut.start { start - cut.start } else { 0 };
    if comes_from_cut || fault.problem.is_about_size() { None } else { Some(fault.shifted(removed)) }
}
