//! A request that has passed every shared check.

use bytes::Bytes;
use http::HeaderMap;
use recado_api::Operation;
use recado_types::common::Page;

use crate::{Actor, RequestId};

pub struct Call<O: Operation, Body = <O as Operation>::Body> {
    /// The calling tenant's id. Empty on public and operator routes.
    pub tenant: String,
    pub actor: Actor,
    /// The versions of the record that an edit may be made to. Empty for any.
    pub if_match: Vec<i64>,
    /// The path's `{id}`. Empty if it has none.
    pub id: String,
    pub path: PathParams,
    pub page: Page,
    pub query: O::Query,
    /// As it was sent, for a signature that covers it.
    pub raw_query: String,
    pub body: Body,
    pub headers: HeaderMap,
    pub request_id: RequestId,
}

/// A call whose body is left as it was sent.
pub type RawCall<O> = Call<O, Bytes>;

/// Percent-decoded.
#[derive(Debug, Clone, Default)]
pub struct PathParams(pub(crate) Vec<(String, String)>);

impl PathParams {
    /// Empty if the route has no such parameter.
    pub fn get(&self, name: &str) -> &str {
        self.0.iter().find(|(known, _)| known == name).map_or("", |(_, value)| value)
    }
}
