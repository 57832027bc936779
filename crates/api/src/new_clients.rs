//! Making a tenant from a project or from another tenant.

#[cfg(feature = "openapi")]
pub(crate) fn describe(_: &mut crate::openapi::Document) {}
