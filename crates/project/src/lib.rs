//! Reading a project, and making a tenant match it: all that `recado apply` and the console have in common.
//!
//! It has no I/O of its own. Its caller gives it the files, the variables and a client of the API.

pub mod apply;
pub mod channels;
pub mod files;
pub mod json;
pub mod project;
pub mod records;
pub mod templates;
pub mod text;
pub mod yaml;
