//! Takes a request through the shared checks, in order: route, key, rate, method, size, body, `Idempotency-Key`.

use std::pin::Pin;
use std::time::Instant;

use bytes::Bytes;
use futures::future::LocalBoxFuture;
use http::header::{ALLOW, CACHE_CONTROL, CONTENT_LENGTH, HeaderValue, X_CONTENT_TYPE_OPTIONS};
use http::{HeaderMap, Method};
use percent_encoding::percent_decode_str;
use recado_api::{Operation, Route};
use serde_json::json;
use spin_sdk::http::Request;

use crate::auth::{self, Caller};
use crate::input::{self, Query, field_names};
use crate::{
    Call, PathParams, Problem, RawCall, RequestId, Response, Result, body, etag, idempotency, log, respond_json,
};

/// A handler's work, which does nothing until it is awaited.
pub(crate) type Work = Pin<Box<dyn Future<Output = Result<Response>>>>;

struct Endpoint {
    route: Route,
    prepare: Box<dyn Fn(Incoming) -> Result<Work>>,
    vet: Option<Vet>,
}

/// Refuses a request by its head, or names the tenant that it is for. With no name it is for the caller.
pub type Vet = for<'a> fn(&'a HeaderMap, &'a PathParams) -> LocalBoxFuture<'a, Result<String>>;

#[derive(Default)]
pub struct Router {
    endpoints: Vec<Endpoint>,
    paths: matchit::Router<&'static str>,
    clock: Option<KeepClock>,
}

type KeepClock = fn() -> LocalBoxFuture<'static, ()>;

impl Router {
    pub fn new() -> Self {
        Self::default()
    }

    /// Serves an operation whose body and reply are JSON.
    pub fn serve<O: Operation>(self, handler: impl AsyncFn(Call<O>) -> Result<O::Reply> + Copy + 'static) -> Self {
        self.add(
            O::ROUTE,
            Box::new(move |incoming| {
                let read_only = read_only(field_names::<O::Reply>());
                let body = input::decode(input::object(&incoming.body)?, read_only)?;
                let call = incoming.into_call(body)?;
                Ok(Box::pin(async move { respond_json(O::ROUTE.status, &handler(call).await?) }))
            }),
        )
    }

    /// Serves an operation that reads its own bytes or makes its own response.
    pub fn serve_raw<O: Operation>(
        self,
        handler: impl AsyncFn(RawCall<O>) -> Result<Response> + Copy + 'static,
    ) -> Self {
        self.add(
            O::ROUTE,
            Box::new(move |incoming| {
                let body = incoming.body.clone();
                let call = incoming.into_call(body)?;
                Ok(Box::pin(async move { handler(call).await }))
            }),
        )
    }

    /// Has the operation that was added last vetted before a large body is read for it.
    pub fn vetted(mut self, vet: Vet) -> Self {
        self.endpoints.last_mut().into_iter().for_each(|endpoint| endpoint.vet = Some(vet));
        self
    }

    /// For the component that keeps the clock. Any other asks that one to, at its requests.
    pub fn keeping_clock(self, keep: KeepClock) -> Self {
        Self { clock: Some(keep), ..self }
    }

    fn add(mut self, route: Route, prepare: Box<dyn Fn(Incoming) -> Result<Work>>) -> Self {
        if self.endpoints.iter().all(|endpoint| endpoint.route.path != route.path)
            && let Err(conflict) = self.paths.insert(route.path, route.path)
        {
            log::error("route.conflict", json!({ "path": route.path, "cause": conflict.to_string() }));
        }
        self.endpoints.push(Endpoint { route, prepare, vet: None });
        self
    }

    pub async fn handle(&self, mut request: Request) -> Response {
        let started = Instant::now();
        let mut entry = LogEntry { request_id: RequestId::generate(), ..LogEntry::default() };
        let request_id = entry.request_id.to_string();
        let mut response = self.dispatch(&mut request, &mut entry).await.unwrap_or_else(|mut problem| {
            (entry.code, entry.cause) = (Some(problem.code.to_string()), problem.cause.take());
            problem.into_response(&request_id)
        });
        let headers = response.headers_mut();
        headers.extend(HeaderValue::from_str(&request_id).map(|id| (REQUEST_ID, id)));
        headers.entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
        headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
        if request.method() == Method::HEAD {
            response.body_mut().clear();
        } else if let length @ 1.. = response.body().len() {
            response.headers_mut().insert(CONTENT_LENGTH, length.into());
        }
        entry.write(request.method(), response.status().as_u16(), started);
        if matches!(response.status().as_u16(), 401 | 403 | 413 | 429 | 503) && !entry.body_is_read {
            crate::spawn(body::discard(request)).await;
        }
        match self.clock {
            Some(keep) => keep().await,
            None => recado_runtime::clock::wake().await,
        }
        response
    }

    async fn dispatch(&self, request: &mut Request, entry: &mut LogEntry) -> Result<Response> {
        let (template, path) = self.find(request.uri().path())?;
        entry.route = Some(template);
        let method = if request.method() == Method::HEAD { "GET" } else { request.method().as_str() };
        let siblings: Vec<_> = self.endpoints.iter().filter(|endpoint| endpoint.route.path == template).collect();
        let endpoint = siblings.iter().find(|endpoint| endpoint.route.method == method);
        let access = endpoint.or(siblings.first()).ok_or_else(no_route)?.route.access;
        let caller = auth::authenticate(access, request.headers()).await?;
        entry.tenant = Some(caller.tenant.clone()).filter(|tenant| !tenant.is_empty());
        caller.admit().await?;
        let Endpoint { route, prepare, vet } = endpoint.ok_or_else(|| wrong_method(method, &siblings))?;
        check_path(&path, &caller)?;

        let (mut body, mut _room) = (Bytes::new(), None);
        if route.has_body {
            let may_be_large =
                body::declared_length(request.headers()).is_none_or(|length| length > body::SMALL as u64);
            let tenant = match vet.filter(|_| may_be_large) {
                Some(vet) => vet(request.headers(), &path).await?,
                None => String::new(),
            };
            let tenant = if tenant.is_empty() { caller.tenant.clone() } else { tenant };
            (body, _room) = body::read(request, route.body_limit, &tenant).await?;
            entry.body_is_read = true;
        }
        let attempt = idempotency::Attempt::of(route, &caller, request, &path, &body)?;
        let raw_query = request.uri().query().unwrap_or_default().to_owned();
        let work = prepare(Incoming {
            caller,
            path,
            query: Query::parse(&raw_query)?,
            raw_query,
            body,
            headers: std::mem::take(request.headers_mut()),
            request_id: entry.request_id,
        })?;
        let mut response = match attempt {
            Some(attempt) => attempt.run_once(work).await?,
            None => work.await?,
        };
        if siblings.iter().any(|endpoint| endpoint.route.method == "PATCH") {
            etag::add(&mut response);
        }
        Ok(response)
    }

    fn find(&self, path: &str) -> Result<(&'static str, PathParams)> {
        let found = self.paths.at(path.strip_suffix('/').unwrap_or(path)).map_err(|_| no_route())?;
        let decode = |(name, value): (&str, &str)| (name.into(), percent_decode_str(value).decode_utf8_lossy().into());
        Ok((*found.value, PathParams(found.params.iter().map(decode).collect())))
    }
}

const REQUEST_ID: http::HeaderName = http::HeaderName::from_static("x-request-id");

/// A body may repeat the fields of the reply, so that GET, edit, POST works.
fn read_only(reply_fields: Option<&'static [&'static str]>) -> &'static [&'static str] {
    match reply_fields {
        // A wrapped reply hides its record's fields.
        Some(["data"]) => &["id", "created_at", "updated_at"],
        fields => fields.unwrap_or_default(),
    }
}

fn no_route() -> Problem {
    Problem::new(404, "unknown_route", "No such route. GET /v1/openapi.json lists them all.")
}

fn wrong_method(method: &str, siblings: &[&Endpoint]) -> Problem {
    let allowed = siblings.iter().map(|endpoint| endpoint.route.method).collect::<Vec<_>>().join(", ");
    let detail = format!("This route takes {allowed}, not {method}.");
    Problem::new(405, "method_not_allowed", detail).with_header(ALLOW, &allowed)
}

fn check_path(path: &PathParams, caller: &Caller) -> Result<()> {
    match path.0.iter().find(|(name, value)| value.contains('\0') || (name == "space" && *value != caller.slug)) {
        Some((name, _)) => Err(Problem::not_found(name)),
        None => Ok(()),
    }
}

struct Incoming {
    caller: Caller,
    path: PathParams,
    query: Query,
    raw_query: String,
    body: Bytes,
    headers: HeaderMap,
    request_id: RequestId,
}

impl Incoming {
    fn into_call<O: Operation, Body>(self, body: Body) -> Result<Call<O, Body>> {
        self.query.refuse_unknown(&O::ROUTE, field_names::<O::Query>().unwrap_or_default())?;
        Ok(Call {
            tenant: self.caller.tenant,
            actor: self.caller.actor,
            if_match: etag::accepted(&self.headers),
            id: self.path.get("id").to_owned(),
            path: self.path,
            page: self.query.page(&O::ROUTE)?,
            query: self.query.decode()?,
            raw_query: self.raw_query,
            body,
            headers: self.headers,
            request_id: self.request_id,
        })
    }
}

/// Names the route by its template, since a path or query can hold a phone number or a token.
#[derive(Default)]
struct LogEntry {
    request_id: RequestId,
    route: Option<&'static str>,
    tenant: Option<String>,
    code: Option<String>,
    cause: Option<Box<str>>,
    body_is_read: bool,
}

impl LogEntry {
    fn write(&self, method: &Method, status: u16, started: Instant) {
        // Timers call these every second or so.
        let is_routine = |route: &str| {
            matches!(route, "/healthz" | "/v1/tick" | "/v1/admin/tick" | "/v1/admin/metrics")
                || route.starts_with("/internal/")
        };
        if status < 400 && self.route.is_some_and(is_routine) {
            return;
        }
        let write = if status >= 500 { log::error } else { log::info };
        write(
            "request",
            json!({
                "request_id": self.request_id, "method": method.as_str(), "route": self.route, "status": status,
                "ms": started.elapsed().as_millis(), "tenant_id": self.tenant, "code": self.code, "cause": self.cause,
            }),
        );
    }
}
