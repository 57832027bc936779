//! The rules of a knowledge base, with no I/O. The database only keeps what is made here, so all rank alike.

pub mod crawl;
pub mod cutting;
pub mod gaps;
pub mod postings;
pub mod privacy;
mod ranking;
pub mod search;
mod terms;
pub mod vectors;

pub use ranking::closest;

/// What a binding's documents may take of a prompt. It holds most restaurants' menus.
pub const PROMPT_BYTES: u64 = 16_000;
/// What a document takes beside its text and its title.
pub const FRAME_BYTES: u64 = 48;
/// The rest of a query is not read.
pub const QUERY_CHARS: usize = 1000;
