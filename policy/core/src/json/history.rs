//! What the edits so far have done to a value.

use super::{Json, Node, State};

impl<'a> Json<'a> {
    /// Whether both are one place in the object, and not merely equal.
    pub(crate) fn is(self, other: Self) -> bool {
        self.0.zip(other.0).is_some_and(|(ours, theirs)| std::ptr::eq(ours, theirs))
    }

    /// Whether it is `outer`, or inside it.
    pub(crate) fn is_within(self, outer: Self) -> bool {
        self.and_ancestors().any(|node| Json(Some(node)).is(outer))
    }

    /// Whether it was set, or something inside it was. What came inside a new value does not count.
    #[inline]
    pub(crate) fn has_edits(self) -> bool {
        self.0.is_some_and(|node| node.is_stale.get() || node.state.get() != State::Parsed)
    }

    /// Whether an edit put it there, by itself or inside another value.
    pub(crate) fn is_new(self) -> bool {
        self.and_ancestors().any(|node| node.state.get() != State::Parsed)
    }

    /// Whether an edit added it, and did not replace an earlier value.
    pub(crate) fn is_added(self) -> bool {
        self.and_ancestors().any(|node| node.state.get() == State::Added)
    }

    pub(crate) fn is_removed(self) -> bool {
        self.and_ancestors().any(|node| node.state.get() == State::Removed)
    }

    pub(crate) fn last_item(self) -> Self {
        Json(self.0.and_then(|node| node.last.get()))
    }

    fn and_ancestors(self) -> impl Iterator<Item = &'a Node<'a>> {
        std::iter::successors(self.0, |node| node.parent_within_object())
    }
}
