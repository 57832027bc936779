//! Word documents, as they would print with every tracked change accepted.

use std::collections::BTreeSet;

use super::docx_styles::{Style, Styles};
use super::package::Package;
use super::xml::{Node, Tag, append};
use crate::flow::{Flow, Span};
use crate::markdown::Markdown;
use crate::{Limit, Refusal, figures};

/// Deleted text, former properties, and the copy of each text box that is kept for old programs.
const LEFT_OUT: &[&str] =
    &["del", "moveFrom", "pPrChange", "rPrChange", "trPrChange", "tcPrChange", "tblPrChange", "Fallback", "tabs", "rt"];
/// Only text boxes put one paragraph in another.
const MAX_OPEN_PARAGRAPHS: usize = 4;

pub fn read(package: &mut Package, main: &str, out: &mut Markdown) -> Result<(), Refusal> {
    let relations = package.relations(main)?;
    let mut styles = Styles::read(package, &relations)?;
    read_part(package, main, &mut styles, out)?;
    // The address and hours are often in the footer, which is stored once for each kind of page.
    let mut seen = BTreeSet::new();
    for relation in &relations {
        if ["footnotes", "endnotes", "header", "footer"].contains(&relation.kind.as_str())
            && package.has(&relation.part)
        {
            let mut part = Markdown::default();
            read_part(package, &relation.part, &mut styles, &mut part)?;
            let text = part.finish().text;
            if text.contains(char::is_alphabetic) && !seen.contains(&text) {
                out.verbatim(&text, true)?;
                seen.insert(text);
            }
        }
    }
    Ok(())
}

fn read_part(package: &mut Package, part: &str, styles: &mut Styles, out: &mut Markdown) -> Result<(), Refusal> {
    let mut document = Document {
        flow: Flow::new(out),
        styles,
        paragraphs: Vec::new(),
        run: Run::default(),
        skipped_depth: 0,
        is_header_row: false,
        has_plain_text: false,
        left_out_text: false,
    };
    package.walk(part, &mut |node| document.visit(node))?;
    if document.left_out_text {
        out.warn("Text that is hidden or crossed out was left out.".to_owned());
    }
    Ok(())
}

struct Document<'a> {
    flow: Flow<'a>,
    styles: &'a mut Styles,
    paragraphs: Vec<(Style, String)>,
    run: Run,
    skipped_depth: usize,
    is_header_row: bool,
    /// The open cell has text that is not bold.
    has_plain_text: bool,
    left_out_text: bool,
}

#[derive(Default)]
struct Run {
    in_text: bool,
    bold: bool,
    hidden: bool,
    raised: bool,
}

impl Document<'_> {
    fn visit(&mut self, node: Node) -> Result<(), Refusal> {
        match node {
            Node::Start(..) if self.skipped_depth > 0 => self.skipped_depth += 1,
            Node::End(_) if self.skipped_depth > 0 => self.skipped_depth -= 1,
            Node::Start(name, _) if LEFT_OUT.contains(&name) => self.skipped_depth = 1,
            Node::Start(name, tag) => self.start(name, &tag)?,
            Node::Text(text) if self.run.in_text => self.push(text)?,
            Node::Text(_) => {}
            Node::End("t") => self.run.in_text = false,
            Node::End("p") => self.end_paragraph()?,
            Node::End("tc") => self.flow.end_cell(self.is_header_row || !self.has_plain_text)?,
            Node::End("tbl") => self.flow.end_table()?,
            Node::End(_) => {}
        }
        Ok(())
    }

    fn start(&mut self, name: &str, tag: &Tag) -> Result<(), Refusal> {
        match name {
            "p" if self.paragraphs.len() >= MAX_OPEN_PARAGRAPHS => return Err(Refusal::TooLarge(Limit::Complexity)),
            "p" => self.paragraphs.push(Default::default()),
            "r" => self.run = Run::default(),
            "t" => self.run.in_text = true,
            "b" => self.run.bold = tag.is_on(),
            "vanish" | "strike" | "dstrike" => self.run.hidden |= tag.is_on(),
            "rStyle" => self.run.hidden |= tag.get("val").is_some_and(|id| self.styles.is_hidden(&id)),
            "vertAlign" => self.run.raised = tag.get("val").as_deref() == Some("superscript"),
            "tab" | "ptab" => self.push("\t")?,
            "br" | "cr" => self.push("\n")?,
            "noBreakHyphen" => self.push("-")?,
            "tbl" => self.flow.start_table()?,
            "tr" => {
                self.is_header_row = false;
                self.flow.start_row();
            }
            "tblHeader" => self.is_header_row = tag.is_on(),
            "gridBefore" => self.flow.skip_columns(tag.number("val").unwrap_or(0)),
            "tc" => {
                self.has_plain_text = false;
                self.flow.start_cell(Span::default());
            }
            "gridSpan" | "vMerge" => match self.flow.span() {
                Some(span) if name == "gridSpan" => span.columns = tag.number("val").unwrap_or(1),
                Some(span) => span.continues_above = tag.get("val").as_deref() != Some("restart"),
                None => {}
            },
            _ => self.paragraphs.last_mut().into_iter().for_each(|(style, _)| style.read(name, tag)),
        }
        Ok(())
    }

    fn push(&mut self, more: &str) -> Result<(), Refusal> {
        let Some((_, text)) = self.paragraphs.last_mut() else { return Ok(()) };
        let is_visible = !more.trim().is_empty();
        if self.run.hidden && is_visible {
            self.left_out_text = true;
        } else if self.run.raised && is_visible && more.len() < 32 {
            figures::push_raised(text, more);
        } else {
            self.has_plain_text |= is_visible && !self.run.bold;
            append(text, more)?;
        }
        Ok(())
    }

    fn end_paragraph(&mut self) -> Result<(), Refusal> {
        let Some((style, text)) = self.paragraphs.pop() else { return Ok(()) };
        let style = self.styles.resolve(style);
        let depth = style.depth.unwrap_or(0);
        match (style.heading, style.list) {
            _ if style.hidden => self.left_out_text = true,
            (Some(level @ 1..), _) if !figures::ends_with_price(&text) => self.flow.out().heading(level, &text)?,
            (_, Some(list @ 1..)) => self.flow.out().item(depth, self.styles.next_number(list, depth), &text)?,
            _ => self.flow.out().paragraph(&text)?,
        }
        Ok(())
    }
}
