//! Calling the API from inside, by Spin's internal chaining.

use std::rc::Rc;
use std::time::Duration;

use futures::future::LocalBoxFuture;
use recado_client::transport::{Answer, Request, Transport};
use recado_client::{Client, Error};
use recado_project::json::join;
use recado_types::common::FieldError;
use recado_web::Problem;
use recado_web::http::header::{CONTENT_LENGTH, CONTENT_TYPE, RETRY_AFTER};

struct Chain;

pub fn client(key: &str) -> Client {
    Client::over(Rc::new(Chain), key)
}

impl Transport for Chain {
    fn send<'a>(&'a self, request: Request<'a>) -> LocalBoxFuture<'a, Result<Answer, Error>> {
        Box::pin(async move {
            let Request { route, target, credential, body } = request;
            let url = recado_chaining::origin(route.path) + target;
            let mut head = recado_web::http::Request::builder().method(route.method).uri(url);
            if let Some((header, key)) = credential {
                head = head.header(header, key);
            }
            if route.has_body {
                head = head.header(CONTENT_TYPE, "application/json").header(CONTENT_LENGTH, body.len());
            }
            let (head, ()) = head.body(()).map_err(|error| Error::Unsendable(error.to_string()))?.into_parts();
            let broken = |cause| Error::Transport(format!("{cause:?}").into());
            let mut answer = recado_runtime::http::send(head, body.to_vec(), None).await.map_err(broken)?;
            let mut body = Vec::new();
            while answer.body.read_into(&mut body).await.map_err(broken)? > 0 {}
            let retry_after = answer.headers.get(RETRY_AFTER).and_then(|wait| wait.to_str().ok()).map(Into::into);
            Ok(Answer { status: answer.status.as_u16(), retry_after, body })
        })
    }

    fn sleep(&self, time: Duration) -> LocalBoxFuture<'_, ()> {
        Box::pin(recado_web::sleep(time))
    }

    fn reconnected(&self) -> Result<Rc<dyn Transport>, Error> {
        Ok(Rc::new(Self))
    }
}

/// Passes on what a route said of the part of the body that is at `field`.
pub fn refusal(field: &str) -> impl Fn(Error) -> Problem {
    move |error| match error {
        Error::Refused(problem) if problem.status == 422 && !problem.errors.is_empty() => {
            let errors =
                problem.errors.into_iter().map(|fault| FieldError::new(join(field, &fault.field), fault.message));
            Vec::from_iter(errors).into()
        }
        Error::Refused(problem) if problem.status < 500 => Problem::new(problem.status, problem.code, problem.detail),
        error => Problem::unavailable(format!("{:#}", anyhow::Error::from(error))),
    }
}

/// Blames `field`, with an error for each line, unless the server is at fault.
pub fn fault(field: &str) -> impl Fn(anyhow::Error) -> Problem {
    move |error| {
        let text = format!("{error:#}");
        match error.downcast_ref::<Error>() {
            Some(cause) if cause.status().is_none_or(|status| status >= 500) => Problem::unavailable(text),
            _ => Vec::from_iter(text.lines().map(|line| FieldError::new(field, line))).into(),
        }
    }
}
