//! What is past a limit is refused, and a List of any size is not.
#![cfg(test)]

use std::io::{self, Read};

use usher_manifest::limits::{ALIAS_BYTES, ANCHORS, BRACKETS_PER_VALUE, DOCUMENT_BYTES, NESTING, VALUES};
use usher_manifest::{Manifest, Problem, RewriteError};

fn problems_of(manifest: &Manifest) -> Vec<(usize, Problem)> {
    manifest.diagnostics().iter().map(|found| (found.line, found.problem.clone())).collect()
}

fn problems(text: &str) -> Vec<(usize, Problem)> {
    problems_of(&Manifest::read(text.into()))
}

#[test]
fn nesting() {
    let nested = |levels: usize| format!("{}{}", "[".repeat(levels), "]".repeat(levels));
    assert_eq!(problems(&format!("kind: A\na: {}", nested(NESTING - 1))), []);
    assert_eq!(problems(&format!("kind: A\na: {}", nested(NESTING))), [(2, Problem::TooDeep)]);
    assert_eq!(problems(&format!("{{\"a\":{}}}", nested(100_000))), [(1, Problem::TooDeep)]);
    assert_eq!(problems(&format!("a: &a {}\nb: [*a]", nested(NESTING - 1))), [(2, Problem::TooDeep)]);
}

#[test]
fn size_counts_as_text_and_as_json() {
    assert_eq!(problems(&format!("kind: A\na: {}", "x".repeat(DOCUMENT_BYTES))), [(1, Problem::TooLarge)]);
    let expanded = format!("kind: A\na: &a {}\nb: [{}]", "x".repeat(DOCUMENT_BYTES / 100), "*a,".repeat(100));
    assert_eq!(problems(&expanded), [(1, Problem::TooLarge)]);
}

#[test]
fn values_count_as_written_aliased_and_merged() {
    // Beside the list's items there are the root, two keys and two values.
    let written = |values: usize| format!(r#"{{"kind":"A","a":[{}null]}}"#, "null,".repeat(values - 6));
    assert_eq!(problems(&written(VALUES)), []);
    assert_eq!(problems(&written(VALUES + 1)), [(1, Problem::TooManyValues)]);

    let aliased = format!("kind: A\na: &a [{}]\nb: [{}]", "x,".repeat(1000), "*a,".repeat(VALUES / 1000));
    assert_eq!(problems(&aliased), [(3, Problem::TooManyValues)]);

    let entries: String = (0..VALUES / 200).map(|key| format!("k{key}: x,")).collect();
    let merged = format!("kind: A\na: {}{{{entries}}}{}", "{a: x, <<: ".repeat(200), "}".repeat(200));
    assert_eq!(problems(&merged), [(2, Problem::TooManyValues)]);
}

#[test]
fn values_deep_in_brackets_count_more() {
    let within =
        |brackets| format!("kind: A\na: {}{}{}", "[".repeat(brackets), "x,".repeat(VALUES / 2), "]".repeat(brackets));
    assert_eq!(problems(&within(BRACKETS_PER_VALUE - 1)), []);
    assert_eq!(problems(&within(BRACKETS_PER_VALUE)), [(2, Problem::TooManyValues)]);
}

#[test]
fn anchors() {
    let with = |anchors| format!("kind: A\na: [{}]", "&a x,".repeat(anchors));
    assert_eq!(problems(&with(ANCHORS)), []);
    assert_eq!(problems(&with(ANCHORS + 1)), [(2, Problem::TooManyAnchors)]);
}

#[test]
fn the_alias_allowance_is_shared_by_the_documents_of_a_file() {
    let aliases = "*a,".repeat(ALIAS_BYTES / 10_000 * 2 / 5);
    let document = format!("kind: A\na: &a {}\nb: [{aliases}]\n---\n", "x".repeat(10_000));
    assert_eq!(problems(&document.repeat(3)), [(11, Problem::TooManyAliases)]);
}

/// A stream that never ends.
fn endless(start: &str) -> impl Read {
    io::Cursor::new(start.to_owned()).chain(io::repeat(b'x'))
}

#[test]
fn an_endless_document_is_given_up_where_it_starts() {
    for (start, line) in [
        ("", 1),
        ("kind: A\n---\n# c\nkind: B\na: ", 4),
        ("{\"kind\":\"A\"}\n{\"kind\":\"B\"}\n{\"a\":\"", 3),
        ("kind: List\nitems:\n- kind: A\n- a: ", 4),
        ("kind: List\nitems:\n- kind: A\na: ", 4),
        ("{\"items\":[\n{\"kind\":\"A\"},\n{\"a\":\"", 3),
    ] {
        let manifest = Manifest::read_from(endless(start)).unwrap();
        assert_eq!(problems_of(&manifest), [(line, Problem::Overrun)], "{start}");
        // Writing back the part that was read would lose the rest.
        assert_eq!(manifest.rewrite(&[]).unwrap_err(), RewriteError::Unreadable(Problem::Overrun));
    }
    let after_a_mistake = Manifest::read_from(endless("{\"kind\":\"A\"}\n{\"kind\":\"B\"}\n{\"a\" 1}\n")).unwrap();
    assert_eq!(problems_of(&after_a_mistake), [(3, Problem::Json("expected `:`".into()))]);
}

#[test]
fn a_large_list_is_given_up_soon_after_an_item_that_cannot_be_read() {
    let item = format!("- kind: A\n  a: {}\n", "x".repeat(1 << 16));
    let items = |bytes: usize| item.repeat(bytes / item.len());
    for (bytes_before, mistake, cause) in [
        (0, "- {kind: A, b: *shared}\n", "another's anchor"),
        (DOCUMENT_BYTES * 3 / 2, "- {kind: A, b: *shared}\n", "another's anchor"),
        (0, "- {kind: A, b: .inf}\n", "a number that JSON cannot hold"),
    ] {
        let start = ["kind: List\nitems:\n- {kind: A, b: &shared x}\n", &items(bytes_before), mistake].concat();
        let mut stream = io::Cursor::new([&*start, &items(4 * DOCUMENT_BYTES)].concat());
        let found = problems_of(&Manifest::read_from(&mut stream).unwrap());
        assert!(
            matches!(&found[..], [(line, problem)] if *line == start.lines().count() && problem.to_string().contains(cause)),
            "{found:?}"
        );
        assert!(stream.position() as usize <= start.len() + DOCUMENT_BYTES * 9 / 8, "{}", stream.position());
    }
}

#[test]
fn a_long_file_is_read_whole_in_every_layout() {
    let (count, filler) = (40, "é".repeat(DOCUMENT_BYTES / 64));
    for (start, item, between, end) in [
        ("", "kind: A\na: FILLER\n", "---\n", ""),
        ("", r#"{"kind":"A","a":"FILLER"}"#, "\n", ""),
        ("items:\n", "- kind: A\n  a: FILLER\n", "", "kind: List\n"),
        ("  kind: List\n  'items':\n", "  - kind: A\n    a: FILLER\n", "", ""),
        ("kind: List\nitems: [ # 注\n", "{kind: A, a: FILLER}", ", # c\n", "\n# c\n]\n"),
        (r#"{"items":["#, r#"{"kind":"A","a":"FILLER"}"#, ",", r#"],"kind":"List"}"#),
        ("---\n{\n  items: [", "{\n    kind: \"A\",\n    a: \"FILLER\",\n  }", ", ", "],\n  kind: \"List\",\n}\n"),
    ] {
        let text = [start, &vec![item.replace("FILLER", &filler); count].join(between), end].concat();
        let manifest = Manifest::read_from(text.as_bytes()).unwrap();
        assert_eq!((problems_of(&manifest), manifest.objects().len()), (vec![], count), "{item}");
    }
}

#[test]
fn a_mistake_is_reported_rather_than_the_size_of_its_list() {
    let filler = "x".repeat(DOCUMENT_BYTES / 8);
    let (block, flow) = (format!("- {{kind: A, a: \"{filler}\"}}\n"), format!("{{kind: A, a: \"{filler}\"}},\n"));
    for (start, item, mistake, end, cause) in [
        ("kind: List\nitems:\n", &block, "- {kind: A, a: .inf}\n", "", "a number that JSON cannot hold"),
        ("kind: List\nitems:\n", &block, "\t- kind: A\n", "", "a tab"),
        ("kind: List\nitems:\n", &block, "- *a\n", "", "another's anchor"),
        ("---\n{kind: List, items: [\n", &flow, "{kind: A, a: \"x, b: \"y\"},\n", "]}", "a missing comma"),
    ] {
        // Early it stops the reading, and late it is found in the whole text.
        for (before, after) in [(1, 9), (8, 0)] {
            let text = [start, &item.repeat(before), mistake, &item.repeat(after), end].concat();
            let found = problems_of(&Manifest::read_from(text.as_bytes()).unwrap());
            assert!(
                matches!(&found[..], [(line, problem)] if *line == 3 + before && problem.to_string().contains(cause)),
                "{mistake} {found:?}"
            );
        }
    }
}
