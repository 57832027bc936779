//! Shows a number as its cell does. Excel takes separators and the order of a date from the reader's country, which
//! the file does not name, so these are written in the one way that nobody misreads: 1500.50 and 2027-03-04.

use std::collections::BTreeMap;

use ssfmt::ast::{DatePart, FormatPart};
use ssfmt::{DateSystem, FormatOptions, NumberFormat};

const DROPPED_SEPARATOR: char = '\u{E000}';
/// Excel's own limit.
const MAX_CODE_CHARS: usize = 255;
const MAX_FORMATS: usize = 2000;
/// The serial number of the year 10000.
const END_OF_DATES: f64 = 2_958_466.0;

#[derive(Default)]
pub struct Styles {
    codes: BTreeMap<u32, String>,
    pub bold_fonts: Vec<bool>,
    /// The font and the number format of each style.
    pub cells: Vec<(usize, u32)>,
    pub from_1904: bool,
    parsed: BTreeMap<u32, Display>,
}

enum Display {
    General,
    /// The format `;;;`, which hides the value.
    Nothing,
    Number(NumberFormat),
    Moment(NumberFormat),
}

impl Styles {
    pub fn define(&mut self, id: u32, code: &str) {
        if code.chars().count() <= MAX_CODE_CHARS && self.codes.len() < MAX_FORMATS {
            self.codes.insert(id, code.to_owned());
        }
    }

    pub fn is_bold(&self, style: usize) -> bool {
        self.cells.get(style).and_then(|(font, _)| self.bold_fonts.get(*font)) == Some(&true)
    }

    pub fn show(&mut self, value: f64, style: usize) -> String {
        let id = self.cells.get(style).map_or(0, |(_, format)| *format);
        let code = || self.codes.get(&id).map_or(built_in(id), String::as_str);
        let mut options = FormatOptions::default();
        options.locale.thousands_separator = DROPPED_SEPARATOR;
        options.date_system = if self.from_1904 { DateSystem::Date1904 } else { DateSystem::Date1900 };
        match self.parsed.entry(id).or_insert_with(|| parse(code())) {
            Display::Nothing => String::new(),
            Display::Number(format) if value.abs() < 1e14 => {
                // Excel rounds the decimal 1.005 up, though the nearest float is just below it.
                let nudged = if value.fract() == 0.0 { value } else { value * (1.0 + 4.0 * f64::EPSILON) };
                let shown = format.try_format(nudged, &options).unwrap_or_else(|_| general(value));
                shown.replace(DROPPED_SEPARATOR, "")
            }
            Display::Moment(format) if (0.0..END_OF_DATES).contains(&value) => {
                // To the nearest second, so that 17:59:59.999 is 18:00.
                let seconds = (value * 86_400.0).round() + 0.01;
                let shown = format.try_format(seconds / 86_400.0, &options).unwrap_or_else(|_| general(value));
                shown.strip_suffix(":00!").map_or_else(|| shown.replace('!', ""), str::to_owned)
            }
            _ => general(value),
        }
    }
}

fn built_in(id: u32) -> &'static str {
    match id {
        // Their currency is the reader's, and so unknown.
        5 | 6 | 41 | 42 => "0",
        7 | 8 | 43 | 44 => "0.00",
        27..=31 | 36 | 50..=58 => "yyyy-mm-dd",
        32..=35 => "hh:mm:ss",
        _ => ssfmt::format_code_from_id(id).unwrap_or("General"),
    }
}

fn parse(code: &str) -> Display {
    if !code.is_empty() && code.chars().all(|each| each == ';') {
        return Display::Nothing;
    }
    // The parser's short cut for `[…]General` drops a currency and can panic. An empty literal avoids it.
    let has_short_cut = code.split_once(']').is_some_and(|(_, rest)| rest.trim().eq_ignore_ascii_case("General"));
    let Ok(format) = NumberFormat::parse(&[code, if has_short_cut { "\"\"" } else { "" }].concat()) else {
        return Display::General;
    };
    let Some(first) = format.sections().first() else { return Display::General };
    if first.parts.is_empty() || first.has_text_placeholder() {
        return Display::General;
    } else if !format.is_date_format() {
        return Display::Number(format);
    }
    let has = |wanted: &[DatePart]| {
        first.parts.iter().any(|part| matches!(part, FormatPart::DatePart(part) if wanted.contains(part)))
    };
    let day = has(&[DatePart::Day, DatePart::Day2]);
    let year = has(&[DatePart::Year2, DatePart::Year4]);
    let date = match (day, year) {
        (true, true) => "yyyy-mm-dd",
        (true, false) => "d mmm",
        (false, true) if has(&[DatePart::Month, DatePart::Month2, DatePart::MonthAbbr, DatePart::MonthFull]) => {
            "mmm yyyy"
        }
        _ => "",
    };
    // The mark lets seconds be dropped when they are zero.
    let time = match (has(&[DatePart::Hour, DatePart::Hour2]), has(&[DatePart::Second, DatePart::Second2])) {
        (true, true) => "hh:mm:ss\"!\"",
        (true, false) => "hh:mm",
        _ => "",
    };
    match NumberFormat::parse(format!("{date} {time}").trim()) {
        Ok(plain) if !first.metadata.has_elapsed_time && date.len() + time.len() > 0 => Display::Moment(plain),
        _ => Display::Moment(format),
    }
}

/// Ten digits, as Excel shows, which hides the noise of floats. Whole numbers such as barcodes keep all theirs.
fn general(value: f64) -> String {
    if !value.is_finite() || value.abs() >= 1e21 {
        return format!("{value:e}");
    }
    let whole_digits = value.abs().log10().floor().clamp(0.0, 8.0) as usize + 1;
    let shown = format!("{value:.*}", 11 - whole_digits);
    match shown.trim_end_matches('0').trim_end_matches('.') {
        "-0" => "0".to_owned(),
        trimmed => trimmed.to_owned(),
    }
}
