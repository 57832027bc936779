//! What narrows the inbox. It is kept in the address, from one conversation to the next.

use jiff::civil::Date;

use crate::api::{Query, link};
use crate::input::Input;

const KEPT: [&str; 9] = ["show", "binding", "contact", "q", "first_day", "last_day", "from", "to", "cursor"];

#[derive(Clone, Copy)]
pub struct Filter<'a>(pub &'a Input);

impl<'a> Filter<'a> {
    pub fn get(self, name: &str) -> &'a str {
        self.0.get(name).trim()
    }

    /// For the search box.
    pub fn words(self) -> &'a str {
        if self.get("q").is_empty() { self.get("contact") } else { self.get("q") }
    }

    /// A group's older pages belong to no tab.
    pub fn tab(self) -> &'a str {
        Some(self.get("show")).filter(|show| ["waiting", "mine", "muted", "chats"].contains(show)).unwrap_or_default()
    }

    pub fn has_days(self) -> bool {
        ["first_day", "last_day", "from", "to"].iter().any(|name| !self.get(name).is_empty())
    }

    pub fn is_search(self) -> bool {
        !self.get("q").is_empty() || self.has_days()
    }

    pub fn runs_backwards(self) -> bool {
        matches!(["first_day", "last_day"].map(|name| self.get(name).parse::<Date>()), [Ok(first), Ok(last)] if first > last)
    }

    pub fn has_too_few_digits(self) -> bool {
        let typed = self.get("q").trim_start_matches('+');
        (1..3).contains(&typed.len()) && typed.bytes().all(|byte| byte.is_ascii_digit())
    }

    pub fn is_narrow(self) -> bool {
        KEPT.iter().any(|name| !self.get(name).is_empty())
    }

    /// The API's `from` and `to`. The script gives the reader's own midnights, and without it the days are UTC's.
    pub fn period(self) -> [String; 2] {
        let day = |name| self.get(name).parse::<Date>().ok();
        [("from", day("first_day")), ("to", day("last_day").and_then(|day| day.tomorrow().ok()))].map(|(name, day)| {
            match (self.get(name), day) {
                ("", Some(day)) => format!("{day}T00:00:00Z"),
                (given, _) => given.to_owned(),
            }
        })
    }

    /// A thread's address, or with an empty id the list's.
    pub fn address(self, id: &str, changes: Query) -> String {
        let kept = KEPT.into_iter().filter(|name| changes.iter().all(|change| change.0 != *name));
        let query: Vec<_> = kept.map(|name| (name, self.get(name))).chain(changes.iter().copied()).collect();
        link(format!("/portal/inbox/{id}").trim_end_matches('/'), &query)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_day_counts_whole_and_the_reader_s_midnight_wins() {
        let query = Input::parse(b"first_day=2027-02-27&last_day=2027-02-28&from=2027-02-27T03:00:00Z");
        assert_eq!(Filter(&query).period(), ["2027-02-27T03:00:00Z", "2027-03-01T00:00:00Z"]);
    }
}
