//! Makes small files around the part that a test cares about.

use std::io::{Cursor, Write};

use lopdf::{Document, Object, Stream, dictionary};
use zip::write::SimpleFileOptions;

pub fn zip(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        archive.start_file(*name, options).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn relations(targets: &[(&str, &str)]) -> String {
    let relation =
        |(kind, target): &(&str, &str)| format!("<Relationship Id='{kind}' Type='x/{kind}' Target='{target}'/>");
    format!("<Relationships>{}</Relationships>", targets.iter().map(relation).collect::<String>())
}

pub fn docx(body: &str) -> Vec<u8> {
    let numbering = "<n><abstractNum abstractNumId='0'><lvl ilvl='0'><numFmt val='decimal'/></lvl></abstractNum>\
                     <num numId='1'><abstractNumId val='0'/></num></n>";
    zip(&[
        ("_rels/.rels", &relations(&[("officeDocument", "word/document.xml")])),
        ("word/_rels/document.xml.rels", &relations(&[("styles", "styles.xml"), ("numbering", "numbering.xml")])),
        ("word/styles.xml", "<styles><style styleId='Ttulo1'><name val='heading 1'/></style></styles>"),
        ("word/numbering.xml", numbering),
        ("word/document.xml", &format!("<document><body>{body}</body></document>")),
    ])
}

pub fn xlsx(sheet: &str, number_format: &str) -> Vec<u8> {
    let styles = format!(
        "<s><numFmts><numFmt numFmtId='164' formatCode='{number_format}'/></numFmts><cellXfs><xf numFmtId='164'/></cellXfs></s>"
    );
    zip(&[
        ("_rels/.rels", &relations(&[("officeDocument", "xl/workbook.xml")])),
        ("xl/_rels/workbook.xml.rels", &relations(&[("worksheet", "/xl/sheet.xml"), ("styles", "styles.xml")])),
        ("xl/workbook.xml", "<workbook><sheet name='S' id='worksheet'/></workbook>"),
        ("xl/styles.xml", &styles),
        ("xl/sheet.xml", &format!("<worksheet>{sheet}</worksheet>")),
    ])
}

/// Each page has the font `F`, the picture `Picture` and the form `Loop`, which draws itself.
pub fn pdf(pages: &[&[u8]]) -> Vec<u8> {
    let mut document = Document::with_version("1.5");
    let (root, form) = (document.new_object_id(), document.new_object_id());
    let bounds = || vec![0.into(), 0.into(), 600.into(), 800.into()];
    document.set_object(form, Stream::new(dictionary! { "BBox" => bounds() }, b"/Loop Do".to_vec()));
    let picture = document.add_object(Stream::new(dictionary! { "Subtype" => "Image" }, vec![0]));
    // With the missing slash that CorelDRAW leaves out.
    let map = b"begincmap CIDSystemInfo << >> def 1 beginbfrange <01> <02> [<00660069> <20AC>] endbfrange".to_vec();
    let map = document.add_object(Stream::new(dictionary! {}, map));
    let font = dictionary! { "Type" => "Font", "BaseFont" => "Helvetica", "ToUnicode" => map };
    let resources = dictionary! {
        "Font" => dictionary! { "F" => font },
        "XObject" => dictionary! { "Picture" => picture, "Loop" => form },
    };
    let page = |content: &&[u8]| {
        let content = document.add_object(Stream::new(dictionary! {}, content.to_vec()));
        Object::from(document.add_object(dictionary! { "Type" => "Page", "Parent" => root, "Contents" => content }))
    };
    let kids: Vec<_> = pages.iter().map(page).collect();
    document.set_object(
        root,
        dictionary! { "Type" => "Pages", "Kids" => kids, "MediaBox" => bounds(), "Resources" => resources },
    );
    let catalog = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => root });
    document.trailer.set("Root", catalog);
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

/// Draws rows of cells, 16 points below each other and 130 apart.
pub fn rows(rows: &[&[&str]]) -> Vec<u8> {
    let cells = rows.iter().enumerate().flat_map(|(y, row)| row.iter().enumerate().map(move |(x, text)| (x, y, text)));
    cells
        .flat_map(|(x, y, text)| {
            format!("BT /F 10 Tf {} {} Td ({text}) Tj ET\n", 40 + x * 130, 750 - y * 16).into_bytes()
        })
        .collect()
}
