//! The endpoint of the example tools. It behaves as a tenant's own should, and the executor treats it as one.

use recado_api::sandbox::{GetEndpointCode, ReadSandbox, ResetSandbox, WriteSandbox};
use recado_api::{Object, Operation};
use recado_sandbox::{ENDPOINT_CODE, Refusal, Tool};
use recado_store_client::sandbox::{self as store, Replay};
use recado_web::http::header::{CONTENT_DISPOSITION, HeaderValue};
use recado_web::{Call, Problem, RawCall, Response, Result, Router, respond, respond_json};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// A write starts again only when another has gone through, so this many at once all end.
const ATTEMPTS: usize = 200;

recado_web::component!(
    Router::new()
        .serve_raw::<ReadSandbox>(read)
        .serve_raw::<WriteSandbox>(write)
        .serve::<ResetSandbox>(reset)
        .serve_raw::<GetEndpointCode>(endpoint_code)
);

async fn read(call: RawCall<ReadSandbox>) -> Result<Response> {
    answer(&call, json!(call.query)).await
}

async fn write(call: RawCall<WriteSandbox>) -> Result<Response> {
    answer(&call, serde_json::from_slice(&call.body).unwrap_or_default()).await
}

async fn reset(call: Call<ResetSandbox>) -> Result<()> {
    Ok(store::reset(call.tenant).await?)
}

async fn endpoint_code(_: RawCall<GetEndpointCode>) -> Result<Response> {
    let mut response = respond(200, "text/x-python; charset=utf-8", ENDPOINT_CODE);
    response.headers_mut().insert(CONTENT_DISPOSITION, HeaderValue::from_static("attachment; filename=endpoint.py"));
    Ok(response)
}

async fn answer<O: Operation>(call: &RawCall<O>, fields: Value) -> Result<Response> {
    let token = call.headers.get("token").and_then(|token| token.to_str().ok()).unwrap_or_default();
    let Some(tenant) = store::authenticate(token.into()).await? else {
        return refuse(Refusal::new(401, "The token header must hold an agent's tool token."));
    };
    let slug = format!("sandbox.{}.{}", call.path.get("area"), call.path.get("verb"));
    let Some(tool) = recado_sandbox::find(&slug).filter(|tool| tool.writes() == O::ROUTE.has_body) else {
        return refuse(Refusal::new(404, "There is no such tool."));
    };
    let Value::Object(fields) = fields else { return refuse(Refusal::new(400, "The body must be a JSON object.")) };
    let key = call.headers.get("idempotency-key").filter(|key| tool.writes() && !key.is_empty());
    run_once(&tenant, tool, &fields, key.map(digest)).await
}

async fn run_once(tenant: &str, tool: &Tool, fields: &Object, key: Option<String>) -> Result<Response> {
    let fingerprint = fingerprint(tool, fields);
    for _ in 0..ATTEMPTS {
        let books = store::read_books(tenant.into(), key.clone()).await?;
        match books.replay {
            Some(first) if first.fingerprint == fingerprint => {
                return Ok(respond(200, "application/json", first.answer));
            }
            Some(_) => return refuse(Refusal::new(422, "That Idempotency-Key was used for another request.")),
            None => {}
        }
        let done = match recado_sandbox::run(tool, fields, &books.entries) {
            Ok(done) => done,
            Err(refusal) => return refuse(refusal),
        };
        let Some(entry) = done.change else { return respond_json(200, &done.answer) };
        let replay =
            key.clone().map(|key| Replay { key, fingerprint: fingerprint.clone(), answer: done.answer.to_string() });
        if store::commit(tenant.into(), books.revision, entry, replay).await? {
            return respond_json(200, &done.answer);
        }
    }
    Err(Problem::unavailable("too many writes to one sandbox at once"))
}

/// A retry may come with a later clock, or with its fields in another order.
fn fingerprint(tool: &Tool, fields: &Object) -> String {
    let mut request = Value::from_iter(fields.clone().into_iter().filter(|(name, _)| name != "now"));
    request.sort_all_objects();
    digest(format!("{} {request}", tool.slug))
}

fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

fn refuse(refusal: Refusal) -> Result<Response> {
    respond_json(refusal.status, &refusal.answer())
}
