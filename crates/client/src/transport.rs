//! How a request reaches the server.

use std::rc::Rc;
use std::time::Duration;

use futures::future::LocalBoxFuture;
use recado_api::Route;

use crate::Error;

pub struct Request<'a> {
    pub route: &'a Route,
    /// The path and the query.
    pub target: &'a str,
    /// A header's name and value.
    pub credential: Option<(&'static str, &'a str)>,
    /// JSON, if the route takes a body.
    pub body: &'a [u8],
}

pub struct Answer {
    pub status: u16,
    pub retry_after: Option<String>,
    pub body: Vec<u8>,
}

pub trait Transport {
    fn send<'a>(&'a self, request: Request<'a>) -> LocalBoxFuture<'a, Result<Answer, Error>>;

    fn sleep(&self, time: Duration) -> LocalBoxFuture<'_, ()>;

    /// One that shares no connection with this.
    fn reconnected(&self) -> Result<Rc<dyn Transport>, Error>;
}
