//! Compiles `vocabulary/` into static tables. A malformed pattern fails the build.

mod parse;
#[path = "../src/rules/spelling.rs"]
mod spelling;
#[expect(dead_code, reason = "only `Debug` reads the fields here")]
#[path = "../src/rules/tables.rs"]
mod tables;
mod words;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use spelling::Spelling;

/// Has the case names of `recado_types`' enum, which would be slow to build a second time for this script.
#[derive(Debug, Clone, Copy)]
enum Language {
    Es,
    Pt,
    En,
    De,
}

const LANGUAGES: [(Language, &str); 4] =
    [(Language::Es, "es"), (Language::Pt, "pt"), (Language::En, "en"), (Language::De, "de")];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=vocabulary");
    let mut source = String::new();
    for (detector, spelling) in
        [("urgency", Spelling::ByEar), ("claims", Spelling::Careful), ("promises", Spelling::Careful)]
    {
        let mut languages = Vec::new();
        for (language, code) in LANGUAGES {
            let path = format!("vocabulary/{detector}/{code}.txt");
            let file = fs::read_to_string(&path).map_err(|error| format!("{path}: {error}"))?;
            languages.push(parse::parse(language, spelling, file.leak()).map_err(|fault| format!("{path}, {fault}"))?);
        }
        // `Debug` writes the tables as Rust, except that slices need their `&`.
        let tables = format!("{languages:?}").replace('[', "&[");
        source += &format!("pub static {}: &[Rules] = {tables};\n", detector.to_uppercase());
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("vocabulary.rs"), source)?)
}
