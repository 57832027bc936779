//! Gives staff a customer's file. Its sender chose its type, name and bytes, so none of them may run in a browser.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use recado_api::messages::GetMedia;
use recado_store_client::files;
use recado_web::http::HeaderValue;
use recado_web::http::header::{ACCEPT_RANGES, CONTENT_DISPOSITION, CONTENT_RANGE, CONTENT_SECURITY_POLICY, RANGE};
use recado_web::{Problem, RawCall, Response, Result, respond};
use recado_worker::{LARGEST_FILE, Worker};

/// The types that are shown in place, with their extensions. None can hold a script.
const SHOWN: [(&str, &str); 13] = [
    ("image/jpeg", "jpg"),
    ("image/png", "png"),
    ("image/webp", "webp"),
    ("image/gif", "gif"),
    ("audio/ogg", "ogg"),
    ("audio/opus", "opus"),
    ("audio/mpeg", "mp3"),
    ("audio/mp4", "m4a"),
    ("audio/aac", "aac"),
    ("audio/amr", "amr"),
    ("audio/wav", "wav"),
    ("video/mp4", "mp4"),
    ("video/3gpp", "3gp"),
];
const PDF: (&str, &str) = ("application/pdf", "pdf");
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

pub async fn get(call: RawCall<GetMedia>) -> Result<Response> {
    let (tenant, id, worker) = (&call.tenant, call.path.get("message_id"), Worker::new(call.request_id).await?);
    let file = files::open_file(tenant.clone(), call.id.clone(), id.to_owned()).await?;
    let filename = file.attachment.filename.clone();
    let file = worker.open_file(tenant, id, file).await?.ok_or_else(|| {
        let most = LARGEST_FILE >> 20;
        let detail = format!(
            "Recado has no copy of this file, and the channel does not give it. It may be too old, or over {most} MiB."
        );
        Problem::new(404, "media_unavailable", detail)
    })?;

    let shown = SHOWN.into_iter().find(|(mime, _)| *mime == file.mime);
    let (mime, extension) =
        shown.or((file.mime == PDF.0).then_some(PDF)).unwrap_or(("application/octet-stream", "bin"));
    // A mark that turns the text around could pass a program off as a document.
    let is_unsafe = |letter: char| {
        letter.is_control()
            || matches!(letter, '/' | '\\' | '\u{200e}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let filename = filename.map_or_else(|| format!("{id}.{extension}"), |name| name.replace(is_unsafe, "_"));
    let disposition = if shown.is_some() { "inline" } else { "attachment" };

    // A range that is unclear, or one of several, gets the whole file.
    let (size, asked) = (file.size, call.headers.get(RANGE).and_then(|range| range.to_str().ok()));
    let ranges = asked.and_then(|asked| http_range_header::parse_range_header(asked).ok()?.validate(size as u64).ok());
    let range = match ranges.as_deref() {
        Some([range]) if size > 0 => Some(*range.start() as usize..*range.end() as usize + 1),
        _ => None,
    };
    let bytes = worker.read_file(tenant, id, file, range.clone().unwrap_or(0..size)).await?;
    let mut response = respond(if range.is_some() { 206 } else { 200 }, mime, bytes);
    let headers = [
        (CONTENT_DISPOSITION, format!("{disposition}; filename*=UTF-8''{}", utf8_percent_encode(&filename, ESCAPED))),
        (CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox".into()),
        (ACCEPT_RANGES, "bytes".into()),
    ];
    let part = range.map(|range| (CONTENT_RANGE, format!("bytes {}-{}/{size}", range.start, range.end - 1)));
    for (name, value) in headers.into_iter().chain(part) {
        response.headers_mut().insert(name, HeaderValue::try_from(value).map_err(Problem::internal)?);
    }
    Ok(response)
}
