//! The exact text after a patch.
#![cfg(test)]

use usher_manifest::{Manifest, Problem, RewriteError, apply_patch, limits};

fn add(path: &str, value: &str) -> String {
    format!(r#"{{"op":"add","path":"{path}","value":{value}}}"#)
}

fn remove(path: &str) -> String {
    format!(r#"{{"op":"remove","path":"{path}"}}"#)
}

fn rewrite(text: &str, index: usize, operations: &[String]) -> Result<String, RewriteError> {
    let patch = format!("[{}]", operations.join(","));
    Ok(Manifest::read(text.into()).rewrite(&[(index, &patch)])?.text().to_owned())
}

/// Checks the edit of an object's fields, with either line end.
#[track_caller]
fn check(before: &str, operations: &[String], after: &str) {
    for newline in ["\n", "\r\n"] {
        let file = |fields| format!("# top\nkind: A\n{fields}").replace('\n', newline);
        assert_eq!(rewrite(&file(before), 0, operations).unwrap(), file(after));
    }
}

#[test]
fn adds_in_the_indentation_of_the_file() {
    check(
        "s:\n    env:\n      - name: a # one\n\n# end\n",
        &[add("/s/env/-", r#"{"name":"b","value":"0644"}"#), add("/s/v", r#"[{"m":{"k":1}}]"#)],
        "s:\n    env:\n      - name: a # one\n      - name: b\n        value: \"0644\"\n    v:\n      - m:\n            k: 1\n\n# end\n",
    );
    check("a: |\n  x\n\nb: 1", &[remove("/b"), add("/c", "2")], "a: |\n  x\nc: 2\n");
    check("a: |+\n  x\n\n", &[add("/c", "2")], "a: |+\n  x\n\nc: 2\n");
}

#[test]
fn fills_empty_parents_and_keeps_their_comment() {
    for empty in ["", " ~", " null", " {}"] {
        check(&format!("a:{empty} # c\nb: 1\n"), &[add("/a", r#"{"k":"v"}"#)], "a: # c\n  k: v\nb: 1\n");
    }
    check("a: # c\n  k: v\nb: 1\n", &[remove("/a/k")], "a: {} # c\nb: 1\n");
}

#[test]
fn replaces_a_scalar_in_its_quotes() {
    let operations = ["/a", "/b", "/c"].map(|path| add(path, r#""it's""#));
    check("a:   'x' # c\nb: \"x\"\nc: x\n", &operations, "a:   'it''s' # c\nb: \"it's\"\nc: it's\n");
}

#[test]
fn a_replaced_list_keeps_the_text_of_what_stays() {
    check(
        "m:\n- key: a # one\n  values: ['1']\n- key: b\n- key: 'c' # three\n",
        &[add("/m", r#"[{"key":"z"},{"key":"a","values":["1","2"]},{"key":"c"}]"#)],
        "m:\n- key: z\n- key: a # one\n  values: ['1', \"2\"]\n- key: 'c' # three\n",
    );
}

#[test]
fn removes_keys() {
    check("l:\n- a: 1\n  b: 2 # two\n  c: 3\n", &[remove("/l/0/a"), remove("/l/0/c")], "l:\n- b: 2 # two\n");
    check("a: 1\nb: 2\na: 3\n", &[remove("/a")], "b: 2\n");
    check("m: {a: 1, b: 2, c: 3}\n", &[remove("/m/a"), remove("/m/c")], "m: {b: 2}\n");
}

#[test]
fn a_key_without_a_value_does_not_take_the_line_end_with_it() {
    check("m:\n  a: 1\n  ? b\n---\n", &[remove("/m/a")], "m:\n  b: null\n---\n");
}

#[test]
fn flow_stays_flow() {
    check("m: {a: 1} # c\n", &[add("/m/b", r#"["x,y","z"]"#)], "m: {a: 1, b: [\"x,y\", z]} # c\n");
    check("l: [\n  \"a\", # one\n]\n", &[add("/l/-", r#""b""#)], "l: [\n  \"a\", # one\n  \"b\",\n]\n");
}

#[test]
fn empty_values_and_brackets_keep_the_comments_around_them() {
    let with = |entry: &str| format!("m: {{\n  # c\n  a: 'x', # d\n  {entry}\n}}\n");
    for (before, path, after) in [
        ("b: ,", "/m/b", "b: 1,"),
        ("b,", "/m/b", "b: 1,"),
        ("b:", "/m/b", "b: 1"),
        ("b: ,", "/m/c", "b: ,\n  c: 1,"),
        ("b:", "/m/c", "b: ,\n  c: 1"),
        ("b: [ # e\n  ]", "/m/b/-", "b: [1 # e\n  ]"),
    ] {
        check(&with(before), &[add(path, "1")], &with(after));
    }
}

#[test]
fn kyaml_stays_kyaml() {
    let list = |fields: &str| {
        let item = format!("{{\n    kind: \"A\",\n    l: [{{\n      a: \"x\",\n    }}{fields}\n  }}");
        format!("---\n{{\n  items: [{item}],\n  kind: \"List\",\n}}\n")
    };
    let operations = [add("/l/-", r#"{"b":"y"}"#), add("/m", r#"[{"c":"z"},{"d":[1]}]"#)];
    let added = ", {\n      b: \"y\",\n    }],\n    m: [{\n      c: \"z\",\n    }, {\n      d: [\n        1,\n      ],\n    }],";
    assert_eq!(rewrite(&list("],"), 0, &operations).unwrap(), list(added));
}

#[test]
fn a_patch_may_have_more_values_than_a_document() {
    let operations = vec![add("/l/-", "1"); limits::VALUES / 5];
    let patched = apply_patch(r#"{"l":[]}"#, &format!("[{}]", operations.join(","))).unwrap();
    assert_eq!(patched.matches('1').count(), operations.len());
}

#[test]
fn anchors_and_aliases_do_not_change_each_other() {
    let shared = "a: &x\n  k: v # c\nb: *x\nc:\n  <<: *x\n";
    check(shared, &[add("/a/m", "1")], "a: &x\n  k: v # c\n  m: 1\nb:\n  k: v\nc:\n  <<:\n    k: v\n");
    check(shared, &[add("/b/m", "1")], "a: &x\n  k: v # c\nb:\n  k: v\n  m: 1\nc:\n  <<: *x\n");
    check(shared, &[add("/c/k", "1")], "a: &x\n  k: v # c\nb: *x\nc:\n  <<: *x\n  k: 1\n");
    check(shared, &[remove("/c/k")], "a: &x\n  k: v # c\nb: *x\nc: {}\n");
}

#[test]
fn json_stays_pretty_or_compact() {
    let operations = [add("/a/b", r#"["x"]"#)];
    assert_eq!(
        rewrite(r#"{"kind":"A","a":{"n":1.0}}"#, 0, &operations).unwrap(),
        r#"{"kind":"A","a":{"n":1.0,"b":["x"]}}"#
    );
    assert_eq!(
        rewrite("{\n\t\"kind\": \"A\",\n\t\"a\": {}\n}\n", 0, &operations).unwrap(),
        "{\n\t\"kind\": \"A\",\n\t\"a\": {\n\t\t\"b\": [\n\t\t\t\"x\"\n\t\t]\n\t}\n}\n"
    );
}

#[test]
fn an_inherited_type_is_not_written_out() {
    let list = "kind: PodList\nitems:\n  - a: 1\n  # two\n  - a: 2\napiVersion: v1\n";
    assert_eq!(rewrite(list, 1, &[add("/b", "3")]).unwrap(), list.replace("a: 2\n", "a: 2\n    b: 3\n"));
}

#[test]
fn keeps_the_encoding() {
    let patch = format!("[{}]", add("/b", "1"));
    let bytes = |bytes: Vec<u8>| Manifest::read(bytes).rewrite(&[(0, &patch)]).unwrap().into_bytes();
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_eq!(bytes(utf16("\u{feff}kind: Ä\r\n")), utf16("\u{feff}kind: Ä\r\nb: 1\r\n"));
    assert_eq!(bytes("\u{feff}kind: A\n".into()), "\u{feff}kind: A\nb: 1\n".as_bytes());
    assert_eq!(bytes(b"# Zo\xeb\nkind: A\n".into()), b"# Zo\xeb\nkind: A\nb: 1\n");
}

#[test]
fn keeps_bytes_that_are_not_text_on_a_line_that_it_edits() {
    let patch = format!("[{},{}]", remove("/gone"), add("/a/c", "2"));
    let bytes = |bytes: &[u8]| Manifest::read(bytes.into()).rewrite(&[(0, &patch)]).unwrap().into_bytes();
    assert_eq!(
        bytes(b"kind: A\ngone: Ren\xe9\na: {b: 1} # \xef\xbf\xbd Zo\xeb \xe2\x82\n"),
        b"kind: A\na: {b: 1, c: 2} # \xef\xbf\xbd Zo\xeb \xe2\x82\n"
    );
    assert_eq!(
        bytes(b"{\"kind\":\"A\",\"gone\":1,\"a\":{\"b\":\"\xe9\"}}"),
        b"{\"kind\":\"A\",\"a\":{\"b\":\"\xe9\",\"c\":2}}"
    );
}

#[test]
fn keeps_what_is_not_text_in_utf16() {
    let patch = format!("[{}]", add("/b", "1"));
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        // `<` and `>` stand for the halves of a surrogate pair.
        let unit = |unit| match u8::try_from(unit) {
            Ok(b'<') => 0xd800,
            Ok(b'>') => 0xdc00,
            _ => unit,
        };
        let utf16 = |text: &str| text.encode_utf16().map(unit).flat_map(to_bytes).collect::<Vec<_>>();
        let cut_short = |text: &str| [utf16(text), vec![b'x']].concat();
        let manifest = Manifest::read(cut_short("\u{feff}# \u{fffd}\nkind: A # <a > <<\n---\n# "));
        let [warning] = manifest.diagnostics() else { panic!("{:?}", manifest.diagnostics()) };
        assert_eq!((warning.line, &warning.problem), (2, &Problem::ReplacedBytes("UTF-16")));
        assert_eq!(
            manifest.rewrite(&[(0, &patch)]).unwrap().into_bytes(),
            cut_short("\u{feff}# \u{fffd}\nkind: A # <a > <<\nb: 1\n---\n# ")
        );
    }
}

#[test]
fn refuses_bad_patches() {
    let refusal = |index, operation| rewrite("kind: A\nl: [1]\n", index, &[operation]).unwrap_err();
    assert_eq!(refusal(1, remove("/l")), RewriteError::NoSuchObject(1));
    for path in ["/x/y", "/l/2", "/l/01"] {
        assert_eq!(refusal(0, add(path, "1")), RewriteError::NoSuchPath(path.into()));
    }
    assert_eq!(refusal(0, remove("/kind")), RewriteError::InvalidResult(Problem::MissingKind));
    assert_eq!(refusal(0, " ".repeat(limits::PATCH_BYTES)), RewriteError::PatchTooLarge);
    assert!(matches!(refusal(0, r#"{"op":"copy","path":"/a"}"#.into()), RewriteError::MalformedPatch(_)));
}

#[test]
fn apply_patch_keeps_order_and_spelling() {
    let patch = format!("[{},{}]", add("/a~1b/0", "1E2"), remove("/m"));
    assert_eq!(apply_patch(r#"{"z": 1.50, "m": 0, "a/b": [2]}"#, &patch).unwrap(), r#"{"z":1.50,"a/b":[1E2,2]}"#);
}

#[test]
fn edits_at_the_deepest_nesting() {
    let levels = limits::NESTING - 1;
    let text = format!("kind: A\na:\n{}x\n", "- ".repeat(levels));
    let path = format!("/a{}/-", "/0".repeat(levels - 1));
    assert_eq!(rewrite(&text, 0, &[add(&path, "1")]).unwrap(), format!("{text}{}- 1\n", "  ".repeat(levels - 1)));
    assert_eq!(rewrite(&text, 0, &[add(&path, "[]")]), Err(RewriteError::InvalidResult(Problem::TooDeep)));
}
