//! Has the `reader` component parse a file or a page.

use std::pin::pin;
use std::time::Duration;

use futures::future::{Either, select};
use http::Method;
use recado_api::internal::{ReadReport, ToRead};
use recado_web::share::{self, Pool};
use recado_web::sleep;

use super::{Job, Result, Stop, Text};

/// A parser keeps a processor until it ends, so one runs at a time, and a file that breaks it takes no other along.
const PARSER: Pool = Pool { name: "parser", total: 1, share: 1 };
const LONGEST_PARSE: Duration = Duration::from_secs(120);

pub struct Parsed {
    pub text: Text,
    pub title: Option<String>,
    pub links: Vec<String>,
}

impl Job<'_> {
    pub(super) async fn read_file(&self, name: &str, bytes: Vec<u8>) -> Result<Text> {
        Ok(self.parse(ToRead { filename: name.to_owned(), ..ToRead::default() }, bytes, true).await?.text)
    }

    pub(super) async fn parse(&self, asked: ToRead, bytes: Vec<u8>, may_pay: bool) -> Result<Parsed> {
        let for_model = (may_pay && self.claimed.pdf_model.is_some()).then(|| bytes.clone());
        let parse = async || {
            let _turn = PARSER.reserve(self.payer.tenant, 1, Duration::MAX).await;
            match select(pin!(ask_reader(&asked, bytes)), pin!(sleep(LONGEST_PARSE))).await {
                Either::Left((answer, _)) => answer.ok_or_else(|| {
                    Stop::for_now(
                        "This file could not be read. Save a new copy of it, or another format, and upload that.",
                    )
                }),
                Either::Right(_) => {
                    Err(Stop::refused("This file takes too long to read. Split it into smaller files."))
                }
            }
        };
        // Its tenant then rests, and so another's file comes next.
        let (report, markdown) = share::compute(&format!("{} parsing", self.payer.tenant), parse).await?;
        let text = match (report.refusal, report.scanned_pages, for_model.zip(self.claimed.pdf_model.as_ref())) {
            (None, ..) => Text { markdown, warnings: report.warnings },
            (_, Some(pages), Some((pdf, choice))) => self.read_scan(choice, pdf, pages).await?,
            (Some(refusal), Some(_), None) if may_pay => {
                return Err(Stop::refused(format!(
                    "{refusal} Or give the knowledge base a `pdf_model`, which reads scans."
                )));
            }
            (Some(refusal), ..) => return Err(Stop::refused(refusal)),
        };
        Ok(Parsed { text, title: report.title, links: report.links })
    }
}

/// `None` if the reader broke.
async fn ask_reader(asked: &ToRead, bytes: Vec<u8>) -> Option<(ReadReport, String)> {
    let path = format!("/?{}", serde_urlencoded::to_string(asked).ok()?);
    let mut answer = recado_runtime::http::ask("reader", Method::POST, &path, bytes).await.ok()?;
    let mut body = Vec::new();
    while answer.body.read_into(&mut body).await.ok()? > 0 {}
    let report = body.iter().position(|byte| *byte == b'\n').filter(|_| answer.status.is_success())?;
    let report = serde_json::from_slice(body.drain(..=report).as_slice()).ok()?;
    Some((report, String::from_utf8(body).ok()?))
}
