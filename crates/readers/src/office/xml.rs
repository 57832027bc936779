//! Streams XML by local names. A large sheet is many times larger as XML than as text, so no tree is built.

use std::borrow::Cow;
use std::io::{BufReader, Read};
use std::str::FromStr;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::package::DAMAGED;
use crate::{Limit, Refusal};

const MAX_DEPTH: usize = 256;
/// Word keeps a picture's fallback in one attribute, which can be large.
const MAX_NODE_BYTES: u64 = 16 << 20;
const MAX_NAME_BYTES: usize = 256;

pub enum Node<'a> {
    Start(&'a str, Tag<'a>),
    Text(&'a str),
    End(&'a str),
}

pub struct Tag<'a>(&'a BytesStart<'a>);

impl<'a> Tag<'a> {
    pub fn get(&self, name: &str) -> Option<Cow<'a, str>> {
        let mut attributes = self.0.attributes();
        let mut attributes = attributes.with_checks(false).map_while(Result::ok);
        let found = attributes.find(|attribute| attribute.key.local_name().as_ref() == name.as_bytes())?;
        found.normalized_value(XmlVersion::Implicit1_0).ok()
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Option<T> {
        self.get(name)?.parse().ok()
    }

    pub fn is_set(&self, name: &str) -> bool {
        matches!(self.get(name).as_deref(), Some("1" | "true"))
    }

    /// For a switch such as `<b/>`, which is on unless it says otherwise.
    pub fn is_on(&self) -> bool {
        !matches!(self.get("val").as_deref(), Some("0" | "false" | "off"))
    }
}

pub fn walk(source: &mut dyn Read, visit: &mut dyn FnMut(Node) -> Result<(), Refusal>) -> Result<(), Refusal> {
    let mut reader = Reader::from_reader(BufReader::new(source).take(MAX_NODE_BYTES));
    reader.config_mut().expand_empty_elements = true;
    let (mut buffer, mut depth) = (Vec::new(), 0);
    loop {
        buffer.clear();
        reader.get_mut().set_limit(MAX_NODE_BYTES);
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().limit() == 0 || depth > MAX_DEPTH {
            return Err(Refusal::TooLarge(Limit::Complexity));
        }
        match event.map_err(|_| DAMAGED)? {
            Event::Start(tag) if tag.name().as_ref().len() > MAX_NAME_BYTES => return Err(DAMAGED),
            Event::Start(tag) => {
                depth += 1;
                visit(Node::Start(text(tag.local_name().into_inner())?, Tag(&tag)))?;
            }
            Event::End(tag) => {
                depth = depth.saturating_sub(1);
                visit(Node::End(text(tag.local_name().into_inner())?))?;
            }
            Event::Text(bytes) => visit(Node::Text(text(&bytes)?))?,
            Event::CData(bytes) => visit(Node::Text(text(&bytes)?))?,
            Event::GeneralRef(name) => match name.resolve_char_ref() {
                Ok(Some(character)) => visit(Node::Text(character.encode_utf8(&mut [0; 4])))?,
                _ => visit(Node::Text(resolve_xml_entity(text(&name)?).unwrap_or(" ")))?,
            },
            Event::Eof => return if depth == 0 { Ok(()) } else { Err(DAMAGED) },
            _ => {}
        }
    }
}

fn text(bytes: &[u8]) -> Result<&str, Refusal> {
    str::from_utf8(bytes).map_err(|_| DAMAGED)
}

/// Appends to a text that a file could make endless.
pub fn append(text: &mut String, more: &str) -> Result<(), Refusal> {
    if text.len() + more.len() > crate::MAX_TEXT_BYTES {
        return Err(Refusal::TooLarge(Limit::TextBytes));
    }
    text.push_str(more);
    Ok(())
}
