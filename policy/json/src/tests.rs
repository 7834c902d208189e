use serde_json::{Value, json};

use super::*;

fn reprinted(text: &str) -> Option<Value> {
    let arena = Arena::new();
    let printed = parse(&arena, text.as_bytes()).ok()?.compact();
    Some(serde_json::from_str(&printed).unwrap())
}

#[test]
fn agrees_with_serde_json_on_mangled_documents() {
    let spaced = r#" {"a":[1,20,300,-0.5e+3,true,false,null,{},[]],"é\n":"x\u00e9\ud83d\ude80\"\\\/","long":"0123456789abcdefghij"} "#;
    // The fast path leaves the last bytes of a text alone.
    let compact = format!(
        r#"{{"a":[0,10,1234567,12345678,true,false,null,{{}},[[]],"",{{"":"é","b c":1.5}}],"{}":"x","k":{{"l":"{}"}},"end":"{}"}}"#,
        "k".repeat(61),
        "v".repeat(58),
        "-".repeat(90),
    );
    let mut random = fastrand::Rng::with_seed(1);
    for seed in [spaced, &compact].repeat(20_000) {
        let mut chars: Vec<char> = seed.chars().collect();
        for _ in 0..random.usize(0..3) {
            let (at, other) = (
                random.usize(..chars.len()),
                random.choice("{}[],:\"\\0e-. \n!é".chars().collect::<Vec<_>>()).unwrap(),
            );
            match random.u8(..4) {
                0 => drop(chars.remove(at)),
                1 => chars.insert(at, other),
                _ => chars[at] = other,
            }
        }
        let text: String = chars.into_iter().collect();
        match serde_json::from_str::<Value>(&text) {
            Ok(expected) => {
                assert_eq!(reprinted(&text), Some(expected), "{text}");
                assert_keeps_its_text(parse_text(&Arena::new(), &text).unwrap());
            }
            // Go takes lone surrogates and huge numbers, and so does usher.
            Err(error) if ["surrogate", "hex escape", "out of range"].iter().any(|s| error.to_string().contains(s)) => {
            }
            Err(_) => assert!(parse(&Arena::new(), text.as_bytes()).is_err(), "{text}"),
        }
    }
}

/// Each container is copied to the output from its own opening bracket to its own closing one.
fn assert_keeps_its_text(json: Json<'_>) {
    let mut copied = String::new();
    json.write(&mut copied);
    assert_eq!(parse_text(&Arena::new(), &copied).unwrap().compact(), json.compact());
    json.members().chain(json.items()).for_each(assert_keeps_its_text);
}

#[test]
fn a_member_is_found_among_many_that_look_alike() {
    let keys: Vec<_> = (0..40).map(|number| format!("a{}z", number * 7)).chain([String::new()]).collect();
    let text = Value::from_iter(keys.iter().map(|key| (key, json!(key)))).to_string();
    let arena = Arena::new();
    let object = parse_text(&arena, &text).unwrap();
    keys.iter().for_each(|key| assert_eq!(object.get(key).as_str(), Some(&**key)));
    assert!(!object.get("a1z").exists() && !object.get("a11z").exists());
}

#[test]
fn an_array_has_no_members_though_it_took_the_place_of_an_object() {
    let arena = Arena::new();
    let (top, editor) = (parse_text(&arena, r#"{"a":{"":1}}"#).unwrap(), Editor::new(&arena));
    assert!(!editor.set(top, "a", editor.value("[1]")).get("").exists());
}

#[test]
fn names_the_cause_and_the_place() {
    let cause = |bytes: &[u8]| parse(&Arena::new(), bytes).err().unwrap().to_string();
    assert_eq!(cause(b"{\"a\" 1}"), "not JSON: expected a colon at byte 5");
    assert_eq!(cause(b"\"a\xff\""), "not JSON: invalid UTF-8 at byte 2");
    assert_eq!(cause(&[b'['; 5000]), "not JSON: more than 1000 levels of nesting at byte 1001");
}

#[test]
fn the_last_of_two_keys_wins() {
    let arena = Arena::new();
    assert_eq!(parse(&arena, br#"{"a":"x","a":"y"}"#).unwrap().get("a").text(), "y");
}

#[test]
fn a_patch_holds_each_change_once() {
    let arena = Arena::new();
    let top = parse(&arena, br#"{"object":{"a/b":null,"list":[1,2,3],"same":"x"}}"#).unwrap().get("object").into_top();
    let editor = Editor::new(&arena);
    editor.set_text(top, "same", "x");
    editor.set_text(editor.object(top, "a/b"), "k", "v");
    editor.set_integer(top, "gone", 1);
    editor.remove(top.get("gone"));
    for item in top.get("list").items().take(2) {
        editor.remove(item);
    }
    editor.push(top.get("list"), editor.value("4"));
    let expected = json!([
        {"op": "replace", "path": "/a~1b", "value": {"k": "v"}},
        {"op": "remove", "path": "/list/0"},
        {"op": "remove", "path": "/list/0"},
        {"op": "add", "path": "/list/-", "value": 4},
    ]);
    assert_eq!(serde_json::from_str::<Value>(&editor.patch()).unwrap(), expected);
    assert_eq!(top.compact(), r#"{"a/b":{"k":"v"},"list":[3,4],"same":"x"}"#);
}

#[test]
fn texts_compare_as_in_the_standard_library() {
    for length in 0..50 {
        let base = "m".repeat(length);
        assert!(same_text(&base, &base.clone()) && !same_text(&base, &(base.clone() + "m")));
        assert!(compare_bytes(base.as_bytes(), base.clone().as_bytes()).is_eq());
        for (at, first, later) in (0..length).flat_map(|at| [(at, "a", "z"), (at, "z", "a"), (at, "a", "m")]) {
            let other = ["m".repeat(at), first.into(), later.repeat(length - at - 1)].concat();
            assert!(!same_text(&base, &other), "{other}");
            assert_eq!(compare_bytes(base.as_bytes(), other.as_bytes()), base.cmp(&other), "{other}");
        }
    }
}

#[test]
fn no_control_character_goes_unnoticed() {
    for letter in ('\0'..'\u{300}').filter(|letter| letter.is_control()) {
        assert!(may_have_controls(&format!("a{letter}b")), "{letter:?}");
    }
    assert!(!may_have_controls("a é b"));
}

#[test]
fn a_path_escapes_what_a_pointer_and_a_string_must() {
    let arena = Arena::new();
    let top = parse(&arena, br#"{"a\"/":[{"b~":{}},{"c":{}}]}"#).unwrap();
    let (editor, list) = (Editor::new(&arena), top.get("a\"/"));
    let (first, second) = (list.at_pointer("/0"), list.at_pointer("/1"));
    for (holder, key) in [(first.get("b~"), "\\"), (second.get("c"), "x\n"), (second, "y"), (top, "z")] {
        editor.set_integer(holder, key, 1);
    }
    let paths = || {
        let patch: Vec<Value> = serde_json::from_str(&editor.patch()).unwrap();
        patch.iter().map(|operation| operation["path"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let before = ["/a\"~1/0/b~0/\\", "/a\"~1/1/c/x\n", "/a\"~1/1/y", "/z"];
    assert_eq!(paths(), before);
    editor.remove(first);
    editor.set_integer(second, "w", 1);
    assert_eq!(paths(), [&before[..], &["/a\"~1/0", "/a\"~1/0/w"]].concat());
}

#[test]
fn an_escaped_dollar_does_not_go_unnoticed() {
    let may_have_one = |text| parse_text(&Arena::new(), text).unwrap().may_have_dollar();
    assert!(may_have_one(r#"[{"a":"$(B)"}]"#) && may_have_one(r#"[{"a":"\u0024(B)"}]"#) && !may_have_one(r#"["a"]"#));
}
