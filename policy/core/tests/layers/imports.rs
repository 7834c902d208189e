//! Finds the paths that start with `crate`, `super` or `self`: in `use` trees, in code and in macros.

use std::fmt;

use proc_macro2::{Delimiter, Group, TokenTree};

use crate::source::Source;

pub(crate) struct NamedPath {
    /// The module where it is written.
    pub(crate) named_in: Vec<String>,
    /// From the crate's root.
    pub(crate) target: Vec<String>,
}

impl fmt::Display for NamedPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("crate")?;
        self.target.iter().try_for_each(|name| write!(out, "::{name}"))
    }
}

pub(crate) fn paths_in(source: &Source) -> Vec<NamedPath> {
    let mut paths = Vec::new();
    search(&source.tokens(), &source.module(), &mut paths);
    paths
}

fn inside(group: &Group) -> Vec<TokenTree> {
    group.stream().into_iter().collect()
}

fn after_colons(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    match tokens {
        [TokenTree::Punct(a), TokenTree::Punct(b), rest @ ..] if a.as_char() == ':' && b.as_char() == ':' => Some(rest),
        _ => None,
    }
}

fn starts_a_path(tokens: &[TokenTree]) -> bool {
    match tokens {
        [TokenTree::Ident(first), TokenTree::Ident(second), ..] if second == "as" => {
            first == "crate" || first == "super"
        }
        [TokenTree::Ident(first), rest @ ..] => {
            (first == "crate" || first == "super" || first == "self") && after_colons(rest).is_some()
        }
        _ => false,
    }
}

fn search(mut tokens: &[TokenTree], module: &[String], paths: &mut Vec<NamedPath>) {
    loop {
        tokens = match tokens {
            [] => return,
            _ if starts_a_path(tokens) => {
                let mut targets = Vec::new();
                let rest = read_tree(tokens, module.to_vec(), &mut targets);
                paths.extend(targets.into_iter().map(|target| NamedPath { named_in: module.to_vec(), target }));
                rest
            }
            [TokenTree::Ident(keyword), TokenTree::Ident(name), TokenTree::Group(body), rest @ ..]
                if keyword == "mod" =>
            {
                search(&inside(body), &[module, &[name.to_string()]].concat(), paths);
                rest
            }
            [TokenTree::Group(group), rest @ ..] => {
                search(&inside(group), module, paths);
                rest
            }
            [_, rest @ ..] => rest,
        };
    }
}

/// Follows a path or a `use` tree from `reached` to each of its ends, and gives the tokens after it.
fn read_tree<'t>(tokens: &'t [TokenTree], mut reached: Vec<String>, ends: &mut Vec<Vec<String>>) -> &'t [TokenTree] {
    match tokens {
        [TokenTree::Ident(name), rest @ ..] => {
            match name.to_string().as_str() {
                "crate" => reached.clear(),
                "super" => reached.truncate(reached.len().saturating_sub(1)),
                "self" => {}
                name => reached.push(name.to_owned()),
            }
            if let Some(rest) = after_colons(rest) {
                return read_tree(rest, reached, ends);
            }
            ends.push(reached);
            rest
        }
        [TokenTree::Group(list), rest @ ..] if list.delimiter() == Delimiter::Brace => {
            let is_comma = |token: &TokenTree| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ',');
            for branch in inside(list).split(is_comma).filter(|branch| !branch.is_empty()) {
                read_tree(branch, reached.clone(), ends);
            }
            rest
        }
        // A glob, or generic arguments.
        _ => {
            ends.push(reached);
            tokens
        }
    }
}
