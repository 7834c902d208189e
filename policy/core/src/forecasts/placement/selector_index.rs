//! Many selectors, filed so that only a few have to be tested against one set of labels.

use std::collections::BTreeMap;

use crate::collections::Map;
use crate::kubernetes::selector::{Dialect, Labels, Selector, Test};

#[derive(Default)]
pub(super) struct SelectorIndex {
    by_label: BTreeMap<Box<str>, Map<Box<str>, Vec<usize>>>,
    /// Those that ask for no particular value.
    rest: Vec<usize>,
}

impl SelectorIndex {
    /// Files `number` under the `In` requirement that the fewest others are filed under. None may match anything.
    pub(super) fn add<D: Dialect>(&mut self, number: usize, selector: Option<&Selector<D>>) {
        let choices = selector.into_iter().flat_map(|selector| &selector.0).filter_map(|requirement| {
            if let Test::In(values) = &requirement.test { Some((&requirement.key, values)) } else { None }
        });
        let crowd =
            |key: &str, value: &str| self.by_label.get(key).and_then(|lists| lists.get(value)).map_or(0, Vec::len);
        match choices.min_by_key(|(key, values)| values.iter().map(|value| crowd(key, value)).sum::<usize>()) {
            Some((key, values)) => {
                let lists = self.by_label.entry(key.clone()).or_default();
                values.iter().for_each(|value| lists.entry(value.into()).or_default().push(number));
            }
            None => self.rest.push(number),
        }
    }

    /// Lists that hold every selector that matches, each in the order of filing.
    pub(super) fn candidates<'s>(&'s self, labels: &'s impl Labels) -> impl Iterator<Item = &'s [usize]> {
        let filed = self.by_label.iter().filter_map(|(key, lists)| lists.get(labels.value(key)?));
        filed.chain([&self.rest]).map(Vec::as_slice)
    }
}
