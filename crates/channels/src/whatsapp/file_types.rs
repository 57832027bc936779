//! The files that WhatsApp takes. It refuses others only after it has accepted the message, so they are refused here.

use recado_types::conversation::FileKind::{self, Audio, Document, Image, Video};

const LARGEST_IMAGE: usize = 5_000_000;
const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND: &[u8] = b"\xd0\xcf\x11\xe0";

struct FileType {
    extensions: &'static [&'static str],
    kind: FileKind,
    mime: &'static str,
    is_it: fn(&[u8]) -> bool,
}

const fn of(
    extensions: &'static [&'static str],
    kind: FileKind,
    mime: &'static str,
    is_it: fn(&[u8]) -> bool,
) -> FileType {
    FileType { extensions, kind, mime, is_it }
}

fn is_mp4(bytes: &[u8]) -> bool {
    bytes.get(4..8) == Some(b"ftyp")
}

fn is_mpeg_audio(bytes: &[u8]) -> bool {
    bytes.starts_with(b"ID3") || matches!(bytes, [0xff, 0xe0..=0xff, ..])
}

fn near_start(bytes: &[u8], mark: &[u8]) -> bool {
    memchr::memmem::find(&bytes[..bytes.len().min(1024)], mark).is_some()
}

#[rustfmt::skip]
const TYPES: [FileType; 16] = [
    of(&["pdf"], Document, "application/pdf", |bytes| near_start(bytes, b"%PDF")),
    of(&["jpg", "jpeg"], Image, "image/jpeg", |bytes| bytes.starts_with(b"\xff\xd8\xff")),
    of(&["png"], Image, "image/png", |bytes| bytes.starts_with(b"\x89PNG")),
    of(&["txt"], Document, "text/plain", |_| true),
    of(&["docx"], Document, "application/vnd.openxmlformats-officedocument.wordprocessingml.document", |bytes| bytes.starts_with(ZIP)),
    of(&["xlsx"], Document, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", |bytes| bytes.starts_with(ZIP)),
    of(&["pptx"], Document, "application/vnd.openxmlformats-officedocument.presentationml.presentation", |bytes| bytes.starts_with(ZIP)),
    of(&["doc"], Document, "application/msword", |bytes| bytes.starts_with(COMPOUND)),
    of(&["xls"], Document, "application/vnd.ms-excel", |bytes| bytes.starts_with(COMPOUND)),
    of(&["ppt"], Document, "application/vnd.ms-powerpoint", |bytes| bytes.starts_with(COMPOUND)),
    of(&["mp4"], Video, "video/mp4", is_mp4),
    of(&["m4a"], Audio, "audio/mp4", is_mp4),
    of(&["mp3"], Audio, "audio/mpeg", is_mpeg_audio),
    of(&["aac"], Audio, "audio/aac", is_mpeg_audio),
    of(&["amr"], Audio, "audio/amr", |bytes| bytes.starts_with(b"#!AMR")),
    of(&["ogg", "opus"], Audio, "audio/ogg", |bytes| near_start(bytes, b"OpusHead")),
];

fn named(filename: &str) -> Option<&'static FileType> {
    let extension = filename.rsplit_once('.')?.1.to_ascii_lowercase();
    TYPES.iter().find(|known| known.extensions.contains(&extension.as_str()))
}

/// For a file whose content is not at hand.
pub fn kind_by_name(filename: &str) -> FileKind {
    named(filename).map_or(Document, |known| known.kind)
}

/// How it is sent, and its media type. The error says what is wrong with its name.
pub fn identify(filename: &str, bytes: &[u8]) -> Result<(FileKind, &'static str), String> {
    let named = named(filename).ok_or_else(|| {
        let known = Vec::from_iter(TYPES.iter().flat_map(|known| known.extensions).copied()).join(", ");
        format!("must end in a type that WhatsApp takes: {known}")
    })?;
    // Phones and browsers often save one kind of picture under the other's name.
    let mut alike = TYPES.iter().filter(|known| known.mime == named.mime || [known.kind, named.kind] == [Image; 2]);
    let known = alike
        .find(|known| (known.is_it)(bytes))
        .ok_or_else(|| format!("says that it is {}, and its content is not", named.mime))?;
    // Only 8-bit RGB and RGBA go as a picture. Any other still goes as a document.
    let is_odd_png = known.mime == "image/png" && !matches!(bytes.get(24..26), Some([8, 2 | 6]));
    let goes_as_document = known.kind == Image && (bytes.len() > LARGEST_IMAGE || is_odd_png);
    Ok((if goes_as_document { Document } else { known.kind }, known.mime))
}
