//! What components ask of one another. The manifest routes none of it from outside, so it is not in the OpenAPI document.

#![allow(dead_code, reason = "nothing describes these")]

use crate::Nothing;

operations! {
    /// Start the clock, as any other request would
    WakeClock: GET "/internal/clock" Public => 200 Nothing;
    /// List what is unsafe about the host
    CheckHost: GET "/internal/host" Public => 200 Vec<String>;
    /// Index a tenant's documents that are due
    IndexDue: POST "/internal/index/{id}" Public => 200 Nothing;
}

/// The path of a POST to `reader` whose body is a PDF. The answer is its number of pages, or else empty.
pub const COUNT_PAGES: &str = "/pages";

dto! {
    /// The query of a POST to `reader`, whose body is the bytes of a file or of what a URL gave.
    #[derive(Default)]
    pub struct ToRead {
        pub filename: String,
        pub url: Option<String>,
        pub content_type: Option<String>,
    }

    /// The first line of `reader`'s answer. The rest is the text.
    #[derive(Default)]
    pub struct ReadReport {
        pub refusal: Option<String>,
        /// If it was refused as a scan.
        pub scanned_pages: Option<usize>,
        pub title: Option<String>,
        pub warnings: Vec<String>,
        pub links: Vec<String>,
    }
}
