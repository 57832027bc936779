use recado_readers::{Limit, MAX_FILE_BYTES, MAX_PAGES, MAX_UNPACKED_BYTES, Refusal, read_file};

use crate::{build, text};

#[track_caller]
fn assert_over(limit: Limit, name: &str, bytes: impl AsRef<[u8]>) {
    assert_eq!(read_file(name, bytes.as_ref()), Err(Refusal::TooLarge(limit)));
}

#[test]
fn too_many_bytes_or_pages() {
    assert_over(Limit::FileBytes, "a.txt", vec![b'a'; MAX_FILE_BYTES + 1]);
    assert_over(Limit::Pages, "a.pdf", build::pdf(&[b"".as_slice(); MAX_PAGES + 1]));
}

#[test]
fn a_part_that_declares_too_much_is_not_unpacked() {
    let mut file = build::docx("");
    let last_entry = file.windows(4).rposition(|window| window == b"PK\x01\x02").unwrap();
    file[last_entry + 24..][..4].copy_from_slice(&(MAX_UNPACKED_BYTES as u32 + 1).to_le_bytes());
    assert_over(Limit::UnpackedBytes, "a.docx", file);
}

#[test]
fn endless_nesting() {
    assert_over(Limit::Complexity, "a.html", "<div>".repeat(100_000));
    assert_over(Limit::Complexity, "a.docx", build::docx(&"<sdt>".repeat(100_000)));
    assert_over(Limit::Complexity, "a.pdf", build::pdf(&[b"/Loop Do"]));
}

#[test]
fn far_cells_and_wide_spans_cost_nothing() {
    let sheet = "<c r='A1'><v>1</v></c><c r='XFD1048576'><v>2</v></c><mergeCell ref='A1:XFC1048575'/>";
    assert_eq!(text("a.xlsx", build::xlsx(sheet, "General")), "# S\n\n1\n\n2");
    assert_eq!(text("a.html", "<table><tr><td colspan=999999999 rowspan=999999999>Tea</table>"), "Tea");
}
