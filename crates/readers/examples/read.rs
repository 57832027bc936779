//! Prints what a file reads as: `cargo run -p recado-readers --example read FILE`.

use std::error::Error;
use std::process::ExitCode;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("name a file")?;
    match recado_readers::read_file(&path, &std::fs::read(&path)?) {
        Ok(reading) => {
            println!("{}", reading.text);
            reading.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
            Ok(ExitCode::SUCCESS)
        }
        Err(refusal) => {
            eprintln!("{refusal}");
            Ok(ExitCode::FAILURE)
        }
    }
}
