//! `Gt` and `Lt` in pod affinity, lowered to operators that the scheduler has.
//!
//! The law: among pods admitted under one declaration, the lowered selector matches exactly when
//! the numeric one does.

pub(crate) mod declaration;
mod expression;
mod forms;
pub(crate) mod labels;
pub(crate) mod lower;
pub(crate) mod record;
pub(crate) mod stale;
