//! The documents of a knowledge base.

use crate::{BODY_LIMIT, List, Time};

pub const LARGEST_FILE: usize = 20 << 20;
/// The largest file, in base64 that may be broken into lines.
const UPLOAD_LIMIT: usize = LARGEST_FILE / 5 * 7 + BODY_LIMIT;
pub const MOST_PAGES: u32 = 100;
pub const DEFAULT_REFRESH_HOURS: u32 = 24;

operations! {
    /// Add a document
    ///
    /// It is `processing` until it has been read and indexed.
    CreateDocument: POST "/v1/knowledge-bases/{id}/documents" Full, query crate::DryRun, body DocumentFields, limit UPLOAD_LIMIT => 201 KnowledgeDocument;
    /// List documents, without their text
    ListDocuments: GET "/v1/knowledge-bases/{id}/documents" Full, paged, query DocumentFilter => 200 List<KnowledgeDocument>;
    /// Get a document, with the text that was read
    GetDocument: GET "/v1/knowledge-bases/{id}/documents/{document_id}" Full, query TextLimit => 200 KnowledgeDocument;
    /// Edit or replace a document
    ///
    /// The agent goes on using the earlier text until the new one is ready.
    UpdateDocument: PATCH "/v1/knowledge-bases/{id}/documents/{document_id}" Full, query crate::DryRun, body DocumentFields, limit UPLOAD_LIMIT => 200 KnowledgeDocument;
    /// Delete a document
    DeleteDocument: DELETE "/v1/knowledge-bases/{id}/documents/{document_id}" Full => 204 ();
    /// Fetch a document's URL again now, or try again one that failed or lacks its embeddings
    RefreshDocument: POST "/v1/knowledge-bases/{id}/documents/{document_id}/refresh" Full => 200 KnowledgeDocument;
}

dto! {
    #[derive(Copy, PartialEq, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum DocumentStatus {
        Processing,
        Ready,
        Failed,
    }

    pub struct KnowledgeDocument {
        pub id: String,
        pub knowledge_base_id: String,
        pub title: String,
        pub status: DocumentStatus,
        /// While it is `processing`.
        pub percent: Option<u8>,
        /// Why it failed.
        pub error: Option<String>,
        /// What was left out, or may be wrong.
        pub warnings: Vec<String>,
        /// The agent has its text. That is the earlier one while an edit is `processing`, or if it has `failed`.
        pub in_use: bool,
        /// The text in use, as Markdown. Null in a list.
        pub text: Option<String>,
        pub text_bytes: u32,
        pub passages: u32,
        pub question: Option<String>,
        pub answer: Option<String>,
        pub filename: Option<String>,
        /// Of the file that was last sent, in hexadecimal. It stays when the text is corrected.
        pub sha256: Option<String>,
        pub url: Option<String>,
        pub max_pages: Option<u32>,
        pub refresh_hours: Option<u32>,
        /// When it was last read with success.
        pub read_at: Option<Time>,
        pub created_at: Time,
        pub updated_at: Time,
    }

    /// One of `text`, `url`, `question` with `answer`, or `filename` with `content_base64`. In an edit, what is left out
    /// or null stays as it is.
    #[derive(Default)]
    pub struct DocumentFields {
        /// Default: the question, the file's name or the URL.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub title: Option<String>,
        /// Plain text or Markdown.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub text: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub question: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub answer: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub filename: Option<String>,
        /// Text, Markdown, PDF, DOCX, XLSX, XLS, CSV or HTML, of up to 20 MiB.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub content_base64: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub url: Option<String>,
        /// Above 1, links are followed within the URL's site and folder. Default 1.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "openapi", schemars(range(min = 1, max = MOST_PAGES)))]
        pub max_pages: Option<u32>,
        /// How often the URL is read again. Default 24, and 0 is never.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub refresh_hours: Option<u32>,
    }

    #[derive(Default)]
    pub struct DocumentFilter {
        pub status: Option<DocumentStatus>,
    }

    #[derive(Default)]
    pub struct TextLimit {
        /// Gives only the start of `text`. Default: all of it.
        pub max_text_bytes: Option<u32>,
    }
}
