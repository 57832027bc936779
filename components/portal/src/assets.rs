//! The style sheets and scripts, which are part of the component.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use http::HeaderValue;
use http::header::CACHE_CONTROL;

use crate::Response;
use crate::view::respond;

const CSS: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";

const OWN: [(&str, &str, &str); 6] = [
    (
        "portal.css",
        CSS,
        concat!(
            include_str!("../assets/base.css"),
            include_str!("../assets/pages.css"),
            include_str!("../assets/inbox.css")
        ),
    ),
    ("portal.js", SCRIPT, include_str!("../assets/portal.js")),
    ("morph.js", SCRIPT, include_str!("../assets/morph.js")),
    ("docs.css", CSS, include_str!("../assets/docs.css")),
    ("docs.js", SCRIPT, include_str!("../assets/docs.js")),
    ("icons.svg", "image/svg+xml", include_str!("../assets/icons.svg")),
];

const VENDORED: [(&str, &str, &str); 3] = [
    ("swagger-ui-5.36.0.js", SCRIPT, include_str!("../assets/vendor/swagger-ui-bundle.js")),
    ("swagger-ui-5.36.0.css", CSS, include_str!("../assets/vendor/swagger-ui.css")),
    (
        "swagger-ui-bundle.js.LICENSE.txt",
        "text/plain",
        include_str!("../assets/vendor/swagger-ui-bundle.js.LICENSE.txt"),
    ),
];

/// It changes with the files, so browsers may keep them for ever.
pub fn folder() -> &'static str {
    static FOLDER: LazyLock<String> = LazyLock::new(|| {
        let mut hasher = DefaultHasher::new();
        OWN.hash(&mut hasher);
        format!("/portal/assets/{:x}", hasher.finish())
    });
    &FOLDER
}

pub fn serve(name: &str) -> Option<Response> {
    let (_, media_type, text) = OWN.into_iter().chain(VENDORED).find(|asset| asset.0 == name)?;
    let mut response = respond(200, media_type, text);
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("public, max-age=31536000, immutable"));
    Some(response)
}
