//! Reading a number's own record, which shows whether its token works.

use http::Request;
use recado_types::plan::ChannelAccess;

use crate::errors::Refusal;
use crate::{graph, json};

pub fn lookup(access: &ChannelAccess) -> Result<Request<Vec<u8>>, String> {
    graph::get(access, &graph::url(access, &[&access.phone_number_id])?)
}

pub fn refusal(status: u16, body: &[u8]) -> Refusal {
    Refusal::read(&json::parse(body).unwrap_or_default()["error"], Some(status))
}
