//! A value that outlives the call that parsed it.

use std::ops::Range;

use super::{Arena, Json, Kind, Node, write_quoted};

/// A parsed object that owns its text. [`OwnedJson::view`] gives it back without scanning anything.
#[derive(Default)]
pub struct OwnedJson {
    compact: String,
    /// Keys and strings, decoded.
    decoded: String,
    /// Parents before their children.
    values: Vec<Value>,
}

struct Value {
    key: Range<usize>,
    /// In `decoded` for a string, else in `compact`.
    text: Range<usize>,
    kind: Kind,
    children: usize,
}

impl OwnedJson {
    /// An object of these members, under their own keys.
    pub fn of_members(members: &[Json<'_>]) -> Self {
        let size = members.iter().map(|member| member.key().len() + member.size()).sum();
        let (compact, decoded) = (String::with_capacity(size), String::with_capacity(size));
        let mut owned = Self { compact, decoded, values: Vec::with_capacity(size / 12) };
        members.iter().for_each(|&member| owned.add(member));
        owned.compact.shrink_to_fit();
        owned.decoded.shrink_to_fit();
        owned.values.shrink_to_fit();
        owned
    }

    fn add(&mut self, json: Json<'_>) {
        let (position, start, key) = (self.values.len(), self.compact.len(), self.add_decoded(json.key()));
        self.values.push(Value { key, text: 0..0, kind: json.kind(), children: 0 });
        let mut children = 0;
        match json.kind() {
            Kind::Array | Kind::Object => {
                let is_object = json.kind() == Kind::Object;
                self.compact.push(if is_object { '{' } else { '[' });
                for child in json.members().chain(json.items()) {
                    if children > 0 {
                        self.compact.push(',');
                    }
                    if is_object {
                        write_quoted(&mut self.compact, child.key());
                        self.compact.push(':');
                    }
                    self.add(child);
                    children += 1;
                }
                self.compact.push(if is_object { '}' } else { ']' });
            }
            _ => json.write(&mut self.compact),
        }
        let text = json.as_str().map_or(start..self.compact.len(), |text| self.add_decoded(text));
        if let Some(value) = self.values.get_mut(position) {
            (value.text, value.children) = (text, children);
        }
    }

    fn add_decoded(&mut self, text: &str) -> Range<usize> {
        self.decoded.push_str(text);
        self.decoded.len() - text.len()..self.decoded.len()
    }

    /// The object, as nodes in `arena`.
    pub fn view<'a>(&'a self, arena: &'a Arena) -> Json<'a> {
        let (top, mut values) = (Node::new(arena, Kind::Object, "{}"), self.values.iter());
        // Its text is that of no member.
        top.is_stale.set(true);
        self.append(arena, top, usize::MAX, &mut values);
        Json(Some(top))
    }

    fn append<'a>(&'a self, arena: &'a Arena, to: &'a Node<'a>, count: usize, rest: &mut std::slice::Iter<'_, Value>) {
        for _ in 0..count {
            let Some(Value { key, text, kind, children }) = rest.next() else { return };
            let source = if *kind == Kind::String { &self.decoded } else { &self.compact };
            let (key, text) = (self.decoded.get(key.clone()), source.get(text.clone()));
            let node = Node::append(arena, to, key.unwrap_or_default(), *kind, text.unwrap_or_default());
            if *children > 0 {
                self.append(arena, node, *children, rest);
            }
        }
    }
}
