use recado_api::service::{CheckHealth, GetOpenApi, Health, Rekey, Rekeyed};
use recado_store_client::{encryption, health};
use recado_web::{Call, RawCall, Response, Result, Router, respond};

const OPENAPI: &str = include_str!(concat!(env!("OUT_DIR"), "/openapi.json"));

pub fn routes(router: Router) -> Router {
    router.serve(check_health).serve_raw(openapi).serve_raw(crate::metrics::serve).serve(rekey)
}

async fn check_health(_: Call<CheckHealth>) -> Result<Health> {
    Ok(Health { status: "ok".to_owned(), warnings: health::probe().await? })
}

async fn openapi(_: RawCall<GetOpenApi>) -> Result<Response> {
    Ok(respond(200, "application/json", OPENAPI))
}

async fn rekey(_: Call<Rekey>) -> Result<Rekeyed> {
    Ok(Rekeyed { rewritten: encryption::rekey().await? })
}
