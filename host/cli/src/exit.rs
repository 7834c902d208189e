//! The exit status.

/// How a run ended. Of several, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    Done = 0,
    /// Something was denied, fits nowhere, or failed its test.
    Refused = 1,
    /// The job could not be done.
    Trouble = 2,
}

impl Exit {
    pub(crate) fn refused_if(refused: bool) -> Self {
        if refused { Self::Refused } else { Self::Done }
    }
}
