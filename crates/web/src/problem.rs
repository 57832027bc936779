//! Refusals and failures, as RFC 9457 problems.

use std::borrow::Cow;
use std::fmt::Display;

use http::StatusCode;
use http::header::{HeaderName, HeaderValue, RETRY_AFTER, WWW_AUTHENTICATE};
use recado_api::{DryRun, FieldProblem, ProblemDetails, RecordInTheWay};
use recado_types::common::{self, FieldError, StoreError};

use crate::response::{Response, respond};

/// A body can be made to earn thousands of errors, and nobody reads that many.
const MOST_ERRORS: usize = 50;
const NOTHING_SAVED: u16 = 204;

#[derive(Debug)]
pub struct Problem {
    pub status: u16,
    pub code: Cow<'static, str>,
    pub detail: String,
    pub errors: Vec<FieldError>,
    records: Box<[RecordInTheWay]>,
    /// For the log only.
    pub(crate) cause: Option<Box<str>>,
    #[allow(clippy::box_collection, reason = "it keeps every `Result` small")]
    headers: Option<Box<Vec<(HeaderName, HeaderValue)>>>,
}

impl Problem {
    pub fn new(status: u16, code: impl Into<Cow<'static, str>>, detail: impl Into<String>) -> Self {
        Self {
            status,
            code: code.into(),
            detail: detail.into(),
            errors: Vec::new(),
            records: Box::default(),
            cause: None,
            headers: None,
        }
    }

    /// Ends a handler that has made its checks, if that is all that was asked.
    pub fn stop_if(query: DryRun) -> Result<(), Self> {
        if query.dry_run { Err(Self::new(NOTHING_SAVED, "dry_run", "")) } else { Ok(()) }
    }

    pub fn unreadable(detail: impl Into<String>) -> Self {
        Self::new(400, "unreadable", detail)
    }

    pub fn unauthorized(detail: impl Into<String>) -> Self {
        Self::new(401, "unauthorized", detail).with_header(WWW_AUTHENTICATE, "Bearer")
    }

    /// Says the same whether the id is unknown or another tenant's.
    pub fn not_found(kind: &str) -> Self {
        Self::new(404, "not_found", format!("No such {kind}."))
    }

    pub fn invalid(field: impl Into<String>, message: impl Display) -> Self {
        vec![FieldError::new(field, message.to_string())].into()
    }

    /// A failure that trying again may mend. The caller is not told its cause.
    pub fn unavailable(cause: impl Display) -> Self {
        let problem = Self::new(503, "unavailable", "Recado cannot do that right now. Try again shortly.");
        problem.caused_by(cause).with_header(RETRY_AFTER, "1")
    }

    /// A fault in Recado. The caller is not told its cause.
    pub fn internal(cause: impl Display) -> Self {
        Self::new(500, "internal", "Recado failed. The server's log has the cause, under this request_id.")
            .caused_by(cause)
    }

    /// `detail` is given the wait in whole seconds.
    pub fn rate_limited(wait_ms: u32, detail: impl FnOnce(&str) -> String) -> Self {
        let seconds = wait_ms.div_ceil(1000).to_string();
        Self::new(429, "rate_limited", detail(&seconds)).with_header(RETRY_AFTER, &seconds)
    }

    pub fn with_header(mut self, name: HeaderName, value: &str) -> Self {
        self.headers.get_or_insert_default().extend(HeaderValue::from_str(value).map(|value| (name, value)));
        self
    }

    fn caused_by(mut self, cause: impl Display) -> Self {
        self.cause = Some(cause.to_string().into());
        self
    }

    pub fn into_response(self, request_id: &str) -> Response {
        if self.status == NOTHING_SAVED {
            let mut response = Response::default();
            *response.status_mut() = StatusCode::NO_CONTENT;
            return response;
        }
        let title = StatusCode::from_u16(self.status).ok().and_then(|status| status.canonical_reason());
        let details = ProblemDetails {
            kind: "about:blank".to_owned(),
            title: title.unwrap_or("Error").to_owned(),
            status: self.status,
            detail: self.detail,
            code: self.code.into_owned(),
            request_id: request_id.to_owned(),
            errors: self
                .errors
                .into_iter()
                .map(|FieldError { field, message }| FieldProblem { field, message })
                .collect(),
            records: self.records.into(),
        };
        let mut response =
            respond(self.status, "application/problem+json", serde_json::to_vec(&details).unwrap_or_default());
        response.headers_mut().extend(self.headers.into_iter().flat_map(|headers| *headers));
        response
    }
}

impl From<Vec<FieldError>> for Problem {
    fn from(mut errors: Vec<FieldError>) -> Self {
        let mut detail = match errors.first() {
            Some(FieldError { field, message }) if field.is_empty() => message.clone(),
            Some(FieldError { field, message }) => format!("{field}: {message}"),
            None => "The request is not valid.".to_owned(),
        };
        if errors.len() > 1 {
            detail += &format!(" (and {} more)", errors.len() - 1);
        }
        errors.truncate(MOST_ERRORS);
        Self { errors, ..Self::new(422, "invalid", detail) }
    }
}

impl From<FieldError> for Problem {
    fn from(error: FieldError) -> Self {
        vec![error].into()
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::NotFound(kind) => Self::not_found(&kind),
            StoreError::Conflict(conflict) if conflict.code == "changed" => {
                Self::new(412, conflict.code, conflict.message)
            }
            StoreError::Conflict(conflict) if conflict.code == "paused" => {
                Self::new(503, conflict.code, conflict.message).with_header(RETRY_AFTER, "60")
            }
            StoreError::Conflict(conflict) => {
                let show =
                    |common::RecordInTheWay { kind, id, name, agent_id }| RecordInTheWay { kind, id, name, agent_id };
                let records = conflict.records.into_iter().map(show).collect();
                Self { records, ..Self::new(409, conflict.code, conflict.message) }
            }
            StoreError::Invalid(errors) => errors.into(),
            StoreError::Unavailable(cause) => Self::unavailable(cause),
        }
    }
}

/// `Ok` when there are no errors, else a 422 that lists them.
pub fn refuse(errors: Vec<FieldError>) -> Result<(), Problem> {
    if errors.is_empty() { Ok(()) } else { Err(errors.into()) }
}
