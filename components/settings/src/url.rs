use recado_web::{Checks, Result, variables};

const LONGEST_URL: usize = 2048;

/// Refuses at save an address that would be refused when it is called.
pub async fn check(checks: &mut Checks, field: &str, url: Option<&str>) -> Result<()> {
    let Some(url) = url else { return Ok(()) };
    if url.len() > LONGEST_URL {
        checks.refuse(field, format_args!("must be at most {LONGEST_URL} bytes"));
    } else if let Err(refusal) = variables::address_guard().await?.check(url) {
        checks.refuse(field, refusal);
    }
    Ok(())
}
