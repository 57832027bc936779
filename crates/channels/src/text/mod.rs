//! Fitting a text to a channel.

pub mod length;
pub mod markup;
pub mod speech;
mod split;

pub use split::{Limit, split};
