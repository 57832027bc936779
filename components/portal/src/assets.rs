//! The style sheets, scripts and icons, which are part of the component.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use http::HeaderValue;
use http::header::CACHE_CONTROL;
use serde_json::json;

use crate::Response;
use crate::view::respond;

const CSS: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";
const PNG: &str = "image/png";

macro_rules! asset {
    ($name:literal, $media_type:expr) => {
        ($name, $media_type, include_bytes!(concat!("../assets/", $name)))
    };
}

/// Its name, its media type and its content.
type Asset = (&'static str, &'static str, &'static [u8]);

const STYLE: &str = concat!(
    include_str!("../assets/base.css"),
    include_str!("../assets/pages.css"),
    include_str!("../assets/inbox.css"),
    include_str!("../assets/desk.css"),
    include_str!("../assets/knowledge.css"),
    include_str!("../assets/whatsapp.css"),
    include_str!("../assets/channels.css"),
    include_str!("../assets/agency.css"),
    include_str!("../assets/new-client.css")
);

const OWN: &[Asset] = &[
    ("portal.css", CSS, STYLE.as_bytes()),
    asset!("docs.css", CSS),
    asset!("composer.js", SCRIPT),
    asset!("docs.js", SCRIPT),
    asset!("drafts.js", SCRIPT),
    asset!("element.js", SCRIPT),
    asset!("files.js", SCRIPT),
    asset!("live.js", SCRIPT),
    asset!("meta-dialog.js", SCRIPT),
    asset!("morph.js", SCRIPT),
    asset!("new-client.js", SCRIPT),
    asset!("notices.js", SCRIPT),
    asset!("notifications.js", SCRIPT),
    asset!("portal.js", SCRIPT),
    asset!("posts.js", SCRIPT),
    asset!("previews.js", SCRIPT),
    asset!("print.js", SCRIPT),
    asset!("ring.js", SCRIPT),
    asset!("search.js", SCRIPT),
    asset!("seat.js", SCRIPT),
    asset!("seen.js", SCRIPT),
    asset!("signup.js", SCRIPT),
    asset!("storage.js", SCRIPT),
    asset!("times.js", SCRIPT),
    asset!("uploads.js", SCRIPT),
    asset!("icons.svg", "image/svg+xml"),
    asset!("icon-180.png", PNG),
    asset!("icon-192.png", PNG),
    asset!("icon-512.png", PNG),
];

const VENDORED: &[Asset] = &[
    ("swagger-ui-5.36.0.js", SCRIPT, include_bytes!("../assets/vendor/swagger-ui-bundle.js")),
    ("swagger-ui-5.36.0.css", CSS, include_bytes!("../assets/vendor/swagger-ui.css")),
    (
        "swagger-ui-bundle.js.LICENSE.txt",
        "text/plain",
        include_bytes!("../assets/vendor/swagger-ui-bundle.js.LICENSE.txt"),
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
    let (_, media_type, content) = OWN.iter().chain(VENDORED).find(|asset| asset.0 == name)?;
    let mut response = respond(200, media_type, *content);
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("public, max-age=31536000, immutable"));
    Some(response)
}

/// A browser knows a service worker by its address, so this one is not in the folder.
pub fn service_worker() -> Response {
    respond(200, SCRIPT, include_str!("../assets/service-worker.js"))
}

/// Lets a phone install the portal.
pub fn manifest() -> Response {
    let icons = [192, 512].map(|side| {
        let (src, sizes) = (format!("{}/icon-{side}.png", folder()), format!("{side}x{side}"));
        json!({"src": src, "sizes": sizes, "type": PNG, "purpose": "any maskable"})
    });
    let manifest = json!({
        "name": "Recado",
        "id": "/portal/",
        "scope": "/portal/",
        "start_url": "/portal/inbox",
        "display": "standalone",
        "theme_color": "#0b7a5f",
        "background_color": "#f6f7f8",
        "icons": icons,
    });
    respond(200, "application/manifest+json", manifest.to_string())
}
