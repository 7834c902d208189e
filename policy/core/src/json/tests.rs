use serde_json::{Value, json};

use super::*;

fn reprinted(text: &str) -> Option<Value> {
    let arena = Arena::new();
    let printed = parse(&arena, text.as_bytes()).ok()?.compact();
    Some(serde_json::from_str(&printed).unwrap())
}

#[test]
fn agrees_with_serde_json_on_mangled_documents() {
    let seed =
        r#" {"a":[1,-0.5e+3,true,false,null,{},[]],"é\n":"x\u00e9\ud83d\ude80\"\\\/","long":"0123456789abcdefghij"} "#;
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let mut chars: Vec<char> = seed.chars().collect();
        for _ in 0..random.usize(0..3) {
            let at = random.usize(..chars.len());
            match char::from(random.choice(*b"{}[],:\"\\0e-. \n!").unwrap()) {
                '!' => drop(chars.remove(at)),
                other => chars[at] = other,
            }
        }
        let text: String = chars.into_iter().collect();
        match serde_json::from_str::<Value>(&text) {
            Ok(expected) => assert_eq!(reprinted(&text), Some(expected), "{text}"),
            // Go takes lone surrogates and huge numbers, and so does usher.
            Err(error) if ["surrogate", "hex escape", "out of range"].iter().any(|s| error.to_string().contains(s)) => {
            }
            Err(_) => assert!(parse(&Arena::new(), text.as_bytes()).is_err(), "{text}"),
        }
    }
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
