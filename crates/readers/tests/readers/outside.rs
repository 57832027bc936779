use recado_readers::Refusal;

use crate::read_path;

#[test]
fn other_peoples_files_read_or_are_refused() {
    let Some(folder) = recado_outside_data::folder("knowledge/files") else { return };
    assert!(matches!(read_path(&folder.join("images-only.pdf")), Err(Refusal::Scan { .. })));
    assert_eq!(read_path(&folder.join("password.pdf")), Err(Refusal::Locked));
    for (name, expected) in [
        ("blog.html", "\n## Experiment Setup\n"),
        ("borderless-table.pdf", "| SKU-4563 | Software | $120.00 | $18,720.00 | | Critical |"),
        ("borderless-table.pdf", "| Status |\n|---|---|---|---|---|---|\n| SKU-8847 | A-12 | 450 | | | |"),
        ("columns.pdf", "two columns filled with"),
        ("columns.pdf", "| Belgium | 11.5 | 30,689 | Brussels | Dutch, French, German |"),
        ("google-docs.pdf", "| Capital | Jakarta | Berlin | Vienna | Paris | Vatican City |"),
        ("google-docs.pdf", "| 83,190,556² |"),
        ("libreoffice.pdf", "Lorem ipsum dolor sit amet, consetetur"),
        ("test.docx", "\n# Abstract\n"),
        ("test.docx", "|---|\n| 1 | 2 | 3 | 4 | 5 | 6 |"),
        ("test.xls", "| Alpha | Beta | Gamma | Delta |\n|---|---|---|---|\n| 89 | 82 | 100 | 12 |"),
        ("test.xlsx", "| Alpha | Beta | Gamma | Delta |\n|---|---|---|---|\n| 89 | 82 | 100 | 12 |"),
    ] {
        let reading = read_path(&folder.join(name)).unwrap();
        assert!(reading.text.contains(expected) && reading.warnings.is_empty(), "{name}: {reading:?}");
    }
}
