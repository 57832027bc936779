//! Tells figures from words, which is how headers, columns and prices are found.

use std::borrow::Cow;

const CURRENCY_SIGNS: &str = "$€£¥₹₡₲₱₩₺₽₪฿¢";
const CURRENCY_WORDS: &[&str] = &[
    "r", "s", "us", "u", "mx", "ar", "rd", "c", "e", "q", "bs", "gs", "kr", "zł", "fr", "rs", "rp", "rm", "usd", "eur",
    "gbp", "mxn", "ars", "cop", "clp", "brl", "pen", "uyu", "chf", "cad", "aud", "inr", "aed", "euro", "euros",
    "pesos", "reais", "soles",
];
const QUALIFIERS: &[&str] = &["from", "desde", "ab", "dès", "each", "ea", "pp", "kg", "lb", "ud", "un", "k", "mil"];

pub fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

pub fn is_currency_sign(character: char) -> bool {
    CURRENCY_SIGNS.contains(character)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|each: char| !each.is_alphabetic()).filter(|word| !word.is_empty())
}

fn is_among(list: &[&str], word: &str) -> bool {
    list.iter().any(|each| each.eq_ignore_ascii_case(word))
}

/// A number, price, date or time, with no words but a currency and the like.
pub fn is_figure(text: &str) -> bool {
    text.len() <= 48
        && has_digit(text)
        && words(text).all(|word| is_among(CURRENCY_WORDS, word) || is_among(QUALIFIERS, word))
}

/// A figure that could hardly be anything but money.
pub fn is_price(text: &str) -> bool {
    let is_cents = |part: &str| part.len() == 2 && has_digit(part);
    is_figure(text)
        && (text.chars().any(is_currency_sign)
            || words(text).any(|word| word.len() > 1 && is_among(CURRENCY_WORDS, word))
            || text.trim().rsplit_once(['.', ',']).is_some_and(|(_, part)| is_cents(part)))
}

pub fn ends_with_price(text: &str) -> bool {
    // Marks for allergens and diets may follow it.
    let marks = text
        .strip_suffix(')')
        .and_then(|text| text.rsplit_once('('))
        .filter(|(_, marks)| !marks.contains(is_currency_sign));
    let mut words = marks.map_or(text, |(before, _)| before).split_whitespace().rev();
    match (words.next(), words.next()) {
        (Some(last), _) if has_digit(last) => is_price(last),
        (Some(last), Some(amount)) => is_price(&format!("{amount} {last}")),
        _ => false,
    }
}

/// A price with the amount that it buys, as in "0,2l 6,50 €".
pub fn is_priced_measure(text: &str) -> bool {
    const MEASURES: &[&str] = &["l", "cl", "ml", "cc", "g", "gr", "oz", "cm", "min", "h", "pc", "pcs"];
    ends_with_price(text) && words(text).all(|word| is_among(MEASURES, word) || is_among(CURRENCY_WORDS, word))
}

pub fn has_price(text: &str) -> bool {
    text.chars().any(is_currency_sign) && has_digit(text) || text.split_whitespace().any(is_price)
}

/// Joins pieces of a line that stood apart, so that "Menu 2" and "15" do not run together.
pub fn join<'a>(pieces: impl Iterator<Item = &'a str>) -> String {
    let (mut line, mut previous) = (String::new(), "");
    for piece in pieces.map(str::trim).filter(|piece| !piece.is_empty()) {
        line.push_str(match (is_figure(previous), is_figure(piece)) {
            _ if line.is_empty() => "",
            (true, true) => " / ",
            (false, true) if !previous.ends_with(|last| last == ':' || is_currency_sign(last)) => ": ",
            (true, false) if is_price(previous) && line.len() > previous.len() && piece.len() > 3 => "; ",
            _ => " ",
        });
        line.push_str(piece);
        previous = piece;
    }
    line
}

/// Takes out the tabs and typed dots that lead from a dish to its price.
pub fn close_gaps(line: &str) -> Cow<'_, str> {
    const LEADERS: [&str; 4] = ["\t", "....", "……", ". . . ."];
    if !LEADERS.iter().any(|leader| line.contains(leader)) {
        return Cow::Borrowed(line);
    }
    let line = LEADERS.iter().fold(line.to_owned(), |line, leader| line.replace(leader, "\t"));
    let pieces = line.split('\t');
    Cow::Owned(join(pieces.map(|piece| piece.trim_start_matches(['.', '…', ' ']))))
}

/// Appends raised text. Written plainly, cents or a footnote's number would make 12 into 1250 or 121.
pub fn push_raised(line: &mut String, raised: &str) {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let amount = line.strip_suffix(is_currency_sign).unwrap_or(line);
    let whole = amount.trim_end_matches(|each: char| each.is_ascii_digit());
    let (after_digit, after_point) = (whole.len() < amount.len(), whole.ends_with(['.', ',']));
    let is_group = after_point && amount.len() - whole.len() == 3;
    let is_cents = raised.trim().len() == 2 && raised.trim().bytes().all(|byte| byte.is_ascii_digit());
    if is_cents && after_digit && (!after_point || is_group) {
        let point = if is_group && whole.ends_with('.') { ',' } else { '.' };
        line.insert_str(amount.len(), &format!("{point}{}", raised.trim()));
    } else if is_price(raised)
        || is_cents && after_point && whole[..whole.len() - 1].ends_with(char::is_numeric) && !after_digit
    {
        line.push_str(raised);
    } else {
        line.extend(raised.chars().map(|each| each.to_digit(10).map_or(each, |digit| DIGITS[digit as usize])));
    }
}
