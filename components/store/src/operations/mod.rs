//! What the operator watches and limits.

mod metrics;
mod rates;
