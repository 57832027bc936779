//! Narrows a list to one contact.

use askama::Template;
use recado_api::List;

use crate::Result;
use crate::lang::Lang;
use crate::session::Visit;

#[derive(Template)]
#[template(path = "finder.html")]
pub struct Finder<'a> {
    l: Lang,
    action: &'a str,
    /// The tab that the search keeps to.
    status: &'a str,
    pub contact: &'a str,
    is_refused: bool,
}

impl<'a> Finder<'a> {
    pub fn new(v: &'a Visit, status: &'a str) -> Self {
        Self { l: v.l, action: &v.path, status, contact: v.query.get("contact").trim(), is_refused: false }
    }

    /// What is no contact finds nothing, and is marked in its box.
    pub fn admit<T>(&mut self, found: Result<List<T>>) -> Result<List<T>> {
        self.is_refused =
            found.as_ref().is_err_and(|problem| problem.errors.iter().any(|error| error.field == "contact"));
        if self.is_refused { Ok(List { data: Vec::new(), next_cursor: None }) } else { found }
    }
}
