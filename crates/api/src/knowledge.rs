//! Knowledge bases, and searching one.

use crate::{List, Time};

/// How many passages the agent gets from a search.
pub const DEFAULT_PASSAGES: u32 = 5;
pub const MOST_PASSAGES: u32 = 20;

operations! {
    /// Create a knowledge base
    CreateKnowledgeBase: POST "/v1/knowledge-bases" Full, query crate::DryRun, body NewKnowledgeBase => 201 KnowledgeBase;
    /// List knowledge bases
    ListKnowledgeBases: GET "/v1/knowledge-bases" Full, paged => 200 List<KnowledgeBase>;
    /// Get a knowledge base
    GetKnowledgeBase: GET "/v1/knowledge-bases/{id}" Full => 200 KnowledgeBase;
    /// Edit a knowledge base
    ///
    /// A new `embedding` indexes its documents again, and a new `pdf_model` tries those that failed again.
    UpdateKnowledgeBase: PATCH "/v1/knowledge-bases/{id}" Full, query crate::DryRun, body KnowledgeBasePatch => 200 KnowledgeBase;
    /// Delete a knowledge base that no binding lists, with its documents
    DeleteKnowledgeBase: DELETE "/v1/knowledge-bases/{id}" Full => 204 ();
    /// Search a knowledge base as the agent would
    SearchKnowledge: POST "/v1/knowledge-bases/{id}/search" Full, body Search => 200 SearchResults;
}

dto! {
    pub struct KnowledgeBase {
        pub id: String,
        pub name: String,
        /// Only this client's agents may use it. Null for any agent.
        pub client: Option<String>,
        /// Adds search by meaning.
        pub embedding: Option<ModelName>,
        /// Reads the PDFs that are scans.
        pub pdf_model: Option<ModelName>,
        pub documents: DocumentCounts,
        /// Of the text that the agent can use.
        pub text_bytes: u64,
        /// It is small enough to go whole into a prompt.
        pub fits_in_prompt: bool,
        pub created_at: Time,
        pub updated_at: Time,
        pub warnings: Vec<String>,
    }

    #[serde(deny_unknown_fields)]
    #[derive(PartialEq)]
    pub struct ModelName {
        /// The name of one of your providers, or `openai`, `anthropic` or `gemini`.
        pub provider: String,
        pub model: String,
    }

    pub struct DocumentCounts {
        pub processing: u32,
        pub ready: u32,
        pub failed: u32,
    }

    #[derive(Default)]
    pub struct NewKnowledgeBase {
        pub name: String,
        pub client: Option<String>,
        pub embedding: Option<ModelName>,
        pub pdf_model: Option<ModelName>,
    }

    pub struct Search {
        pub query: String,
        #[cfg_attr(feature = "openapi", schemars(range(min = 1, max = MOST_PASSAGES), extend("default" = DEFAULT_PASSAGES)))]
        pub limit: Option<u32>,
    }

    pub struct SearchResults {
        /// The best first.
        pub data: Vec<Passage>,
        /// Nothing matches well, so in a conversation this search would be kept as a gap.
        pub is_gap: bool,
        pub warnings: Vec<String>,
    }

    pub struct Passage {
        pub document_id: String,
        pub title: String,
        /// Markdown, with its headings, and a table's header.
        pub text: String,
        /// From 0 to 1. It orders the passages of one search.
        pub score: f64,
    }
}

patch! {
    pub struct KnowledgeBasePatch {
        pub name: String,
        pub client: Option<String>,
        pub embedding: Option<ModelName>,
        pub pdf_model: Option<ModelName>,
    }
}
