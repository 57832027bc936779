//! The prices, percentages, counts, days and times in a sentence.

use std::ops::Range;

use jiff::civil::Date;

use super::numbers::{self, Number, ONE};
use crate::cues::{self, Cue};
use crate::evidence::{Day, Mention, Time, listed, mentions};
use crate::tokens::{Kind, Token, is_gap, sign_after};

const CURRENCY_CODES: Cue =
    Cue("usd eur chf fr sfr gbp brl ars mxn cop clp pen uyu bob pyg crc dop gtq cad aud nzd sek nok dkk \
    pln czk huf ron inr rs aed zar jpy kr zl zł bs gs");
const CURRENCY_NAMES: Cue =
    Cue("peso pesos euro euros real reais dolar dolares dollar dollars franken francs franchi francos \
    pounds libras soles bolivianos guaranies colones quetzales lucas bucks kronor kroner lira");
const PERCENT: Cue = Cue("percent prozent porciento");
const HALF: Cue = Cue("medio media meio meia half halb* anderthalb eineinhalb");
const IN_A_PRICE: Cue = Cue("es de e is of ist betragt son sao are liegt bei");

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unit {
    Minutes,
    Hours,
    Days,
    Weeks,
    Months,
    Years,
    /// Of weight, length and the like.
    Measure,
}

const UNITS: [(Unit, &str); 7] = [
    (Unit::Minutes, "min mins minut* duration duracion duracao dauer"),
    (Unit::Hours, "h hs hr hrs hora horas hour hours stunde* std heure* ore"),
    (
        Unit::Days,
        "dia dias day days tag tage tagen werktag* arbeitstag* business working noche* noite* night* nacht* diaria* jour* giorni",
    ),
    (Unit::Weeks, "semana* week* woche* semaine*"),
    (Unit::Months, "mes meses month* monat* mois"),
    (Unit::Years, "ano anos year* jahr*"),
    (Unit::Measure, "kg g gr km cm mm ml l lb lbs kilo* quilo* litro* liter* metro* meter* gb"),
];

pub fn unit(word: &str) -> Option<Unit> {
    UNITS.iter().find(|(_, words)| listed(words, word)).map(|(unit, _)| *unit)
}

pub fn is_currency(word: &Token) -> bool {
    CURRENCY_CODES.is(word) || CURRENCY_NAMES.is(word)
}

#[derive(Debug, Clone, PartialEq)]
pub enum Quantity {
    Money(Number),
    Percent(Number),
    /// With no unit it may be a price too.
    Count(Number, Option<Unit>),
    Day(Vec<Day>),
    Time(Time),
}

#[derive(Debug, Clone)]
pub struct Figure {
    pub quantity: Quantity,
    pub tokens: Range<usize>,
}

/// `tokens` are one sentence of `text`. Codes, addresses and a list's own numbers are no figures.
pub fn figures(text: &str, tokens: &[Token], today: Date) -> Vec<Figure> {
    let mut dated = mentions(tokens, Some(today)).into_iter().peekable();
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(token) = tokens.get(at) {
        while dated.next_if(|(_, span)| span.start < at).is_some() {}
        let mention = dated.next_if(|(_, span)| span.start == at);
        let number = (token.kind == Kind::Number).then(|| Place { text, tokens, at }.number()).flatten();
        let figure = match (number, mention) {
            _ if token.kind == Kind::Number && is_in_address(text, token) => None,
            (Some(figure @ Figure { quantity: Quantity::Money(_) | Quantity::Percent(_), .. }), _) => Some(figure),
            (_, Some((Mention::Day(days), tokens))) => Some(Figure { quantity: Quantity::Day(days), tokens }),
            (_, Some((Mention::Time(time), tokens))) => Some(Figure { quantity: Quantity::Time(time), tokens }),
            (number, None) => number,
        };
        at = figure.as_ref().map_or(at + 1, |figure| figure.tokens.end.max(at + 1));
        found.extend(figure);
    }
    found
}

/// The parts of a unit that a sentence names, in thousandths: "1,5 kg", "half an hour", "90 minutes" and "250 g".
pub fn fractions(tokens: &[Token], figures: &[Figure]) -> Vec<i64> {
    let written = figures.iter().filter_map(|figure| {
        let Quantity::Count(number, unit) = figure.quantity else { return None };
        let word = tokens.get(figure.tokens.end).map_or("", |word| word.folded.as_str());
        match unit {
            Some(Unit::Minutes) => Some(number.value / 60),
            _ if listed("g gr gram* ml", word) => Some(number.value / 1000),
            _ => Some(number.or_else.unwrap_or(number.value)),
        }
    });
    let has_unit = tokens.iter().any(|token| unit(&token.folded).is_some());
    let halves = [ONE / 2, ONE * 3 / 2].into_iter().filter(|_| has_unit && HALF.among(tokens));
    written.chain(halves).filter(|part| part % ONE != 0).collect()
}

fn is_in_address(text: &str, token: &Token) -> bool {
    let (before, after) = text.split_at_checked(token.offset).unwrap_or_default();
    let is_inside = |letter: &char| !letter.is_whitespace();
    let start = before.char_indices().rev().take_while(|(_, letter)| is_inside(letter)).take(200).last();
    let before = start.and_then(|(start, _)| before.get(start..)).unwrap_or_default();
    before.contains("://")
        || before.contains("www.")
        || before.contains('@')
        || after.chars().take_while(is_inside).take(64).any(|letter| letter == '@')
}

struct Place<'a> {
    text: &'a str,
    tokens: &'a [Token],
    at: usize,
}

impl Place<'_> {
    fn before(&self, steps: usize) -> Option<&Token> {
        self.tokens.get(self.at.checked_sub(steps)?)
    }

    fn number(&self) -> Option<Figure> {
        let token = self.tokens.get(self.at)?;
        let rest = self.text.get(token.offset..)?;
        // "Fr. 25" has a stop in it, and so begins its own sentence.
        let lead = self.text.get(..token.offset)?.trim_end_matches(|c| is_gap(c) || c == '*');
        // "Mo-Fr 8-18 Uhr" has no francs in it.
        let is_friday = ["-Fr", "–Fr", "- Fr", "– Fr", "bis Fr"].iter().any(|days| lead.ends_with(days));
        let named_before =
            self.before(1).is_some_and(|word| CURRENCY_CODES.is(word) && !lead.ends_with('-') && !is_friday);
        let is_led = token.has_sign && sign_after(rest.get(token.folded.len()..)?).is_none() || named_before;
        let is_padded =
            token.folded.len() > 2 && token.folded.starts_with('0') && !token.folded.contains(['.', ':', '/']);
        if token.in_code && !named_before || is_padded || token.folded.contains([':', '/']) && !is_led {
            return None;
        }
        let grouped =
            numbers::parse(rest, true).filter(|(_, length)| is_led || self.ends_in_currency(token.offset + length));
        let (mut number, length) = grouped.or_else(|| numbers::parse(rest, false))?;
        let after = rest.get(length..)?;
        let mut end =
            self.at + self.tokens.iter().skip(self.at).take_while(|next| next.offset < token.offset + length).count();
        let word = |at: usize| self.tokens.get(at).map_or("", |token| token.folded.as_str());
        let is_money = is_led || self.ends_in_currency(token.offset + length);
        if let Some(factor) = numbers::multiplier(word(end)) {
            (number, end) = (number.times(factor)?, end + 1);
        }
        let follows = |cue: Cue| self.tokens.get(end).is_some_and(|next| cue.is(next));
        let unit = unit(word(end));
        let is_priced = || {
            let verb = self.before(1).filter(|word| !IN_A_PRICE.is(word) && !word.is_mark()).or(self.before(2));
            verb.is_some_and(|verb| cues::PRICE.is(verb) && verb.folded != "total")
                && self.tokens.get(end).is_none_or(Token::is_mark)
        };
        let quantity = match () {
            () if sign_after(after) == Some('%')
                || follows(PERCENT)
                || matches!((word(end), word(end + 1)), ("por", "ciento" | "cento")) =>
            {
                Quantity::Percent(number)
            }
            () if is_money || follows(CURRENCY_NAMES) || follows(CURRENCY_CODES) || is_priced() => {
                Quantity::Money(number)
            }
            // "4WUPXL" and "2nd".
            () if unit.is_none()
                && after.starts_with(|next: char| next.is_alphabetic() && next != 'x')
                && word(end).len() > 1
                && self.tokens.get(end).is_some_and(|next| next.offset == token.offset + length) =>
            {
                return None;
            }
            () if unit.is_none() && after.starts_with(char::is_uppercase) => return None,
            () if self.is_list_marker(lead, after) => return None,
            () => Quantity::Count(number, unit),
        };
        Some(Figure { quantity, tokens: self.at..end })
    }

    fn ends_in_currency(&self, offset: usize) -> bool {
        let after = self.text.get(offset..).unwrap_or_default();
        let next = self.tokens.iter().skip(self.at).find(|next| next.offset >= offset);
        sign_after(after).is_some_and(|sign| sign != '%')
            || [".-", ".–", ",-", ",–", ".—"].iter().any(|dash| after.starts_with(dash))
            || next.is_some_and(|next| next.offset <= offset + 3 && is_currency(next))
    }

    fn is_list_marker(&self, lead: &str, after: &str) -> bool {
        let opens_line =
            lead.chars().rev().take(16).take_while(|letter| *letter != '\n').all(|letter| !letter.is_alphanumeric());
        after.starts_with(['\u{fe0f}', '\u{20e3}', 'º', 'ª', '°'])
            || opens_line && (after.starts_with(['.', ')']) || after.starts_with(" -"))
    }
}
