//! The one selector engine: label selectors, node selector terms and `kubectl -l` queries.

pub(crate) mod query;

use std::fmt;

use crate::collections::Order;
use crate::json::{Json, same_text};

/// Anything that has labels.
pub(crate) trait Labels {
    fn value(&self, key: &str) -> Option<&str>;
}

/// A `labels` map. A null value is the empty string, as it is once the server has decoded it.
impl Labels for Json<'_> {
    fn value(&self, key: &str) -> Option<&str> {
        let value = self.get(key);
        value.exists().then(|| value.text())
    }
}

/// A label value or a bound as Go's `ParseInt(text, 10, 64)` reads it.
pub(crate) fn integer(text: &str) -> Option<i64> {
    text.parse().ok()
}

/// Says whether `Gt` and `Lt` may stand in a selector.
pub(crate) trait Dialect: Copy + PartialEq + fmt::Display {
    const COMPARES: bool;
    fn from_comparison(comparison: Comparison) -> Option<Self>;
    fn holds(self, value: i64) -> bool;
}

/// For workload, budget, network policy, spread and preset selectors, which cannot hold a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Textual {}

/// For node affinity, pod affinity and queries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Gt(i64),
    Lt(i64),
}

impl Dialect for Textual {
    const COMPARES: bool = false;

    fn from_comparison(_: Comparison) -> Option<Self> {
        None
    }

    fn holds(self, _: i64) -> bool {
        match self {}
    }
}

impl Dialect for Comparison {
    const COMPARES: bool = true;

    fn from_comparison(comparison: Comparison) -> Option<Self> {
        Some(comparison)
    }

    fn holds(self, value: i64) -> bool {
        match self {
            Self::Gt(bound) => value > bound,
            Self::Lt(bound) => value < bound,
        }
    }
}

impl Comparison {
    /// The comparison in a `matchExpressions` entry, if it has exactly one int64 as its bound.
    pub(crate) fn of(expression: Json<'_>) -> Option<Self> {
        let mut values = expression.get("values").strings();
        let (Some(bound), None) = (values.next(), values.next()) else { return None };
        Self::new(expression.get("operator").text(), integer(bound)?)
    }

    pub(crate) fn new(operator: &str, bound: i64) -> Option<Self> {
        match operator {
            "Gt" => Some(Self::Gt(bound)),
            "Lt" => Some(Self::Lt(bound)),
            _ => None,
        }
    }
}

pub(crate) fn is_comparison(expression: Json<'_>) -> bool {
    matches!(expression.get("operator").text(), "Gt" | "Lt")
}

/// Sorted, so that a long list costs no more than its logarithm.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Values(Box<[Box<str>]>);

impl Values {
    pub(crate) fn contains(&self, value: &str) -> bool {
        if self.0.len() <= 8 {
            return self.0.iter().any(|known| same_text(known, value));
        }
        self.0.binary_search_by(|known| (**known).cmp(value)).is_ok()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.0.iter().map(|value| &**value)
    }
}

impl<'v> FromIterator<&'v str> for Values {
    fn from_iter<I: IntoIterator<Item = &'v str>>(values: I) -> Self {
        let mut values: Vec<Box<str>> = values.into_iter().map(Box::from).collect();
        values.order();
        values.dedup();
        Self(values.into())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Test<D> {
    In(Values),
    NotIn(Values),
    Exists,
    DoesNotExist,
    Compare(D),
    /// A malformed expression, which matches nothing.
    Never,
}

impl<D: Dialect> Test<D> {
    /// Mirrors `Requirement.Matches`.
    pub(crate) fn passes(&self, value: Option<&str>) -> bool {
        match self {
            Self::In(values) => value.is_some_and(|value| values.contains(value)),
            Self::NotIn(values) => !value.is_some_and(|value| values.contains(value)),
            Self::Exists => value.is_some(),
            Self::DoesNotExist => value.is_none(),
            Self::Compare(comparison) => value.and_then(integer).is_some_and(|value| comparison.holds(value)),
            Self::Never => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Requirement<D> {
    pub(crate) key: Box<str>,
    pub(crate) test: Test<D>,
}

impl<D: Dialect> Requirement<D> {
    pub(crate) fn equals(key: &str, value: &str) -> Self {
        Self { key: key.into(), test: Test::In(Values([value.into()].into())) }
    }

    pub(crate) fn from_expression(expression: Json<'_>) -> Self {
        let values = expression.get("values");
        let test = match (expression.get("operator").text(), values.is_empty()) {
            ("In", false) => Test::In(values.strings().collect()),
            ("NotIn", false) => Test::NotIn(values.strings().collect()),
            ("Exists", true) => Test::Exists,
            ("DoesNotExist", true) => Test::DoesNotExist,
            _ => Comparison::of(expression).and_then(D::from_comparison).map_or(Test::Never, Test::Compare),
        };
        Self { key: expression.get("key").text().into(), test }
    }
}

/// Requirements that must all hold. None at all match everything.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Selector<D = Textual>(pub(crate) Vec<Requirement<D>>);

impl<D: Dialect> Selector<D> {
    pub(crate) fn everything() -> Self {
        Self(Vec::new())
    }

    /// From a LabelSelector or a node selector term.
    pub(crate) fn from_json(selector: Json<'_>) -> Self {
        let mut all = Self::from_map(selector.get("matchLabels"));
        all.0.extend(selector.get("matchExpressions").items().map(Requirement::from_expression));
        all
    }

    /// None if the selector is null, which Kubernetes keeps apart from the empty one.
    pub(crate) fn if_set(selector: Json<'_>) -> Option<Self> {
        selector.if_set().map(Self::from_json)
    }

    pub(crate) fn from_map(labels: Json<'_>) -> Self {
        Self(labels.members().map(|label| Requirement::equals(label.key(), label.text())).collect())
    }

    pub(crate) fn matches(&self, labels: &impl Labels) -> bool {
        self.first_unmet(labels).is_none()
    }

    pub(crate) fn first_unmet(&self, labels: &impl Labels) -> Option<&Requirement<D>> {
        self.0.iter().find(|requirement| !requirement.test.passes(labels.value(&requirement.key)))
    }
}

impl fmt::Display for Textual {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gt(bound) => write!(formatter, ">{bound}"),
            Self::Lt(bound) => write!(formatter, "<{bound}"),
        }
    }
}

/// In the syntax of `kubectl -l`. Long lists are cut short, except in the alternate form `{:#}`.
impl<D: Dialect> fmt::Display for Requirement<D> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (key, most) = (&self.key, if formatter.alternate() { usize::MAX } else { 8 });
        let list = |values: &Values| crate::text::listed(values.iter(), most);
        match &self.test {
            Test::In(values) if values.0.len() == 1 => write!(formatter, "{key}={}", list(values)),
            Test::In(values) => write!(formatter, "{key} in ({})", list(values)),
            Test::NotIn(values) => write!(formatter, "{key} notin ({})", list(values)),
            Test::Exists => write!(formatter, "{key}"),
            Test::DoesNotExist => write!(formatter, "!{key}"),
            Test::Compare(comparison) => write!(formatter, "{key}{comparison}"),
            Test::Never => write!(formatter, "{key} (a malformed expression)"),
        }
    }
}

impl<D: Dialect> fmt::Display for Selector<D> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, requirement) in self.0.iter().enumerate() {
            formatter.write_str(if index == 0 { "" } else { "," })?;
            requirement.fmt(formatter)?;
        }
        Ok(())
    }
}
