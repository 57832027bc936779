//! Collects a request's faults, so that one answer names them all.

use std::fmt::Display;
use std::ops::RangeInclusive;

use recado_types::common::FieldError;

use crate::{Result, refuse, variables};

const LONGEST_NAME: usize = 200;
const LONGEST_URL: usize = 2048;
const LONGEST_CREDENTIAL: usize = 4096;

/// Each check takes a value or an `Option` of one, and passes `None`.
#[derive(Default)]
pub struct Checks {
    errors: Vec<FieldError>,
}

impl Checks {
    pub fn refuse(&mut self, field: &str, message: impl Display) {
        self.errors.push(FieldError::new(field, message.to_string()));
    }

    pub fn extend(&mut self, errors: Vec<FieldError>) {
        self.errors.extend(errors);
    }

    /// One line that people read, or that other records refer to.
    pub fn name<'a>(&mut self, field: &str, name: impl Into<Option<&'a String>>) {
        self.line(field, name.into(), LONGEST_NAME);
    }

    /// A key or token. Space around it, as copying leaves, is no fault: trim it before storing it.
    pub fn credential<'a>(&mut self, field: &str, credential: impl Into<Option<&'a String>>) {
        self.line(field, credential.into().map(|credential| credential.trim().to_owned()).as_ref(), LONGEST_CREDENTIAL);
    }

    pub fn length<'a>(&mut self, field: &str, text: impl Into<Option<&'a String>>, longest: usize) {
        if text.into().is_some_and(|text| text.chars().count() > longest) {
            self.refuse(field, format_args!("must be at most {longest} characters"));
        }
    }

    pub fn text(&mut self, field: &str, text: &String, longest: usize) {
        if text.trim().is_empty() {
            self.refuse(field, "must not be empty");
        }
        self.length(field, text, longest);
    }

    pub fn range(&mut self, field: &str, number: impl Into<Option<u32>>, range: RangeInclusive<u32>) {
        if number.into().is_some_and(|number| !range.contains(&number)) {
            self.refuse(field, format_args!("must be from {} to {}", range.start(), range.end()));
        }
    }

    /// Refuses at save an address that would be refused when it is called.
    pub async fn url(&mut self, field: &str, url: Option<&str>) -> Result<()> {
        let Some(url) = url else { return Ok(()) };
        if url.len() > LONGEST_URL {
            self.refuse(field, format_args!("must be at most {LONGEST_URL} bytes"));
        } else if let Err(refusal) = variables::address_guard().await?.check(url) {
            self.refuse(field, refusal);
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        refuse(self.errors)
    }

    fn line(&mut self, field: &str, text: Option<&String>, longest: usize) {
        match text {
            Some(text) if text.trim().is_empty() => self.refuse(field, "must not be empty"),
            Some(text) if text.chars().any(char::is_control) => {
                self.refuse(field, "must not contain line breaks or other control characters");
            }
            _ => self.length(field, text, longest),
        }
    }
}
