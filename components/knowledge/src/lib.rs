//! Knowledge bases, their documents and gaps. Documents are fetched and indexed here, where no turn runs.

mod bases;
mod documents;
mod draft;
mod gaps;
mod job;
mod parts;

use recado_api::Nothing;
use recado_api::internal::IndexDue;
use recado_web::Router;

recado_web::component!(router());

fn router() -> Router {
    let router =
        [bases::routes, documents::routes, gaps::routes].into_iter().fold(Router::new(), |router, add| add(router));
    router.serve::<IndexDue>(async |call| job::start(call.id, None).await.map(|()| Nothing {}))
}
