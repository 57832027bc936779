use recado_api::ProblemDetails;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{} ({} {})", .0.detail, .0.status, .0.code)]
    Refused(Box<ProblemDetails>),
    #[error("the request failed")]
    Transport(#[source] Box<dyn std::error::Error + Send + Sync>),
    #[error("the answer, with status {status}, is not one of Recado's")]
    Unreadable { status: u16, source: serde_json::Error },
    #[error("{0}")]
    Unsendable(String),
}

impl Error {
    /// The status with which Recado refused the request.
    pub fn status(&self) -> Option<u16> {
        if let Self::Refused(problem) = self { Some(problem.status) } else { None }
    }
}
