//! What the operator watches and limits.

mod metrics;
mod overview;
mod rates;
