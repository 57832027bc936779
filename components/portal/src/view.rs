//! The frame around each page, and the parts that many pages share.

use std::fmt::{self, Display};

use askama::Template;
use bytes::Bytes;
use http::header::{CONTENT_DISPOSITION, CONTENT_TYPE, LOCATION};
use http::{HeaderValue, StatusCode};
use recado_api::{Time, Usd};
use serde::Serialize;

use crate::api::Problem;
use crate::frame::Frame;
use crate::lang::Lang;
use crate::pages::staff;
use crate::session::Visit;
use crate::{Response, Result, assets, words};

pub const HTML: &str = "text/html; charset=utf-8";

/// Markup. Only a template makes it, so all text in it has been escaped.
pub struct Html(String);

impl Html {
    pub fn of(template: &impl Template) -> Result<Self> {
        Ok(Self(template.render()?))
    }
}

impl Display for Html {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl askama::filters::HtmlSafe for Html {}

pub fn respond(status: u16, media_type: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(body.into());
    *response.status_mut() = StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_GATEWAY);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}

pub fn html(status: u16, template: &impl Template) -> Result {
    Ok(respond(status, HTML, template.render()?))
}

/// Parts of a page, for its script to bring up to date.
pub fn fragments(parts: &[Html]) -> Response {
    respond(200, HTML, parts.iter().map(|part| part.0.as_str()).collect::<String>())
}

/// A file to save.
pub fn attachment(media_type: &'static str, filename: &str, body: impl Into<Bytes>) -> Response {
    let filename = filename.replace(|letter: char| !letter.is_ascii_alphanumeric() && !"-_.".contains(letter), "-");
    let disposition = HeaderValue::try_from(format!("attachment; filename=\"{filename}\""));
    let mut response = respond(200, media_type, body);
    response.headers_mut().extend(disposition.map(|value| (CONTENT_DISPOSITION, value)));
    response
}

pub fn redirect(to: &str) -> Response {
    let mut response = respond(303, "text/plain", "");
    response.headers_mut().insert(LOCATION, to.parse().unwrap_or(HeaderValue::from_static("/portal")));
    response
}

pub fn failure(l: Lang, problem: &Problem) -> Response {
    #[derive(Template)]
    #[template(path = "failure.html")]
    struct Failure<'a> {
        l: Lang,
        problem: &'a Problem,
    }
    html(problem.status, &Failure { l, problem }).unwrap_or_else(|_| respond(500, "text/plain", ""))
}

pub fn api_reference() -> Result {
    #[derive(Template)]
    #[template(path = "docs.html")]
    struct Reference;
    html(200, &Reference)
}

#[derive(Template)]
#[template(path = "page.html")]
pub struct Page<'a> {
    frame: Frame<'a>,
    pub title: String,
    pub intro: String,
    pub parent: Option<(String, String)>,
    pub actions: Vec<Html>,
    /// It fills the window and has its own heading.
    pub full: bool,
    /// Where a reload should go, if not to the address that was posted to.
    pub address: Option<String>,
    pub status: u16,
    /// The strip of emergencies, if the page keeps it up to date. Otherwise the script fetches it.
    pub desk: Option<Html>,
    pub parts: Vec<Html>,
}

impl<'a> Page<'a> {
    pub fn new(v: &'a Visit, title: impl Into<String>) -> Self {
        Self::within(Frame { l: v.l, address: &v.address, visit: Some(v) }, title)
    }

    pub fn within(frame: Frame<'a>, title: impl Into<String>) -> Self {
        let (title, intro, actions, parts) = (title.into(), String::new(), Vec::new(), Vec::new());
        Self { frame, title, intro, parent: None, actions, full: false, address: None, status: 200, desk: None, parts }
    }

    pub fn under(self, label: &str, href: &str) -> Self {
        Self { parent: Some((label.into(), href.into())), ..self }
    }

    pub fn intro(self, intro: impl Into<String>) -> Self {
        Self { intro: intro.into(), ..self }
    }

    pub fn action(mut self, button: Button) -> Result<Self> {
        self.actions.push(Html::of(&button)?);
        Ok(self)
    }

    pub fn with(mut self, part: &impl Template) -> Result<Self> {
        self.parts.push(Html::of(part)?);
        Ok(self)
    }

    pub fn respond(&self) -> Result {
        html(self.status, self)
    }

    /// Within the usual frame, which goes on listening for emergencies.
    pub fn failed(self, problem: &Problem) -> Result {
        #[derive(Template)]
        #[template(source = r#"<p id="failure">{{ words::problem(l, problem) }}</p>"#, ext = "html")]
        struct Cause<'a> {
            l: Lang,
            problem: &'a Problem,
        }
        let (l, home) = (self.frame.l, self.frame.home());
        let page = Self { status: problem.status, title: l.t("That did not work", "No se pudo").into(), ..self };
        page.under(l.t("Back to the portal", "Volver al portal"), home).with(&Cause { l, problem })?.respond()
    }
}

/// A link, or a form of one button.
#[derive(Template, Default)]
#[template(path = "button.html")]
pub struct Button {
    label: String,
    href: String,
    style: &'static str,
    posts: bool,
    fields: Vec<(&'static str, String)>,
    question: &'static str,
}

impl Button {
    pub fn link(label: impl Into<String>, href: impl Into<String>) -> Self {
        Self { label: label.into(), href: href.into(), ..Self::default() }
    }

    pub fn post(label: impl Into<String>, href: impl Into<String>) -> Self {
        Self { posts: true, ..Self::link(label, href) }
    }

    pub fn delete(l: Lang, href: String) -> Self {
        Self::post(l.t("Delete", "Eliminar"), href).risky(l.t("Delete it for good?", "¿Eliminar definitivamente?"))
    }

    pub fn primary(self) -> Self {
        Self { style: "primary", ..self }
    }

    pub fn risky(self, question: &'static str) -> Self {
        Self { style: "danger", question, ..self }
    }

    pub fn field(mut self, name: &'static str, value: &str) -> Self {
        self.fields.push((name, value.into()));
        self
    }
}

#[derive(Template)]
#[template(path = "cell.html")]
pub enum Cell {
    Text(String),
    Code(String),
    Link(String, String),
    /// A line that opens on more.
    Folded(String, String),
    /// With a tone of the style sheet: `good`, `warn`, `bad`, `info` or none.
    Badge(String, &'static str),
    /// A bad badge that opens on its cause, which is in English.
    Fault(&'static str, String),
    When(Time),
    Copy(String, Lang),
    Buttons(Vec<Button>),
}

impl askama::filters::HtmlSafe for Cell {}
impl askama::filters::HtmlSafe for Button {}

#[derive(Template, Default)]
#[template(path = "table.html")]
pub struct Table {
    pub title: &'static str,
    pub heads: Vec<&'static str>,
    pub rows: Vec<Vec<Cell>>,
    /// Shown when there are no rows.
    pub empty: &'static str,
    /// Shown above that, if it is not empty.
    pub icon: String,
    pub buttons: Vec<Button>,
}

impl Table {
    pub fn next_page(mut self, v: &Visit, cursor: Option<String>, filter: crate::api::Query) -> Self {
        let href = cursor.map(|cursor| crate::api::link(&v.path, &[filter, &[("cursor", &cursor)]].concat()));
        self.buttons.extend(href.map(|href| Button::link(v.l.t("Next page", "Página siguiente"), href)));
        self
    }
}

#[derive(Template)]
#[template(path = "notice.html")]
pub struct Notice<'a> {
    pub tone: &'static str,
    pub title: &'a str,
    pub lines: &'a [String],
    /// A secret that is shown this once.
    pub copy: Option<Cell>,
}

impl<'a> Notice<'a> {
    pub fn new(tone: &'static str, title: &'a str, lines: &'a [String]) -> Self {
        Self { tone, title, lines, copy: None }
    }

    pub fn saved(l: Lang, warnings: &'a [String]) -> Self {
        match warnings {
            [] => Self::new("good", l.t("Saved.", "Guardado."), warnings),
            _ => Self::new("warn", l.t("Saved, with warnings", "Guardado, con advertencias"), warnings),
        }
    }

    pub fn secret(l: Lang, title: &'a str, secret: &str) -> Self {
        Self { copy: Some(Cell::Copy(secret.into(), l)), ..Self::new("info", title, &[]) }
    }
}

/// The tabs of a page.
#[derive(Template)]
#[template(path = "views.html")]
pub struct Views {
    pub label: &'static str,
    /// Each with its address, and whether it is the open one.
    pub links: Vec<(&'static str, String, bool)>,
}

/// Titled blocks of preformatted text.
#[derive(Template)]
#[template(path = "listings.html")]
pub struct Listings<'a> {
    pub title: &'a str,
    pub blocks: Vec<(String, String)>,
}

pub fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).unwrap_or_default()
}

pub fn rfc3339(time: &Time) -> String {
    jiff::Timestamp::from_millisecond(time.0).map(|time| format!("{time:.0}")).unwrap_or_default()
}

pub fn dollars(amount: &Usd) -> String {
    let decimals = if (1..100_000_000).contains(&amount.0) { 4 } else { 2 };
    format!("${:.decimals$}", amount.0 as f64 / 1e9)
}

/// A new idempotency key, for a form.
pub fn once() -> String {
    uuid::Uuid::now_v7().to_string()
}
