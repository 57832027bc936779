//! Workbooks of Excel 2007 and later.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::numbers::Styles;
use super::sheet::{self, Sheet};
use super::strings::Strings;
use crate::Refusal;
use crate::markdown::{Markdown, label};
use crate::office::package::{DAMAGED, Package, check_entries};
use crate::office::xml::{Node, Tag, append};
use crate::table::Area;

pub fn read(package: &mut Package, main: &str, out: &mut Markdown) -> Result<(), Refusal> {
    let (mut styles, mut strings, mut sheets) = (Styles::default(), Strings::default(), Vec::new());
    let mut asks_for_calculation = false;
    package.walk(main, &mut |node| {
        match node {
            Node::Start("calcPr", tag) => asks_for_calculation = tag.is_set("fullCalcOnLoad"),
            Node::Start("workbookPr", tag) => styles.from_1904 |= tag.is_set("date1904"),
            Node::Start("sheet", tag) => {
                let text = |name| label(&tag.get(name).unwrap_or_default());
                sheets.push((text("name"), text("id"), matches!(text("state").as_str(), "hidden" | "veryHidden")));
            }
            _ => {}
        }
        check_entries(sheets.len())
    })?;
    let mut parts = BTreeMap::new();
    for relation in package.relations(main)? {
        match relation.kind.as_str() {
            "styles" if package.has(&relation.part) => read_styles(package, &relation.part, &mut styles)?,
            "sharedStrings" if package.has(&relation.part) => read_strings(package, &relation.part, &mut strings)?,
            _ => _ = parts.insert(relation.id, relation.part),
        }
    }
    for (name, id, is_hidden) in sheets {
        if is_hidden {
            sheet::warn_of_hidden(&name, out);
            continue;
        }
        let mut cells = Cells {
            styles: &mut styles,
            strings: &strings,
            asks_for_calculation,
            sheet: Sheet::default(),
            next_row: 0,
            cell: Cell::default(),
        };
        package.walk(parts.get(&id).ok_or(DAMAGED)?, &mut |node| cells.visit(node))?;
        cells.sheet.write(&name, out)?;
    }
    Ok(())
}

fn read_styles(package: &mut Package, part: &str, styles: &mut Styles) -> Result<(), Refusal> {
    // The same tags recur in the lists of named and conditional styles.
    let mut list = "";
    package.walk(part, &mut |node| {
        match (list, node) {
            (_, Node::Start("numFmts", _)) => list = "numFmts",
            (_, Node::Start("fonts", _)) => list = "fonts",
            (_, Node::Start("cellXfs", _)) => list = "cellXfs",
            (_, Node::End(name)) if name == list => list = "",
            ("numFmts", Node::Start("numFmt", tag)) => {
                styles.define(tag.number("numFmtId").unwrap_or(0), &tag.get("formatCode").unwrap_or_default());
            }
            ("fonts", Node::Start("font", _)) => styles.bold_fonts.push(false),
            ("fonts", Node::Start("b", tag)) => {
                styles.bold_fonts.last_mut().into_iter().for_each(|bold| *bold = tag.is_on())
            }
            ("cellXfs", Node::Start("xf", tag)) => {
                styles.cells.push((tag.number("fontId").unwrap_or(0), tag.number("numFmtId").unwrap_or(0)));
            }
            _ => {}
        }
        check_entries(styles.cells.len().max(styles.bold_fonts.len()))
    })
}

fn read_strings(package: &mut Package, part: &str, strings: &mut Strings) -> Result<(), Refusal> {
    let mut text = RichText::default();
    package.walk(part, &mut |node| match node {
        Node::End("si") => strings.push(&unescape(&std::mem::take(&mut text).text)),
        node => text.visit(node),
    })
}

#[derive(Default)]
struct RichText {
    text: String,
    is_open: bool,
    in_pronunciation: bool,
}

impl RichText {
    fn visit(&mut self, node: Node) -> Result<(), Refusal> {
        match node {
            Node::Start("t" | "v", _) => self.is_open = true,
            Node::End("t" | "v") => self.is_open = false,
            Node::Start("rPh", _) => self.in_pronunciation = true,
            Node::End("rPh") => self.in_pronunciation = false,
            Node::Text(text) if self.is_open && !self.in_pronunciation => append(&mut self.text, text)?,
            _ => {}
        }
        Ok(())
    }
}

/// Excel writes a carriage return as `_x000D_`.
fn unescape(text: &str) -> Cow<'_, str> {
    let mut parts = text.split("_x00");
    let mut plain = Cow::Borrowed(parts.next().unwrap_or_default());
    for part in parts {
        match part
            .split_at_checked(2)
            .and_then(|(code, rest)| Some((u8::from_str_radix(code, 16).ok()?, rest.strip_prefix('_')?)))
        {
            Some((code, rest)) => plain.to_mut().extend([char::from(code)].into_iter().chain(rest.chars())),
            None => plain.to_mut().extend(["_x00", part]),
        }
    }
    plain
}

struct Cells<'a> {
    styles: &'a mut Styles,
    strings: &'a Strings,
    /// Programs that cannot calculate set this, and store 0 as each formula's result.
    asks_for_calculation: bool,
    sheet: Sheet,
    next_row: u32,
    cell: Cell,
}

#[derive(Default)]
struct Cell {
    row: u32,
    column: u32,
    style: usize,
    kind: String,
    value: RichText,
    has_formula: bool,
    has_value: bool,
}

impl Cells<'_> {
    fn visit(&mut self, node: Node) -> Result<(), Refusal> {
        let is_hidden = |tag: &Tag, size| tag.is_set("hidden") || tag.number(size) == Some(0.0);
        match node {
            Node::Start("col", tag) if is_hidden(&tag, "width") => {
                let index = |name| tag.number::<usize>(name).unwrap_or(1).saturating_sub(1);
                self.sheet.hide_columns(index("min"), index("max"));
            }
            Node::Start("row", tag) => {
                // Rows and cells need not say where they are.
                let row = tag.number::<u32>("r").map_or(self.next_row, |number| number.saturating_sub(1));
                (self.cell.row, self.cell.column, self.next_row) = (row, 0, row.saturating_add(1));
                if is_hidden(&tag, "ht") {
                    self.sheet.hide_row(row)?;
                }
            }
            Node::Start("c", tag) => {
                let (row, column) =
                    tag.get("r").and_then(|text| position(&text)).unwrap_or((self.cell.row, self.cell.column));
                let kind = tag.get("t").unwrap_or_default().into_owned();
                self.cell = Cell { row, column, kind, style: tag.number("s").unwrap_or(0), ..Cell::default() };
            }
            Node::Start("f", _) => self.cell.has_formula = true,
            Node::End("c") => {
                self.put()?;
                self.cell.column += 1;
            }
            Node::Start("mergeCell", tag) => {
                let corners = tag.get("ref").unwrap_or_default();
                if let Some((Some(first), Some(last))) =
                    corners.split_once(':').map(|(a, b)| (position(a), position(b)))
                {
                    self.sheet.merge(Area { rows: (first.0, last.0), columns: (first.1, last.1) })?;
                }
            }
            node => {
                self.cell.has_value |= matches!(node, Node::Start("v", _));
                self.cell.value.visit(node)?;
            }
        }
        Ok(())
    }

    fn put(&mut self) -> Result<(), Refusal> {
        let Cell { row, column, style, has_formula, has_value, .. } = self.cell;
        let value = self.cell.value.text.as_str();
        let text: Cow<str> = match self.cell.kind.as_str() {
            "str" if has_value => unescape(value),
            _ if has_formula && (value.is_empty() || value == "0" && self.asks_for_calculation) => {
                return self.sheet.put_uncalculated(row, column);
            }
            _ if value.is_empty() => return Ok(()),
            "e" => return self.sheet.put_error(row, column, value),
            "s" => value.trim().parse().ok().and_then(|index| self.strings.get(index)).ok_or(DAMAGED)?.into(),
            "b" => if value == "0" { "FALSE" } else { "TRUE" }.into(),
            "d" => value.trim_end_matches('Z').trim_end_matches("T00:00:00").into(),
            "inlineStr" => unescape(value),
            _ => value.trim().parse().map_or(value.into(), |number| self.styles.show(number, style).into()),
        };
        self.sheet.grid.put(row, column, &text, self.styles.is_bold(style))
    }
}

/// The row and column of a reference such as `B7`, from zero.
fn position(reference: &str) -> Option<(u32, u32)> {
    let (letters, digits) =
        reference.split_at(reference.find(|each: char| !each.is_ascii_alphabetic()).filter(|&at| at <= 3)?);
    let column = letters.bytes().fold(0, |sum, letter| sum * 26 + u32::from(letter.to_ascii_uppercase() - b'A') + 1);
    Some((digits.parse::<u32>().ok()?.checked_sub(1)?, column.checked_sub(1)?))
}
