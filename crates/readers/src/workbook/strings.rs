//! A workbook's shared strings, in one allocation.

use crate::office::xml::append;
use crate::{Limit, MAX_CELLS, Refusal};

#[derive(Default)]
pub struct Strings {
    text: String,
    ends: Vec<u32>,
}

impl Strings {
    pub fn push(&mut self, text: &str) -> Result<(), Refusal> {
        if self.ends.len() >= MAX_CELLS {
            return Err(Refusal::TooLarge(Limit::Cells));
        }
        append(&mut self.text, text)?;
        self.ends.push(self.text.len() as u32);
        Ok(())
    }

    pub fn get(&self, index: usize) -> Option<&str> {
        let end = *self.ends.get(index)?;
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        self.text.get(start as usize..end as usize)
    }
}
