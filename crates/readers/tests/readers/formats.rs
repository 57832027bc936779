use std::io::Cursor;

use recado_readers::{Refusal, read_file};

use crate::{build, text};

#[test]
fn the_content_decides_before_the_name() {
    assert_eq!(text("menu.docx", build::pdf(&[&build::rows(&[&["Closed on Mondays"]])])), "Closed on Mondays");
    assert!(text("list.XLS", "<table><tr><th>Item<th>Price<tr><td>Tea<td>2</table>").ends_with("| Tea | 2 |"));
    assert_eq!(text("notes", build::docx("<p><r><t>Hello</t></r></p>")), "Hello");
}

#[test]
fn a_format_that_is_not_read_is_named() {
    let mut doc = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    doc.create_stream("WordDocument").unwrap();
    let archive = build::zip(&[("Index/Document.iwa", "")]);
    for (name, bytes, named) in [
        ("a.docx", doc.into_inner().into_inner(), "old Word (.doc)"),
        ("a.pdf", b"\xFF\xD8\xFF\xE0".to_vec(), "an image"),
        ("a.pages", archive.clone(), "Apple Pages"),
        ("a.zip", archive, "Unpack it"),
        ("a.doc", b"{\\rtf1 Tea}".to_vec(), "Rich Text"),
        ("a.bin", vec![0, 1, 2, 3], "unknown kind"),
    ] {
        let refusal = read_file(name, &bytes).unwrap_err();
        assert!(
            matches!(refusal, Refusal::UnknownFormat { .. }) && refusal.to_string().contains(named),
            "{name}: {refusal}"
        );
    }
}

#[test]
fn empty_and_cut_files_are_refused() {
    assert_eq!(read_file("a.txt", b" \n"), Err(Refusal::Empty));
    assert!(matches!(read_file("a.docx", &build::docx("")[..200]), Err(Refusal::Damaged(_))));
    assert!(matches!(read_file("a.pdf", b"%PDF-1.7\n1 0 obj"), Err(Refusal::Damaged(_))));
}

#[test]
fn markdown_is_brought_to_one_spelling() {
    let source =
        "Menu\r\n====\r\n\r\n**Tea** ![cup](a.png)2.50**\r\n**Hot**\r\n\r\nItem | Price\r\n:-- | --:\r\nA\\|B | 2\r\n";
    let reading = read_file("a.md", source.as_bytes()).unwrap();
    assert_eq!(reading.title.as_deref(), Some("Menu"));
    assert_eq!(reading.text, "# Menu\n\n**Tea** 2.50**\nHot\n\n| Item | Price |\n|---|---|\n| A\\|B | 2 |");
}
