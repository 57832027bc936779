//! A number's message templates, which Meta keeps and reviews. They need `config.account_id`.

use serde_json::Value;

use crate::{List, Object};

operations! {
    /// List a number's templates
    ///
    /// The first page reads them from Meta. If Meta refuses or does not answer, that is a 502, `channel_error`.
    ListTemplates: GET "/v1/phone-numbers/{id}/templates" Full, paged, query TemplateFilter => 200 List<Template>;
    /// Submit a template for Meta's review
    CreateTemplate: POST "/v1/phone-numbers/{id}/templates" Full, query crate::DryRun, body NewTemplate => 201 Template;
    /// See what a template would say with given values
    PreviewTemplate: POST "/v1/phone-numbers/{id}/templates/preview" Full, body TemplateMessage => 200 TemplatePreview;
    /// List the approved templates of a thread's number
    ListThreadTemplates: GET "/v1/agent-threads/{id}/templates" Inbox, paged => 200 List<Template>;
}

dto! {
    pub struct Template {
        /// Meta's id.
        pub id: String,
        pub name: String,
        pub language: String,
        /// Meta's, in lower case, such as `pending`, `approved`, `rejected` or `paused`. Only `approved` can be sent.
        pub status: String,
        /// `utility`, `marketing` or `authentication`.
        pub category: String,
        /// Why it was rejected or paused.
        pub reason: Option<String>,
        /// Its header, body and footer, with their variables.
        pub text: String,
        /// The body's variables in order, such as `1` or `first_name`.
        pub variables: Vec<String>,
        /// False if its header or a button takes a value too, so that sending it needs `components`.
        pub takes_only_parameters: bool,
        /// Their labels.
        pub buttons: Vec<String>,
        /// As Meta has them.
        pub components: Vec<Value>,
    }

    #[derive(Default)]
    pub struct TemplateFilter {
        pub status: Option<String>,
        pub name: Option<String>,
    }

    /// Give `body` and what goes with it, or else Meta's `components`.
    #[derive(Default)]
    pub struct NewTemplate {
        /// Lower-case letters, digits and underscores.
        pub name: String,
        /// Such as `es` or `pt_BR`.
        pub language: String,
        /// `utility` (the default), `marketing` or `authentication`.
        pub category: Option<String>,
        /// With variables written `{{1}}` or `{{first_name}}`. None may open or close it.
        pub body: Option<String>,
        /// One for each of the body's variables, in order.
        pub examples: Option<Vec<String>>,
        pub header: Option<String>,
        pub footer: Option<String>,
        /// The labels of quick replies.
        pub buttons: Option<Vec<String>>,
        pub components: Option<Vec<Object>>,
        /// `positional` or `named`. By default it follows the variables.
        pub parameter_format: Option<String>,
    }

    pub struct TemplateMessage {
        /// As when it is sent.
        pub template: Object,
    }

    pub struct TemplatePreview {
        pub text: String,
        pub template: Template,
    }
}
