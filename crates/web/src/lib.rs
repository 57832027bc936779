//! The HTTP plumbing that components share: every convention of the API is kept here, once.
//!
//! ```text
//! recado_web::component!(Router::new().serve::<GetAgent>(get));
//!
//! async fn get(call: Call<GetAgent>) -> Result<Agent> {
//!     Ok(show(agents::get(call.tenant, call.id).await?))
//! }
//! ```

mod auth;
pub mod body;
mod call;
mod checks;
mod etag;
mod idempotency;
pub mod input;
pub mod log;
mod problem;
mod request_id;
mod response;
mod router;
pub mod share;
pub mod variables;
pub mod views;

use std::time::{SystemTime, UNIX_EPOCH};

pub use auth::{Actor, bearer, credential};
pub use call::{Call, PathParams, RawCall};
pub use checks::Checks;
pub use http;
pub use problem::{Problem, refuse};
pub use recado_runtime::spawn;
pub use request_id::RequestId;
pub use response::{Response, respond, respond_in_parts, respond_json};
pub use router::Router;
pub use spin_sdk::time::sleep;

pub type Result<T> = std::result::Result<T, Problem>;

/// Milliseconds since the Unix epoch.
pub fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64)
}

/// Makes the crate an HTTP component that serves the [`Router`] given, which is built once per instance.
#[macro_export]
macro_rules! component {
    ($router:expr) => {
        pub struct Component;

        impl $crate::export::Guest for Component {
            async fn handle(request: $crate::export::Request) -> $crate::export::Outcome {
                thread_local!(static ROUTER: ::std::rc::Rc<$crate::Router> = ::std::rc::Rc::new($router));
                $crate::export::handle(&ROUTER.with(Clone::clone), request).await
            }
        }

        #[cfg(target_family = "wasm")]
        $crate::export::wasip3::http::service::export!(Component);
    };
}

#[doc(hidden)]
pub mod export {
    use spin_sdk::http::FromRequest;
    pub use spin_sdk::wasip3;
    pub use wasip3::exports::http::handler::Guest;
    pub use wasip3::http::types::Request;
    use wasip3::http::types::{ErrorCode, Response};
    use wasip3::wit_bindgen;

    pub type Outcome = Result<Response, ErrorCode>;

    pub async fn handle(router: &crate::Router, request: Request) -> Outcome {
        // Its first wait comes before any work, which lets the host hand this instance the next request too.
        recado_runtime::accompanied(async {
            wit_bindgen::yield_async().await;
            crate::response::hand_over(router.handle(FromRequest::from_request(request)?).await)
        })
        .await
    }
}
