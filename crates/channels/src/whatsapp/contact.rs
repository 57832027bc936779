//! Who a customer is: a phone number, a business-scoped user id, or both.

use std::ops::RangeInclusive;

use recado_types::conversation::Contact;

const PHONE_DIGITS: RangeInclusive<usize> = 7..=15;
const MAX_USER_ID_SERIAL: usize = 128;
/// Countries whose numbers never start with 0 once the country code is there, so a 0 is the domestic dialling prefix.
const DROPS_TRUNK_ZERO: [&str; 9] = ["31", "33", "41", "43", "44", "49", "54", "55", "593"];

/// Reads what a tenant typed. A phone gets a leading `+`, or Meta might prefix the business's own country code.
pub fn typed(typed: &str) -> Option<Contact> {
    match user_id(typed) {
        Some(id) => Some(Contact { user_id: Some(id), ..Contact::UNKNOWN }),
        None => Some(Contact { phone: Some(format!("+{}", international_digits(typed)?)), ..Contact::UNKNOWN }),
    }
}

pub fn keys(contact: &Contact) -> Vec<String> {
    crate::Kind::WhatsApp.keys(contact)
}

/// What all spellings of one phone number or user id have in common.
pub fn key(typed: &str) -> Option<String> {
    user_id(typed).or_else(|| {
        let digits = international_digits(typed)?;
        Some(without_mobile_marker(&digits).or_else(|| with_ninth_digit(&digits)).unwrap_or(digits))
    })
}

/// The second way to write an Argentine, Mexican or Brazilian mobile. A leading `+` is kept.
pub fn other_spelling(phone: &str) -> Option<String> {
    let digits = international_digits(phone)?;
    let respellings = [without_mobile_marker, with_mobile_marker, without_ninth_digit, with_ninth_digit];
    let other = respellings.iter().find_map(|respell| respell(&digits))?;
    Some(if phone.starts_with('+') { format!("+{other}") } else { other })
}

pub(crate) fn user_id(typed: &str) -> Option<String> {
    let (country, id) = typed.trim_matches(is_padding).split_once('.')?;
    let serial = id.strip_prefix("ENT.").unwrap_or(id);
    let well_formed = country.len() == 2
        && country.bytes().all(|byte| byte.is_ascii_alphabetic())
        && (1..=MAX_USER_ID_SERIAL).contains(&serial.len())
        && serial.bytes().all(|byte| byte.is_ascii_alphanumeric());
    well_formed.then(|| format!("{}.{id}", country.to_ascii_uppercase()))
}

/// Country code and number, with no punctuation or dialling prefix.
pub(crate) fn international_digits(typed: &str) -> Option<String> {
    let compact = typed.replace("(0)", "").replace(|c| is_padding(c) || is_punctuation(c), "");
    let bare = ["tel:", "whatsapp:"].iter().find_map(|scheme| compact.strip_prefix(scheme)).unwrap_or(&compact);
    let bare = bare.strip_prefix('+').unwrap_or(bare);
    let digits = bare.strip_prefix("00").unwrap_or(bare);
    // A leading 0 marks a domestic number, whose country cannot be known.
    if digits.starts_with('0') || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let digits = without_trunk_zero(digits).unwrap_or_else(|| digits.to_owned());
    let digits = from_argentine_domestic(&digits).unwrap_or(digits);
    PHONE_DIGITS.contains(&digits.len()).then_some(digits)
}

/// Numbers copied from a phone's address book come wrapped in invisible direction marks.
fn is_padding(c: char) -> bool {
    c.is_whitespace()
        || matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

fn is_punctuation(c: char) -> bool {
    matches!(c, '-' | '.' | '(' | ')' | '/' | '\u{2010}'..='\u{2015}')
}

fn without_trunk_zero(digits: &str) -> Option<String> {
    ["549"].iter().chain(&DROPS_TRUNK_ZERO).find_map(|prefix| {
        let national = digits.strip_prefix(prefix)?.strip_prefix('0')?;
        Some(format!("{prefix}{national}"))
    })
}

/// At home an Argentine mobile has `15` after its area code, which is `11` or has three or four digits.
fn from_argentine_domestic(digits: &str) -> Option<String> {
    let national = national(digits, "549", 12).or_else(|| national(digits, "54", 12))?;
    let area_lengths = if national.starts_with("11") { 2..=2 } else { 3..=4 };
    area_lengths.into_iter().find_map(|length| {
        let (area, rest) = national.split_at_checked(length)?;
        Some(format!("549{area}{}", rest.strip_prefix("15")?))
    })
}

/// Argentina and Mexico, each with the digit that may follow the country code of a mobile.
const MOBILE_MARKERS: [(&str, &str); 2] = [("54", "549"), ("52", "521")];

fn without_mobile_marker(digits: &str) -> Option<String> {
    MOBILE_MARKERS.iter().find_map(|(plain, marked)| Some(format!("{plain}{}", national(digits, marked, 10)?)))
}

fn with_mobile_marker(digits: &str) -> Option<String> {
    MOBILE_MARKERS.iter().find_map(|(plain, marked)| Some(format!("{marked}{}", national(digits, plain, 10)?)))
}

fn with_ninth_digit(digits: &str) -> Option<String> {
    let (area, subscriber) = national(digits, "55", 10)?.split_at_checked(2)?;
    is_brazilian_mobile(subscriber).then(|| format!("55{area}9{subscriber}"))
}

fn without_ninth_digit(digits: &str) -> Option<String> {
    let (area, subscriber) = national(digits, "55", 11)?.split_at_checked(2)?;
    let subscriber = subscriber.strip_prefix('9')?;
    is_brazilian_mobile(subscriber).then(|| format!("55{area}{subscriber}"))
}

/// Eight digits that start with 2 to 5 are a landline, which has no ninth.
fn is_brazilian_mobile(eight_digits: &str) -> bool {
    eight_digits.starts_with(['6', '7', '8', '9'])
}

fn national<'a>(digits: &'a str, prefix: &str, length: usize) -> Option<&'a str> {
    digits.strip_prefix(prefix).filter(|national| national.len() == length)
}
