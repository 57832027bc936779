//! Knowledge bases, their documents, and the index. `recado-knowledge` makes and ranks what is kept here.

mod bases;
mod documents;
mod editions;
mod gaps;
mod indexing;
mod retrieval;

pub use editions::{sweep_some, void_all, with_waste};
