//! What the edits so far have done to a value.

use super::{Json, Node, State};

impl<'a> Json<'a> {
    /// Whether both are one place in the object, and not merely equal.
    pub fn is(self, other: Self) -> bool {
        self.0.zip(other.0).is_some_and(|(ours, theirs)| std::ptr::eq(ours, theirs))
    }

    /// Whether it is `outer`, or inside it.
    pub fn is_within(self, outer: Self) -> bool {
        self.and_ancestors().any(|node| Json(Some(node)).is(outer))
    }

    /// Whether it was set, or something inside it was. What came inside a new value does not count.
    #[inline]
    pub fn has_edits(self) -> bool {
        self.0.is_some_and(|node| node.is_stale.get() || node.state.get() != State::Parsed)
    }

    /// Whether an edit put it there, by itself or inside another value.
    pub fn is_new(self) -> bool {
        self.and_ancestors().any(|node| node.state.get() != State::Parsed)
    }

    /// Whether an edit added it, and did not replace an earlier value.
    pub fn is_added(self) -> bool {
        self.and_ancestors().any(|node| node.state.get() == State::Added)
    }

    /// Whether an edit took it out, by itself or inside another value.
    pub fn is_removed(self) -> bool {
        self.and_ancestors().any(|node| node.state.get() == State::Removed)
    }

    /// The last value that it holds.
    pub fn last_item(self) -> Self {
        Json(self.0.and_then(|node| node.last.get()))
    }

    fn and_ancestors(self) -> impl Iterator<Item = &'a Node<'a>> {
        std::iter::successors(self.0, |node| node.parent_within_object())
    }
}
