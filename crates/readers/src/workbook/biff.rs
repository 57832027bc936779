//! The records of an Excel 97 workbook, as [MS-XLS] lays them out.

use crate::Refusal;

pub const DAMAGED: Refusal = Refusal::Damaged("Excel file");
const CONTINUE: u16 = 0x3C;

pub struct Record<'a> {
    pub kind: u16,
    data: &'a [u8],
    /// The stream after `data`, where the record may be continued.
    rest: &'a [u8],
}

pub fn records(stream: &[u8]) -> impl Iterator<Item = Record<'_>> {
    let mut rest = stream;
    std::iter::from_fn(move || Record::first_of(rest).inspect(|record| rest = record.rest))
}

impl<'a> Record<'a> {
    fn first_of(stream: &'a [u8]) -> Option<Self> {
        let (&[a, b, c, d], after) = stream.split_first_chunk()?;
        let (data, rest) = after.split_at_checked(u16::from_le_bytes([c, d]).into())?;
        Some(Record { kind: u16::from_le_bytes([a, b]), data, rest })
    }

    /// The bytes left before any continuation.
    pub fn unread(&self) -> &'a [u8] {
        self.data
    }

    pub fn is_finished(&self) -> bool {
        self.data.is_empty() && self.continuation().is_none()
    }

    fn continuation(&self) -> Option<Self> {
        Record::first_of(self.rest).filter(|next| next.kind == CONTINUE)
    }

    pub fn byte(&mut self) -> Result<u8, Refusal> {
        while self.data.is_empty() {
            *self = self.continuation().ok_or(DAMAGED)?;
        }
        self.data.split_off_first().copied().ok_or(DAMAGED)
    }

    pub fn bytes<const N: usize>(&mut self) -> Result<[u8; N], Refusal> {
        let mut bytes = [0; N];
        for byte in &mut bytes {
            *byte = self.byte()?;
        }
        Ok(bytes)
    }

    pub fn short(&mut self) -> Result<u16, Refusal> {
        self.bytes().map(u16::from_le_bytes)
    }

    pub fn long(&mut self) -> Result<u32, Refusal> {
        self.bytes().map(u32::from_le_bytes)
    }

    /// An `RkNumber`: an integer or the top of a float, either of which may count hundredths.
    pub fn packed_number(&mut self) -> Result<f64, Refusal> {
        let bits = self.long()?;
        let number =
            if bits & 2 == 0 { f64::from_bits(u64::from(bits & !3) << 32) } else { f64::from(bits as i32 >> 2) };
        Ok(if bits & 1 == 0 { number } else { number / 100.0 })
    }

    pub fn string(&mut self) -> Result<String, Refusal> {
        let length = self.short()?;
        self.characters(length)
    }

    pub fn characters(&mut self, length: u16) -> Result<String, Refusal> {
        let mut flags = self.byte()?;
        let runs = if flags & 8 == 0 { 0 } else { self.short()? };
        let phonetics = if flags & 4 == 0 { 0 } else { self.long()? };
        let mut units = Vec::new();
        for _ in 0..length {
            // A continuation says again whether characters take one byte or two.
            if self.data.is_empty() {
                flags = self.byte()?;
            }
            units.push(if flags & 1 == 0 { self.byte()?.into() } else { self.short()? });
        }
        for _ in 0..u64::from(runs) * 4 + u64::from(phonetics) {
            self.byte()?;
        }
        Ok(String::from_utf16_lossy(&units))
    }
}
