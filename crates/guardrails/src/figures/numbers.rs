//! Numbers as each locale writes them: `1.250,50`, `1,250.50`, `1'250.–`, `1 250` and `85 mil`.

use std::sync::LazyLock;

use crate::hash::Table;
use crate::tokens::{Token, is_gap};

/// A number is held in thousandths, so that sums of money are exact.
pub const ONE: i64 = 1000;
/// No sum or product of a few such numbers overflows, and a longer one is an identifier.
const LARGEST: i64 = 100_000_000_000 * ONE;
const MOST_GROUPS: usize = 7;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Number {
    pub value: i64,
    /// `1,859` is most often over a thousand, and may be the price of a litre.
    pub or_else: Option<i64>,
}

impl Number {
    pub fn of(value: i64) -> Self {
        Self { value, or_else: None }
    }

    /// As JSON writes it.
    pub fn from_float(float: f64) -> Option<Self> {
        let value = (float.abs() * ONE as f64).round();
        (value < LARGEST as f64).then(|| Self::of(value as i64))
    }

    pub fn is(self, other: Self) -> bool {
        self.value == other.value || self.or_else == Some(other.value) || other.or_else == Some(self.value)
    }

    pub fn whole(self) -> Option<i64> {
        (self.value % ONE == 0).then_some(self.value / ONE)
    }

    pub fn times(self, factor: i64) -> Option<Self> {
        let value = self.or_else.unwrap_or(self.value).checked_mul(factor)?;
        (value < LARGEST).then_some(Self::of(value))
    }
}

/// The number that starts the text, and its length in bytes. Only money is grouped by plain spaces.
pub fn parse(text: &str, spaces_group: bool) -> Option<(Number, usize)> {
    let digits = |at: usize| text.get(at..).map_or(0, |rest| rest.bytes().take_while(u8::is_ascii_digit).count());
    let (mut groups, mut separators, mut end) = (vec![text.get(..digits(0))?], Vec::new(), digits(0));
    let (mut is_mixed, mut significant) = (false, 0);
    while let Some(separator) = text.get(end..)?.chars().next() {
        let (start, first_is_short) =
            (end + separator.len_utf8(), groups.first().is_some_and(|first| first.len() <= 3));
        let length = digits(start);
        let only_groups = matches!(separator, '\'' | '’') || is_gap(separator) && (spaces_group || separator != ' ');
        let is_open = !is_mixed && separators.last().is_none_or(|earlier| *earlier == separator);
        if !(matches!(separator, '.' | ',') && length > 0 || only_groups && length == 3 && first_is_short && is_open) {
            break;
        }
        // Already past `LARGEST`. Reading on from each number of a long row would take quadratic time.
        significant += usize::from(significant > 0 || groups.last()?.bytes().any(|digit| digit != b'0'));
        if significant > MOST_GROUPS {
            return None;
        }
        is_mixed = !is_open;
        separators.push(separator);
        groups.push(text.get(start..start + length)?);
        end = start + length;
    }
    let (last, first) = (*groups.last()?, *groups.first()?);
    let may_be_decimal = match separators.split_last() {
        Some((separator @ ('.' | ','), earlier)) => !earlier.contains(separator),
        _ => false,
    };
    let may_be_thousands = last.len() == 3
        && first.len() <= 3
        && first != "0"
        && separators.windows(2).all(|pair| pair.first() == pair.last());
    let read = |decimal: bool| {
        let (whole, fraction) = if decimal { (groups.split_last()?.1, last) } else { (groups.as_slice(), "") };
        // India groups by twos.
        whole.iter().skip(1).all(|group| matches!(group.len(), 2 | 3)).then_some(())?;
        Number::from_float(format!("{}.{fraction}", whole.concat()).parse().ok()?).map(|number| number.value)
    };
    let number = match (may_be_decimal, may_be_thousands) {
        (true, true) => Number { value: read(false)?, or_else: read(true).filter(|_| !last.ends_with("00")) },
        (decimal, _) if decimal || separators.is_empty() || last.len() == 3 => Number::of(read(decimal)?),
        _ => return None,
    };
    Some((number, end))
}

/// What a word after a number multiplies it by.
pub fn multiplier(word: &str) -> Option<i64> {
    match word {
        "k" | "mil" | "lucas" | "tausend" | "thousand" => Some(1000),
        "millon" | "millones" | "milhao" | "milhoes" | "million" | "millionen" | "mio" | "palos" => Some(1_000_000),
        _ => None,
    }
}

const SPELT: [(i64, &str); 24] = [
    (2, "dos dois duas two zwei both ambos ambas beide beiden pareja casal couple twice doble zweit double"),
    (3, "tres three drei dritt"),
    (4, "cuatro quatro four vier viert quartal trimestre trimestral quarterly"),
    (5, "cinco five funf funft"),
    (6, "seis six sechs sechst"),
    (7, "siete sete seven sieben semana week woche"),
    (8, "ocho oito eight acht"),
    (9, "nueve nove nine neun"),
    (10, "diez dez ten zehn"),
    (11, "once onze eleven elf"),
    (12, "doce doze twelve zwolf docena duzia dozen dutzend anual annual yearly jahr"),
    (13, "trece treze thirteen dreizehn"),
    (14, "catorce catorze quatorze fourteen vierzehn fortnight"),
    (15, "quince quinze fifteen funfzehn"),
    (16, "dieciseis dezesseis sixteen sechzehn"),
    (18, "dieciocho dezoito eighteen achtzehn"),
    (20, "veinte vinte twenty zwanzig"),
    (24, "veinticuatro vierundzwanzig"),
    (30, "treinta trinta thirty dreissig"),
    (40, "cuarenta quarenta forty vierzig"),
    (50, "cincuenta cinquenta fifty funfzig"),
    (60, "sesenta sessenta sixty sechzig"),
    (90, "noventa ninety neunzig"),
    (100, "cien cem hundred hundert"),
];

/// "Media docena" is six.
pub fn spelt_in(tokens: &[Token]) -> impl Iterator<Item = (usize, i64)> {
    tokens.iter().enumerate().filter_map(|(at, token)| {
        let before = tokens.get(at.saturating_sub(2)..at).unwrap_or_default();
        let is_half = before.iter().any(|word| matches!(word.folded.as_str(), "media" | "meia" | "half" | "halbes"));
        spelt(&token.folded).map(|number| (at, if is_half && number == 12 { 6 } else { number }))
    })
}

pub fn spelt(word: &str) -> Option<i64> {
    static NUMBERS: LazyLock<Table<&str, i64>> = LazyLock::new(|| {
        SPELT.iter().flat_map(|(number, words)| words.split(' ').map(|word| (word, *number))).collect()
    });
    NUMBERS.get(word).copied()
}
