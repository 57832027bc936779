//! The parts of a tenant's export. Each opens only in its own place, and the last says that it is, so none can be
//! changed, dropped, swapped or borrowed from another export.

use crate::Cipher;

pub struct Part {
    pub text: String,
    pub is_last: bool,
}

impl Cipher {
    pub fn seal_part(&self, export_id: &str, number: u64, part: &Part) -> Option<String> {
        self.seal(export_id, &place(number, part.is_last), &part.text)
    }

    pub fn open_part(&self, export_id: &str, number: u64, sealed: &str) -> Option<Part> {
        let open = |is_last| Some(Part { text: self.open(export_id, &place(number, is_last), sealed)?, is_last });
        open(false).or_else(|| open(true))
    }
}

fn place(number: u64, is_last: bool) -> String {
    format!("{}/{number}", if is_last { "last" } else { "part" })
}
