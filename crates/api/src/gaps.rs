//! Questions that the knowledge did not answer.

use crate::documents::KnowledgeDocument;
use crate::{List, Time};

operations! {
    /// List gaps, the newest first
    ListGaps: GET "/v1/knowledge-gaps" Full, paged, query GapFilter => 200 List<Gap>;
    /// Get a gap
    GetGap: GET "/v1/knowledge-gaps/{id}" Full => 200 Gap;
    /// Make a document of a gap, which ends it
    AcceptGap: POST "/v1/knowledge-gaps/{id}/accept" Full, body GapAcceptance => 201 KnowledgeDocument;
    /// Dismiss a gap
    DismissGap: DELETE "/v1/knowledge-gaps/{id}" Full => 204 ();
}

dto! {
    /// Questions that are alike, asked of one binding. The personal details that were recognised read `[…]`.
    pub struct Gap {
        pub id: String,
        pub binding_id: String,
        /// The first that the binding lists.
        pub knowledge_base_id: Option<String>,
        /// The one that `answer` answers, or else the first.
        pub question: String,
        /// Staff's latest answer. It is only a suggestion until the gap is accepted.
        pub answer: Option<String>,
        /// How many times it came up.
        pub count: u32,
        /// The latest ten.
        pub questions: Vec<GapQuestion>,
        pub first_asked_at: Time,
        pub last_asked_at: Time,
    }

    pub struct GapQuestion {
        pub text: String,
        pub source: GapSource,
        pub answer: Option<String>,
        pub thread_id: String,
        pub asked_at: Time,
    }

    /// A search that found nothing, or a question put to staff.
    #[derive(Copy, PartialEq, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum GapSource {
        Search,
        Staff,
    }

    #[derive(Default)]
    pub struct GapFilter {
        pub binding_id: Option<String>,
    }

    /// Each defaults to the gap's own.
    #[derive(Default)]
    pub struct GapAcceptance {
        pub knowledge_base_id: Option<String>,
        pub question: Option<String>,
        pub answer: Option<String>,
        /// Default: the question.
        pub title: Option<String>,
    }
}
