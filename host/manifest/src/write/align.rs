//! Decides which items of a changed list are the old ones.

use std::collections::{HashMap, VecDeque};

use crate::value::Value;

/// For each old item, the new item that it became, if any. The indices rise.
pub(super) fn align(old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    let mut became = vec![None; old.len()];
    let prefix = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let suffix = old[prefix..].iter().rev().zip(new[prefix..].iter().rev()).take_while(|(old, new)| old == new).count();
    let (old_end, new_end) = (old.len() - suffix, new.len() - suffix);

    let mut candidates: HashMap<String, VecDeque<usize>> = HashMap::new();
    for (index, item) in new.iter().enumerate().take(new_end).skip(prefix) {
        candidates.entry(identity(item)).or_default().push_back(index);
    }
    // Between two recognised items, the others are paired off in order.
    let mut pair_off = |old: std::ops::Range<usize>, new: std::ops::Range<usize>| {
        old.zip(new).for_each(|(old, new)| became[old] = Some(new));
    };
    pair_off(0..prefix, 0..prefix);
    let (mut old_next, mut new_next) = (prefix, prefix);
    for (index, item) in old.iter().enumerate().take(old_end).skip(prefix) {
        let Some(queue) = candidates.get_mut(&identity(item)) else { continue };
        if let Some(found) = std::iter::from_fn(|| queue.pop_front()).find(|&found| found >= new_next) {
            pair_off(old_next..index, new_next..found);
            pair_off(index..index + 1, found..found + 1);
            (old_next, new_next) = (index + 1, found + 1);
        }
    }
    pair_off(old_next..old_end, new_next..new_end);
    pair_off(old_end..old.len(), new_end..new.len());
    became
}

/// Containers, variables and volumes go by `name`, and match expressions and tolerations by `key`.
fn identity(item: &Value) -> String {
    item.get("name").or_else(|| item.get("key")).unwrap_or(item).to_json()
}
