//! Workbooks of Excel 97 to 2003.

use super::biff::{DAMAGED, Record, records};
use super::numbers::Styles;
use super::sheet::{self, Sheet};
use super::strings::Strings;
use crate::Refusal;
use crate::format::{SAVE_AS_WORKBOOK, unknown};
use crate::markdown::Markdown;
use crate::office::package::check_entries;
use crate::table::Area;

pub const TOO_OLD: Refusal = unknown("a workbook of Excel 95 or older", SAVE_AS_WORKBOOK);

const FORMULA: u16 = 0x06;
const EOF: u16 = 0x0A;
const DATE_1904: u16 = 0x22;
const FILE_PASS: u16 = 0x2F;
const FONT: u16 = 0x31;
const COL_INFO: u16 = 0x7D;
const BOUND_SHEET: u16 = 0x85;
const MUL_RK: u16 = 0xBD;
const RICH_STRING: u16 = 0xD6;
const XF: u16 = 0xE0;
const MERGE_CELLS: u16 = 0xE5;
const SST: u16 = 0xFC;
const LABEL_SST: u16 = 0xFD;
const NUMBER: u16 = 0x203;
const LABEL: u16 = 0x204;
const BOOL_ERR: u16 = 0x205;
const STRING: u16 = 0x207;
const ROW: u16 = 0x208;
const RK: u16 = 0x27E;
const FORMAT: u16 = 0x41E;
const BOF: u16 = 0x809;

#[derive(Default)]
struct Workbook {
    styles: Styles,
    strings: Strings,
    /// The bytes of sheets read so far.
    bytes_read: usize,
}

pub fn read(stream: &[u8], out: &mut Markdown) -> Result<(), Refusal> {
    let (mut book, mut sheets) = (Workbook::default(), Vec::new());
    for mut record in records(stream).take_while(|record| record.kind != EOF) {
        match record.kind {
            BOF if record.unread().get(1) < Some(&6) => return Err(TOO_OLD),
            FILE_PASS => return Err(Refusal::Locked),
            DATE_1904 => book.styles.from_1904 = record.short()? == 1,
            FONT => {
                // There is no font number 4.
                if book.styles.bold_fonts.len() == 4 {
                    book.styles.bold_fonts.push(false);
                }
                record.bytes::<6>()?;
                book.styles.bold_fonts.push(record.short()? >= 600);
            }
            FORMAT => book.styles.define(record.short()?.into(), &record.string()?),
            XF => book.styles.cells.push((record.short()?.into(), record.short()?.into())),
            SST => {
                record.long()?;
                for _ in 0..record.long()? {
                    if record.is_finished() {
                        break;
                    }
                    book.strings.push(&record.string()?)?;
                }
            }
            BOUND_SHEET => {
                let (start, [visibility, kind, length]) = (record.long()?, record.bytes()?);
                if kind == 0 {
                    sheets.push((record.characters(length.into())?, start as usize, visibility & 3 != 0));
                }
                check_entries(sheets.len())?;
            }
            _ => {}
        }
    }
    for (name, start, is_hidden) in sheets {
        if is_hidden {
            sheet::warn_of_hidden(&name, out);
        } else {
            book.read_sheet(stream.get(start..).ok_or(DAMAGED)?)?.write(&name, out)?;
        }
        // Sheets that overlap would be read over and over.
        if book.bytes_read > stream.len() {
            return Err(DAMAGED);
        }
    }
    Ok(())
}

impl Workbook {
    fn read_sheet(&mut self, stream: &[u8]) -> Result<Sheet, Refusal> {
        let (mut sheet, mut depth, mut awaiting_text) = (Sheet::default(), 0, None);
        for mut record in records(stream) {
            self.bytes_read += 4 + record.unread().len();
            match record.kind {
                BOF => depth += 1,
                EOF if depth <= 1 => return Ok(sheet),
                EOF => depth -= 1,
                // A chart inside the sheet has cells of its own.
                _ if depth > 1 => {}
                ROW => {
                    let (row, rest) = (record.short()?, record.bytes::<11>()?);
                    if rest[10] & 0x20 != 0 {
                        sheet.hide_row(row.into())?;
                    }
                }
                COL_INFO => {
                    let (first, last, width) = (record.short()?, record.short()?, record.short()?);
                    if record.bytes::<3>()?[2] & 1 != 0 || width == 0 {
                        sheet.hide_columns(first.into(), last.into());
                    }
                }
                MERGE_CELLS => {
                    for _ in 0..record.short()? {
                        let mut pair = || Ok::<_, Refusal>((record.short()?.into(), record.short()?.into()));
                        sheet.merge(Area { rows: pair()?, columns: pair()? })?;
                    }
                }
                MUL_RK => {
                    let (row, first) = (record.short()?, u32::from(record.short()?));
                    for column in (first..).take(record.unread().len() / 6) {
                        let style = record.short()?.into();
                        let text = self.styles.show(record.packed_number()?, style);
                        sheet.grid.put(row.into(), column, &text, self.styles.is_bold(style))?;
                    }
                }
                STRING => {
                    if let Some((row, column)) = awaiting_text.take() {
                        sheet.grid.put(row, column, &record.string()?, false)?;
                    }
                }
                FORMULA | LABEL | LABEL_SST | RICH_STRING | NUMBER | RK | BOOL_ERR => {
                    awaiting_text = self.read_cell(record, &mut sheet)?;
                }
                _ => {}
            }
        }
        Err(DAMAGED)
    }

    /// Returns the place of a formula whose text comes in a later record.
    fn read_cell(&mut self, mut record: Record, sheet: &mut Sheet) -> Result<Option<(u32, u32)>, Refusal> {
        let (row, column, style) = (record.short()?.into(), record.short()?.into(), record.short()?.into());
        let truth = |value| if value == 0 { "FALSE" } else { "TRUE" }.to_owned();
        let text = match record.kind {
            LABEL_SST => self.strings.get(record.long()? as usize).ok_or(DAMAGED)?.to_owned(),
            NUMBER => self.styles.show(f64::from_le_bytes(record.bytes()?), style),
            RK => self.styles.show(record.packed_number()?, style),
            BOOL_ERR => match record.bytes()? {
                [value, 0] => truth(value),
                [code, _] => return sheet.put_error(row, column, error(code)).map(|()| None),
            },
            FORMULA => match record.bytes::<8>()? {
                [0, .., 0xFF, 0xFF] => return Ok(Some((row, column))),
                [1, _, value, .., 0xFF, 0xFF] => truth(value),
                [2, _, code, .., 0xFF, 0xFF] => return sheet.put_error(row, column, error(code)).map(|()| None),
                // Programs that cannot calculate store an empty text, with no text in the formula to yield it.
                [.., 0xFF, 0xFF] if !may_yield_empty_text(&record) => {
                    return sheet.put_uncalculated(row, column).map(|()| None);
                }
                [.., 0xFF, 0xFF] => String::new(),
                bytes => self.styles.show(f64::from_le_bytes(bytes), style),
            },
            _ => record.string()?,
        };
        sheet.grid.put(row, column, &text, self.styles.is_bold(style)).map(|()| None)
    }
}

/// Whether a formula has the token for `""`, or stands for a shared formula that might.
fn may_yield_empty_text(formula: &Record) -> bool {
    let tokens = formula.unread().get(8..).unwrap_or_default();
    tokens.first() == Some(&0x01) || tokens.windows(2).any(|token| token == [0x17, 0])
}

fn error(code: u8) -> &'static str {
    match code {
        0x00 => "#NULL!",
        0x07 => "#DIV/0!",
        0x0F => "#VALUE!",
        0x17 => "#REF!",
        0x1D => "#NAME?",
        0x24 => "#NUM!",
        _ => "#N/A",
    }
}
