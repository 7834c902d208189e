//! The usher admission webhook and the objects that install it.

mod response;

pub use response::admission_review;
