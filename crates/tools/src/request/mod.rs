//! Builds the requests of one call.

mod fill;
pub(crate) mod style;
pub(crate) mod url;

use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderMap, HeaderName, HeaderValue};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use recado_address::Guard;
use recado_types::plan;
use serde_json::Value;

use self::fill::Values;
use crate::connection::{Connection, OauthClient};
use crate::declaration::{Encoding, Source};
use crate::screen::Require;
use crate::template::{Reference, text_of};
use crate::{Declaration, Screen, mcp};

const NOT_IN_COOKIE: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b',').add(b';').add(b'\\');

pub struct Inputs<'a> {
    pub guard: &'a Guard,
    /// As [`Declaration::check_arguments`] returned them.
    pub arguments: &'a Value,
    pub context: &'a Value,
    /// The first of a name wins.
    pub secrets: &'a [&'a plan::Secret],
    pub connections: &'a [plan::Connection],
    pub tool_token: &'a str,
    pub idempotency_key: &'a str,
}

/// One source's request, complete but for an OAuth token.
pub struct Prepared {
    /// Empty for a plain `request`.
    pub source: String,
    pub request: http::Request<Vec<u8>>,
    pub is_write: bool,
    pub oauth: Option<OauthClient>,
    /// Those that it carries, its connection's credentials included.
    pub secrets: Vec<String>,
    pub protocol: Protocol,
    pub screen: Screen,
}

/// But for `Plain`, the prepared request holds only the address and the headers.
pub enum Protocol {
    Plain,
    Mcp(mcp::Job),
    Caldav(Box<recado_caldav::Job>),
}

impl Declaration {
    /// One request for each source, or none at all. The error names placeholders, never their values.
    pub fn prepare(&self, inputs: &Inputs) -> Result<Vec<Prepared>, String> {
        self.sources.iter().enumerate().map(|(index, source)| self.prepare_source(index, source, inputs)).collect()
    }

    fn prepare_source(&self, index: usize, source: &Source, inputs: &Inputs) -> Result<Prepared, String> {
        let template = &source.request;
        let values =
            &Values { inputs, schema: &self.input, styles: &template.styles, secrets_used: Default::default() };
        let connection = template.connection_id.as_ref().map(|id| {
            let stored = inputs.connections.iter().find(|connection| connection.id == *id);
            Connection::read(stored.ok_or("the tool's connection no longer exists")?)
        });
        let connection = connection.transpose()?;

        let mut query = template.query.as_ref().map_or(Ok(Vec::new()), |query| values.pairs(query))?;
        query.extend(connection.iter().flat_map(|connection| connection.query.clone()));
        let url = url::fill(&template.url, connection.as_ref().map(|connection| connection.base_url), &query, values)?;
        let url = inputs.guard.check(&url).map_err(|refusal| refusal.to_string())?;

        let mut request = http::Request::new(Vec::new());
        *request.method_mut() = source.method.clone();
        *request.uri_mut() = url.as_str().parse().map_err(|_| "the URL is not valid")?;
        let mut headers = HeaderMap::new();
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, */*;q=0.8"));
        let mut protocol = Protocol::Plain;
        let body = match (&template.body, &template.mcp, template.encoding) {
            (body, ..) if let Some(action) = template.caldav => {
                let fields = body.as_ref().map(|body| values.json(body)).transpose()?.flatten().unwrap_or_default();
                let job = recado_caldav::Job::new(action, &fields, inputs.context, inputs.idempotency_key)?;
                protocol = Protocol::Caldav(job.into());
                None
            }
            (body, Some(target), _) => {
                let arguments = body.as_ref().map(|body| values.json(body)).transpose()?.flatten();
                let arguments = arguments.unwrap_or_else(|| serde_json::json!({}));
                protocol = Protocol::Mcp(mcp::Job::Call { target: target.clone(), arguments });
                None
            }
            (Some(body), None, Some(Encoding::Form)) => {
                values.form(body)?.map(|pairs| ("application/x-www-form-urlencoded", url::encode_pairs(&pairs)))
            }
            (Some(body), None, _) => values.json(body)?.map(|body| ("application/json", body.to_string())),
            (None, None, _) => None,
        };
        if let Some((media_type, text)) = body {
            headers.insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
            *request.body_mut() = text.into_bytes();
        }

        // Later headers replace earlier ones: Recado's, then the connection's, then the tool's.
        if template.send_token.unwrap_or(true) && !inputs.tool_token.is_empty() {
            set_header(&mut headers, "token", inputs.tool_token)?;
        }
        let is_write = self.writes(source);
        if is_write {
            let suffix = if self.is_keyed() { format!("-{index}") } else { String::new() };
            set_header(&mut headers, "idempotency-key", &format!("{}{suffix}", inputs.idempotency_key))?;
        }
        for (name, value) in connection.iter().flat_map(|connection| &connection.headers) {
            // Space around a credential comes from copying it.
            set_header(&mut headers, name, value.trim())?;
        }
        for name in connection.iter().flat_map(|connection| &connection.masked_headers) {
            headers.get_mut(name).into_iter().for_each(|value| value.set_sensitive(true));
        }
        for (name, value) in values.object(template.headers.iter().flatten())? {
            if !value.is_null() {
                set_header(&mut headers, &name, &text_of(&value))?;
            }
        }
        if let Some(cookies) = &template.cookies {
            add_cookies(&mut headers, values.pairs(cookies)?)?;
        }
        *request.headers_mut() = headers;

        let mut screen = screen(source, values)?;
        if self.response.local_times {
            let zone =
                inputs.context["params"]["timezone"].as_str().and_then(|name| jiff::tz::TimeZone::get(name).ok());
            screen.zone = Some(zone.unwrap_or(jiff::tz::TimeZone::UTC));
        }
        let (oauth, mut secrets) =
            connection.map(|connection| (connection.oauth, connection.secrets)).unwrap_or_default();
        secrets.extend(values.secrets_used.take());
        Ok(Prepared { source: source.key.clone(), request, is_write, oauth, secrets, protocol, screen })
    }
}

fn screen(source: &Source, values: &Values) -> Result<Screen, String> {
    let mut screen = Screen::default();
    if let Some(owner) = &source.request.owner {
        let value =
            owner.is.as_ref().map_or_else(|| values.get(Reference::Context("contact.phone")), |is| values.json(is))?;
        screen.owner = Some((owner.clone(), text_of(&value.ok_or("owner.is has no value")?)));
    }
    if let Some(Require { path, among }) = &source.request.require {
        let among = among.iter().filter_map(|value| values.json(value).transpose()).collect::<Result<_, _>>()?;
        screen.require = Some(Require { path: path.clone(), among });
    }
    Ok(screen)
}

fn set_header(headers: &mut HeaderMap, name: &str, value: &str) -> Result<(), String> {
    let unfit = || format!("the header {name} cannot hold a line break, a control character or a space at either end");
    // A server would trim the spaces, and so receive another value.
    if value.chars().any(char::is_control) || value.trim_matches(' ') != value {
        return Err(unfit());
    }
    let value = HeaderValue::from_bytes(value.as_bytes()).map_err(|_| unfit())?;
    let name = HeaderName::try_from(name).map_err(|_| format!("{name} is not a header name"))?;
    headers.try_insert(name, value).map(drop).map_err(|_| "there are too many headers".into())
}

/// After those of a `Cookie` header that is already there.
fn add_cookies(headers: &mut HeaderMap, cookies: style::Pairs) -> Result<(), String> {
    let given = headers.get("cookie").map(|given| String::from_utf8_lossy(given.as_bytes()).into_owned());
    let encode = |text| utf8_percent_encode(text, NOT_IN_COOKIE);
    let added = cookies.iter().map(|(name, value)| format!("{}={}", encode(name), encode(value)));
    let all: Vec<_> = given.into_iter().chain(added).collect();
    if all.is_empty() { Ok(()) } else { set_header(headers, "cookie", &all.join("; ")) }
}
