//! Types that many resources use.

mod document;
mod patch;
mod time;
mod usd;

pub use document::Document;
pub use patch::Patch;
pub use time::Time;
pub use usd::Usd;

/// Any JSON object.
pub type Object = serde_json::Map<String, serde_json::Value>;

pub const DEFAULT_PAGE_SIZE: u32 = 50;
pub const MAX_PAGE_SIZE: u32 = 500;
/// In a body that is only checked, it stands for the id of a record that is yet to be created.
pub const UNMADE_ID: &str = "00000000-0000-7000-8000-000000000000";

dto! {
    /// No query, or no body.
    #[derive(Default)]
    pub struct Nothing {}

    /// The query of a write that can be tried first.
    #[derive(Default, Copy)]
    pub struct DryRun {
        /// Checks the body's own fields, saves nothing, and answers 204 or 422. It looks at no stored record.
        #[serde(default)]
        pub dry_run: bool,
    }

    /// The query of a paged operation, besides its filters.
    #[derive(Default)]
    pub struct Paging {
        /// The most items to return.
        #[cfg_attr(feature = "openapi", schemars(range(min = 1, max = MAX_PAGE_SIZE), extend("default" = DEFAULT_PAGE_SIZE)))]
        pub limit: Option<u32>,
        /// The `next_cursor` of the page before.
        pub cursor: Option<String>,
    }

    #[cfg_attr(feature = "openapi", schemars(rename = "{T}List"))]
    pub struct List<T> {
        pub data: Vec<T>,
        /// Null on the last page.
        pub next_cursor: Option<String>,
    }

    /// How answers come under `/api/v1`.
    #[cfg_attr(feature = "openapi", schemars(rename = "Wrapped{T}"))]
    pub struct Wrapped<T> {
        pub data: T,
    }

    /// An RFC 9457 problem.
    #[cfg_attr(feature = "openapi", schemars(rename = "Problem"))]
    pub struct ProblemDetails {
        #[serde(rename = "type")]
        pub kind: String,
        pub title: String,
        pub status: u16,
        pub detail: String,
        /// Stable, for programs to match on.
        pub code: String,
        /// Also in the `X-Request-Id` header and the server's log.
        pub request_id: String,
        pub errors: Vec<FieldProblem>,
        /// Up to 10 records that a `duplicate` or a `still_referenced` is about.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub records: Vec<RecordInTheWay>,
    }

    pub struct RecordInTheWay {
        /// Such as `binding`, `version` or `phone_number`.
        pub kind: String,
        pub id: String,
        /// For a `thread` or a scheduled `message`, why it is in the way.
        pub name: String,
        /// A version's.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub agent_id: Option<String>,
    }

    pub struct FieldProblem {
        /// A path such as `routing.routes[0].name`.
        pub field: String,
        pub message: String,
    }
}

impl<T> List<T> {
    pub fn of<Stored>(items: Vec<Stored>, next_cursor: Option<String>, show: impl FnMut(Stored) -> T) -> Self {
        Self { data: items.into_iter().map(show).collect(), next_cursor }
    }
}

dto! {
    #[derive(Copy, PartialEq)]
    #[serde(rename_all = "snake_case")]
    pub enum Order {
        Asc,
        Desc,
    }
}
