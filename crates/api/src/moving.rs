//! Moving one tenant, with its data, between servers.

#[cfg(feature = "openapi")]
pub(crate) fn describe(_: &mut crate::openapi::Document) {}
