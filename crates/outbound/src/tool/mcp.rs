//! Talks to an MCP server, and gives back what an ordinary endpoint would have answered.
//!
//! Each attempt has a session of its own, so that no customer's call meets the state that another's left.

use std::collections::HashSet;
use std::future::{pending, ready};
use std::pin::pin;
use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::future::select;
use http::{Request, Response, StatusCode};
use recado_address::Guard;
use recado_tools::mcp::{Job, Reply, Session, Target};
use recado_tools::{Answer, Declaration, Inputs, Protocol, Redactor};
use recado_types::plan;
use serde_json::{Value, json};

use super::attempts::{Sender, Sent, json_response};
use crate::events::{AwaitedEvent, Place};
use crate::{Limits, SendError, send_following_redirects};

const LISTING_TIMEOUT: Duration = Duration::from_secs(25);
const ENDING_TIMEOUT: Duration = Duration::from_millis(500);
const MAX_LISTING_BYTES: usize = 8 << 20;
const MAX_PAGES: usize = 200;
const MAX_SERVER_REQUESTS: usize = 100;
const MAX_FAILED_RESUMPTIONS: u32 = 2;
const USUAL_RETRY: Duration = Duration::from_millis(500);
const SHORTEST_RETRY: Duration = Duration::from_millis(50);

pub struct McpListing {
    /// As the server describes them, with the connection's credentials masked.
    pub tools: Vec<Value>,
    pub stateless: bool,
}

/// With a connection, `url` is a path below its `base_url`.
pub async fn list_mcp_tools(
    guard: &Guard,
    tenant: &str,
    url: &str,
    connection: Option<&plan::Connection>,
) -> Result<McpListing, String> {
    let request = json!({ "url": url, "connection_id": connection.map(|connection| &connection.id) });
    let inputs = Inputs {
        guard,
        arguments: &Value::Null,
        context: &Value::Null,
        secrets: &[],
        connections: connection.map(std::slice::from_ref).unwrap_or_default(),
        tool_token: "",
        idempotency_key: "",
    };
    let prepared = Declaration::read(&json!({ "request": request }).to_string())?.prepare(&inputs)?.pop();
    let mut prepared = prepared.ok_or("there is no request")?;
    prepared.protocol = Protocol::Mcp(Job::List);
    let sender = Sender { guard, tenant, deadline: Instant::now() + LISTING_TIMEOUT, idempotent: true };
    let answer = sender.send(&mut prepared).await;
    let redactor = Redactor::new(prepared.secrets.iter().map(String::as_str));
    match answer {
        Answer::Received { status: 200, body, .. } => {
            let (tools, stateless): (Vec<_>, _) = serde_json::from_slice(&body).map_err(|error| error.to_string())?;
            Ok(McpListing { tools: tools.into_iter().map(|tool| redactor.value(tool)).collect(), stateless })
        }
        Answer::Received { status: status @ (401 | 403), .. } => {
            Err(format!("the server answered {status}: give a connection_id whose credential it accepts"))
        }
        Answer::Received { status, .. } => Err(format!("the server answered {status}")),
        Answer::TooLarge { .. } => Err(format!("the list of tools is larger than {} MiB", MAX_LISTING_BYTES >> 20)),
        Answer::TimedOut => Err(SendError::TimedOut.to_string()),
        Answer::NotSent(cause) | Answer::Broken(cause) => Err(redactor.text(&cause).into_owned()),
    }
}

/// Leaves in `request` the call as it was sent.
pub(crate) async fn exchange(sender: &Sender<'_>, request: &mut Request<Vec<u8>>, job: &Job) -> Sent {
    let mut client = Client { sender, base: request.clone(), session: Session::Stateless, last_id: 0 };
    // An earlier attempt left its own session's headers here.
    for name in ["mcp-session-id", "mcp-protocol-version", "mcp-method", "mcp-name"] {
        client.base.headers_mut().remove(name);
    }
    let done = match job {
        Job::Call { target, arguments } => client.call(target, arguments, request).await,
        Job::List => client.list().await,
    };
    if let (Some(ending), Ok(limits)) = (client.session.ending(&client.base), sender.limits()) {
        let limits = Limits { timeout: limits.timeout.min(ENDING_TIMEOUT), ..limits };
        send_following_redirects(sender.guard, ending, limits).await.ok();
    }
    match done {
        Ok(response) => Ok(response),
        Err(Stop::Answered(response)) => Ok(*response),
        Err(Stop::Failed(error)) => Err(error),
    }
}

enum Stop {
    /// With an HTTP status that speaks for itself.
    Answered(Box<Response<Vec<u8>>>),
    Failed(SendError),
}

impl From<SendError> for Stop {
    fn from(error: SendError) -> Self {
        Self::Failed(error)
    }
}

impl Stop {
    /// For a step before the call, whose fault must leave no doubt about the call itself.
    fn at(step: &str, response: Response<Vec<u8>>, reply: Option<Reply>) -> Self {
        let status = response.status().as_u16();
        Self::Failed(match (status, reply) {
            (401 | 403 | 429, _) => return Self::Answered(Box::new(response)),
            (408 | 500.., _) => SendError::NotSent(format!("it answered {status} to MCP's {step}")),
            (_, Some(Reply::Error(error))) => {
                let code = error["code"].as_i64().unwrap_or_default();
                SendError::Refused(format!("the server answered MCP's {step} with error {code}"))
            }
            _ => SendError::Refused(format!(
                "the server answered {status} to {step}, and not as an MCP server over Streamable HTTP would"
            )),
        })
    }
}

struct Client<'a> {
    sender: &'a Sender<'a>,
    base: Request<Vec<u8>>,
    session: Session,
    last_id: u64,
}

impl Client<'_> {
    async fn call(
        &mut self,
        target: &Target,
        arguments: &Value,
        shown: &mut Request<Vec<u8>>,
    ) -> Result<Response<Vec<u8>>, Stop> {
        if !target.stateless {
            self.handshake().await?;
        }
        self.last_id += 1;
        *shown = self.session.call(&self.base, self.last_id, target, arguments);
        let (response, reply) = self.send(shown.clone(), self.sender.limits()?).await?;
        let status = response.status();
        if status == StatusCode::NOT_FOUND && self.session.has_id() {
            return Err(SendError::NotSent("it had already ended the MCP session".into()).into());
        }
        if !status.is_success() && (status != StatusCode::BAD_REQUEST || reply.is_none()) {
            return Ok(response);
        }
        let answer = reply.and_then(Reply::into_answer);
        let (status, body) = answer.ok_or_else(|| SendError::Broken("the MCP server gave no result".into()))?;
        Ok(json_response(status, &body))
    }

    async fn list(&mut self) -> Result<Response<Vec<u8>>, Stop> {
        let (_, discovered) = self.ask("server/discover", json!({}), MAX_LISTING_BYTES).await?;
        if !matches!(discovered, Some(reply @ Reply::Result(_)) if reply.offers_stateless()) {
            self.handshake().await?;
        }
        let (mut tools, mut params, mut room) = (Vec::new(), json!({}), MAX_LISTING_BYTES);
        let (mut names, mut was_empty) = (HashSet::new(), false);
        for _ in 0..MAX_PAGES {
            let (response, mut page) = match self.ask("tools/list", params, room).await? {
                (response, Some(Reply::Result(page))) if page["tools"].is_array() => (response, page),
                (response, Some(Reply::Error(_))) if was_empty => (response, json!({})),
                (response, reply) => return Err(Stop::at("tools/list", response, reply)),
            };
            room = room.saturating_sub(response.body().len());
            let listed = page["tools"].as_array_mut().map(std::mem::take).unwrap_or_default();
            // An empty cursor is a cursor. A server that means "no more" by it starts again, or refuses it.
            let starts_again = was_empty && listed.iter().all(|tool| names.contains(&tool["name"].to_string()));
            if !starts_again {
                names.extend(listed.iter().map(|tool| tool["name"].to_string()));
                tools.extend(listed);
            }
            match page["nextCursor"].as_str().filter(|_| !starts_again) {
                Some(cursor) => (params, was_empty) = (json!({ "cursor": cursor }), cursor.is_empty()),
                None => return Ok(json_response(200, &json!([tools, matches!(self.session, Session::Stateless)]))),
            }
        }
        Err(SendError::Refused(format!("the server's list of tools has more than {MAX_PAGES} pages")).into())
    }

    async fn handshake(&mut self) -> Result<(), Stop> {
        self.initialize().await.map_err(|stop| match stop {
            Stop::Failed(error) => error.before_writing("the MCP handshake").into(),
            other => other,
        })
    }

    async fn initialize(&mut self) -> Result<(), Stop> {
        self.session = Session::Opening;
        let max_bytes = self.sender.limits()?.max_bytes;
        self.session = match self.ask("initialize", Session::initialize_params(), max_bytes).await? {
            (response, Some(Reply::Result(result))) => Session::opened(&result, response.headers())
                .ok_or_else(|| SendError::Refused("the server speaks no revision of MCP that Recado does".into()))?,
            (_, Some(refusal)) if refusal.offers_stateless() => {
                self.session = Session::Stateless;
                return Ok(());
            }
            (response, reply) => return Err(Stop::at("initialize", response, reply)),
        };
        let initialized = self.session.message(&self.base, None, "notifications/initialized", json!({}));
        match self.send(initialized, self.sender.limits()?).await? {
            (response, _) if response.status().is_success() => Ok(()),
            (response, reply) => Err(Stop::at("notifications/initialized", response, reply)),
        }
    }

    async fn ask(&mut self, method: &str, params: Value, max_bytes: usize) -> Result<Replied, SendError> {
        self.last_id += 1;
        let request = self.session.message(&self.base, Some(self.last_id), method, params);
        self.send(request, Limits { max_bytes, ..self.sender.limits()? }).await
    }

    /// Answers the server's own requests while it waits for the reply.
    async fn send(&self, request: Request<Vec<u8>>, limits: Limits) -> Result<Replied, SendError> {
        let id = self.last_id;
        let (awaited, others) = AwaitedEvent::new(move |data| Reply::read(data.as_bytes(), id).is_some());
        let answering = async {
            let answers =
                others.filter_map(|data| ready(self.session.answer(&self.base, &awaited.place().headers, &data)));
            let mut answers = answers.take(MAX_SERVER_REQUESTS);
            while let (Some(answer), Ok(limits)) = (answers.next().await, self.sender.limits()) {
                send_following_redirects(self.sender.guard, answer, limits).await.ok();
            }
            pending().await
        };
        select(pin!(self.await_reply(request, &awaited, limits)), pin!(answering)).await.factor_first().0
    }

    /// A server may close a stream and leave the client to ask for the rest. The request itself is never sent again.
    async fn await_reply(
        &self,
        request: Request<Vec<u8>>,
        awaited: &AwaitedEvent,
        limits: Limits,
    ) -> Result<Replied, SendError> {
        let read = async |mut request: Request<Vec<u8>>, limits| {
            request.extensions_mut().insert(awaited.clone());
            let response = send_following_redirects(self.sender.guard, request, limits).await?;
            let reply = Reply::read(response.body(), self.last_id);
            Ok((response, reply))
        };
        let mut read_last = read(request, limits).await;
        let mut failures = 0;
        while matches!(read_last, Ok((_, None)) | Err(SendError::Broken(_))) && failures < MAX_FAILED_RESUMPTIONS {
            let Place { headers, last_event_id, retry } = awaited.place();
            let Some(request) = last_event_id.and_then(|id| self.session.resumption(&self.base, &headers, &id)) else {
                break;
            };
            let wait = retry.unwrap_or(USUAL_RETRY).max(SHORTEST_RETRY);
            let timeout = self.sender.time_left().checked_sub(wait).ok_or(SendError::TimedOut)?;
            spin_sdk::time::sleep(wait).await;
            // Whatever goes wrong now, the server has had the request.
            read_last = match read(request, Limits { timeout, ..limits }).await {
                Ok((mut response, reply)) if response.status().is_success() => {
                    *response.headers_mut() = headers;
                    failures = 0;
                    Ok((response, reply))
                }
                Err(SendError::TimedOut) => return Err(SendError::TimedOut),
                _ => {
                    failures += 1;
                    Err(SendError::Broken("the MCP server closed its stream, and did not resume it".into()))
                }
            };
        }
        read_last
    }
}

type Replied = (Response<Vec<u8>>, Option<Reply>);
