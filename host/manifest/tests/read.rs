//! Objects, lines, diagnostics and limits.
#![cfg(test)]

use usher_manifest::{Manifest, Problem, Severity, to_json, to_yaml};

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n";

fn read(text: &str) -> Manifest {
    Manifest::read(text.into())
}

fn problems(text: &str) -> Vec<(usize, Problem)> {
    read(text).diagnostics().iter().map(|found| (found.line, found.problem.clone())).collect()
}

fn names(manifest: &Manifest) -> Vec<(&str, usize)> {
    manifest.objects().iter().map(|object| (object.name.as_deref().unwrap(), object.line)).collect()
}

#[test]
fn a_manifest_can_be_shared_between_threads() {
    fn assert_shareable<T: Send + Sync>() {}
    assert_shareable::<Manifest>();
}

#[test]
fn errors_have_their_line_and_cause() {
    for (rest, line, problem) in [
        ("\tlabels: {}\n", 5, Problem::Tab),
        ("  namespace: {{ .Release.Namespace }}\n", 5, Problem::Template),
        ("  labels:\n    a: b\n    {{ if x }}\n    c: d\n", 7, Problem::Template),
        ("----\n", 5, Problem::Separator),
        ("---\n%YAML 1.1\n", 6, Problem::Directive),
        ("---\nreplicas: 1\n", 6, Problem::MissingKind),
        ("---\n- a\n", 6, Problem::NotAMapping("a list")),
        ("...\nnotes\n", 6, Problem::IgnoredContent),
        (POD, 5, Problem::ForgottenSeparator),
        ("items: []\n", 5, Problem::ItemsOnObject("Pod".into())),
        ("---\nkind: Deployment.\n", 6, Problem::ImpossibleKind("Deployment.".into())),
        ("---\nkind: List\nitems:\n- kind: A\n- kind: Ｐｏｄ\n", 9, Problem::ImpossibleKind("Ｐｏｄ".into())),
        ("a: *b\n", 5, Problem::UnknownAnchor("b".into())),
        ("a: &a [*a]\n", 5, Problem::UnknownAnchor("a".into())),
        ("a: {<<: 1}\n", 5, Problem::InvalidMerge),
        ("a: -.inf\n", 5, Problem::NotFinite("-.inf".into())),
        ("a: !!int x\n", 5, Problem::WrongTag("int".into())),
        ("a: \u{1b}\n", 5, Problem::ControlCharacter('\u{1b}')),
        ("---\nkind: List\nitems:\n- kind: A\n- {}\n", 9, Problem::ItemWithoutKind),
        ("---\nkind: List\nitems:\n- kind: A\nitems:\n- kind: B\n", 7, Problem::ReplacedItems),
        ("---\n{kind: List, items: [{kind: A}], <<: {items: null}}\n", 6, Problem::ReplacedItems),
        ("---\nkind: List\nitems:\n- kind: List\n  items: []\n", 8, Problem::NestedList),
    ] {
        assert_eq!(problems(&format!("{POD}{rest}")), [(line, problem)], "{rest}");
    }
}

#[test]
fn messages_say_what_to_do() {
    for (text, message) in [
        (
            "kind: A\nmetadata:\n  labels:\n    v: 1.10\n",
            r#"line 4: "metadata.labels.v" must be a string, but is a number; put it in quotes"#,
        ),
        (
            "kind: list\nitems: []\n",
            r#"line 2: `items` makes kubectl read this "list" as a list and drop the object itself; remove or indent `items`, or write `kind: List`"#,
        ),
        ("kind: A\na: \"x\nb: 1\n", "line 2: invalid YAML: found unexpected end of stream; close the quote"),
        ("{\"kind\": \"A\",\n\"a\": 1\n\"b\": 2}", "line 3: invalid JSON: expected `,` or `}`"),
        ("kind: A\na: [!!str, b]\n", "line 2: invalid YAML: a tag runs into a comma; put a space after it"),
    ] {
        assert_eq!(read(text).diagnostics()[0].to_string(), message);
    }
}

#[test]
fn names_what_was_pasted_along() {
    for (text, cause) in
        [("```yaml\na: 1", "Markdown"), ("// c\n{\n\"a\": 1}", "`//`"), ("a:\u{a0}1\nb: 2", "non-breaking")]
    {
        assert!(problems(text)[0].1.to_string().contains(cause), "{text}");
    }
}

#[test]
fn a_broken_manifest_with_braces_in_a_string_is_not_a_template() {
    let found = problems(&format!("{POD}rule: |\n  {{{{ $labels.pod }}}} is down\nb: c: d\n"));
    assert!(!matches!(found[0].1, Problem::Template), "{found:?}");
}

#[test]
fn lost_values_are_warnings() {
    let manifest = read("kind: A\na: 1\nb: 2\na: 3\nc:\n  x: 1\n  <<: {x: 2}\n");
    assert_eq!(manifest.objects()[0].json, r#"{"kind":"A","a":3,"b":2,"c":{"x":2}}"#);
    let found: Vec<_> = manifest.diagnostics().iter().map(|d| (d.severity, d.line, d.problem.clone())).collect();
    assert_eq!(found[0], (Severity::Warning, 4, Problem::DuplicateKey("a".into())));
    assert_eq!(found[1..], [(Severity::Warning, 6, Problem::OverwrittenByMerge("x".into()))]);
    assert_eq!(problems("kind: A\rb: 1\r"), [(1, Problem::BareCarriageReturn)]);
}

#[test]
fn documents_around_a_broken_one_are_listed() {
    assert_eq!(names(&read(&format!("{POD}---\nkind: [\n---\n# c\n{POD}"))), [("a", 1), ("a", 9)]);
}

#[test]
fn values_are_those_of_kubectl() {
    for (yaml, json) in [
        (
            "[1e21, 1e-7, 1.5e3, -0x1F, 0_7, 09.5, +.5, 1e999, 0x, -]",
            r#"[1e+21,1e-7,1500,-31,7,9.5,0.5,"1e999","0x","-"]"#,
        ),
        ("{1e6: a, 0.00001: b, .inf: c, Yes: d}", r#"{"1e+06":"a","1e-05":"b",".inf":"c","true":"d"}"#),
        (r#"["it\'s", 'a\', "\\'", "hi!, you", ! 1]"#, r#"["it's","a\\","\\'","hi!, you","1"]"#),
        ("a: 1\n\u{feff}b: 2", "{\"a\":1,\"\u{feff}b\":2}"),
        ("\"<<\": {a: 1}", r#"{"<<":{"a":1}}"#),
        (r#"{"a": "\ud83d\ude80\ud83d\/", "b": 30.0, "items": [1]}"#, r#"{"a":"🚀�/","b":30,"items":[1]}"#),
        ("[a:, {b: c:}, d_]", r#"["a:",{"b":"c:"},"d_"]"#),
        ("# nothing\n", "null"),
    ] {
        assert_eq!(to_json(yaml.as_bytes()).unwrap(), json);
    }
    assert_eq!(to_json(b"a: 1\n---\nb: 2\n").unwrap_err().problem, Problem::SeveralDocuments);
    assert!(to_json(br#"a: "\/""#).is_err() && to_json(b"a: [http://x?y]").is_err());
}

#[test]
fn to_yaml_quotes_what_would_change_its_type() {
    let yaml = to_yaml(r#"{"z":["no","0644","1e3","22:22","100m",1.50],"on":{"text":"a\nb\n","none":{}}}"#).unwrap();
    let list = "z:\n- \"no\"\n- \"0644\"\n- \"1e3\"\n- \"22:22\"\n- 100m\n- 1.50\n";
    assert_eq!(yaml, format!("{list}\"on\":\n  text: |\n    a\n    b\n  none: {{}}\n"));
}

#[test]
fn items_inherit_the_type_of_their_list_in_every_layout() {
    for text in [
        "apiVersion: v1\nitems:\n- metadata: {name: a}\n- metadata: {name: b}\nkind: PodList\n",
        "apiVersion: v1\nitems:\n- &m {metadata: {name: a}}\n- {<<: *m, metadata: {name: b}}\nkind: PodList\n",
        "apiVersion: v1\nitems: [\n{metadata: {name: a}},\n{metadata: {name: b}}]\nkind: PodList\n",
        "--- # c\n{apiVersion: v1, items: [\n{metadata: {name: a, x: it's}},\n{metadata: {name: b}},], kind: PodList}",
        "{\"apiVersion\":\"v1\",\n\"items\":[\n{\"metadata\":{\"name\":\"a\"}},\n{\"metadata\":{\"name\":\"b\"}}],\"kind\":\"PodList\"}",
    ] {
        let manifest = read(text);
        assert_eq!(names(&manifest), [("a", 3), ("b", 4)], "{text}");
        assert_eq!(manifest.objects()[1].json, r#"{"apiVersion":"v1","kind":"Pod","metadata":{"name":"b"}}"#);
        assert_eq!(manifest.line_of(1, "/metadata/name"), 4);
    }
}

#[test]
fn a_dash_inside_a_string_does_not_start_an_item() {
    let manifest = read("kind: List\nitems:\n- kind: A\n  a: \"x\n- kind: B\"\n");
    assert_eq!(manifest.into_objects().pop().unwrap().json, r#"{"kind":"A","a":"x - kind: B"}"#);
}

#[test]
fn finds_lines_in_a_file_that_is_read_in_parallel() {
    let pod = |n| format!("---\r\nkind: Pod\r\nmetadata:\r\n  name: p{n}\r\n  a/b:\r\n  - x\r\n  - z: 1\r\n");
    let manifest = read(&(0..5000).map(pod).collect::<String>());
    for n in (0..5000).step_by(37) {
        let lines = ["", "/spec", "/metadata/a~1b", "/metadata/a~1b/1/z", "/metadata/a~1b/2"];
        assert_eq!(lines.map(|pointer| manifest.line_of(n, pointer) - 7 * n), [2, 2, 5, 7, 5]);
        assert_eq!(manifest.line_text(7 * n + 4).unwrap(), format!("  name: p{n}"));
    }
    assert_eq!([0, 35_000, 35_001].map(|line| manifest.line_text(line)), [None, Some("  - z: 1"), None]);
}
