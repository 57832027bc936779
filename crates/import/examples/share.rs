//! Imports OpenAPI documents as a dry run through a connection would, and counts what became a tool.
//!
//! `cargo run -p recado-import --example share -- [--tools] [--direct] FILE...`
//!
//! `--tools` prints each tool and warning. `--direct` uses the document's own server and security instead.

use std::collections::BTreeMap;
use std::error::Error;

use recado_address::Guard;
use recado_import::{Connection, Options, openapi};
use recado_types::plan;

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, files): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|argument| argument.starts_with("--"));
    let has_flag = |flag: &str| flags.iter().any(|given| given == flag);
    let connection = Connection::of(&plan::Connection {
        id: "con_example".into(),
        base_url: "https://api.example/v1".into(),
        auth: r#"{"type": "bearer", "token": "example"}"#.into(),
        headers: "{}".into(),
    })?;
    let guard = &Guard::new("");
    let options = Options {
        guard,
        connection: (!has_flag("--direct")).then_some(&connection),
        only: None,
        prefix: None,
        client: None,
        send_token: None,
        earlier: &[],
    };
    for file in files {
        let import = openapi::import(std::fs::read_to_string(&file)?.into(), &options);
        let import = import.map_err(|error| format!("{file} {}", error.message))?;
        println!("{} of {} operations", import.drafts.len(), import.drafts.len() + import.skipped.len());
        let mut reasons = BTreeMap::<_, usize>::new();
        import.skipped.iter().for_each(|skipped| *reasons.entry(&skipped.reason).or_default() += 1);
        reasons.iter().for_each(|(reason, count)| println!("  {count} skipped: {reason}"));
        if has_flag("--tools") {
            import.warnings.iter().for_each(|warning| println!("  warning: {warning}"));
            for draft in &import.drafts {
                println!("{}", draft.written);
                draft.warnings.iter().for_each(|warning| println!("  warning: {warning}"));
            }
        }
    }
    Ok(())
}
