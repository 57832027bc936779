//! The file of an exported tenant: a line of JSON, then each of the server's encrypted parts on a line of its own.
//!
//! The key is made from the passphrase and from that first line, so a change to any line shows.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::num::NonZeroU32;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use recado_api::moving::LARGEST_PART;
use recado_cipher::Cipher;
use ring::pbkdf2;
use ring::rand::{SystemRandom, generate};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
/// Of PBKDF2-HMAC-SHA256, as OWASP advises. A passphrase of 128 random bits needs only one.
const ROUNDS: NonZeroU32 = NonZeroU32::new(600_000).unwrap();
const SHORTEST_PASSPHRASE: usize = 12;

pub struct Passphrase {
    pub text: String,
    pub is_random: bool,
}

impl Passphrase {
    pub fn given_or_random(given: Option<String>) -> Result<Self> {
        let Some(text) = given else { return Ok(Self { text: random_hex()?, is_random: true }) };
        let least = SHORTEST_PASSPHRASE;
        ensure!(text.chars().count() >= least, "the passphrase must have at least {least} characters, or be left out");
        Ok(Self { text, is_random: false })
    }
}

fn random_hex() -> Result<String> {
    let bytes = generate::<[u8; 16]>(&SystemRandom::new()).map_err(|_| anyhow!("the system gave no random bytes"))?;
    Ok(hex::encode(bytes.expose()))
}

#[derive(Serialize, Deserialize)]
struct Header {
    /// The version of the file's format.
    recado_tenant: u32,
    slug: String,
    export_id: String,
    salt: String,
    rounds: NonZeroU32,
}

/// A new file's first line, and its key.
pub fn begin(slug: &str, export_id: &str, passphrase: &Passphrase) -> Result<(String, String)> {
    let rounds = if passphrase.is_random { NonZeroU32::MIN } else { ROUNDS };
    let header =
        Header { recado_tenant: VERSION, slug: slug.into(), export_id: export_id.into(), salt: random_hex()?, rounds };
    let line = serde_json::to_string(&header)?;
    let key = derive_key(&line, rounds, &passphrase.text);
    Ok((line, key))
}

fn derive_key(first_line: &str, rounds: NonZeroU32, passphrase: &str) -> String {
    let mut key = [0; 32];
    pbkdf2::derive(pbkdf2::PBKDF2_HMAC_SHA256, rounds, first_line.as_bytes(), passphrase.as_bytes(), &mut key);
    hex::encode(key)
}

/// A file that was read to its end, and is whole.
pub struct Verified {
    pub export_id: String,
    pub key: String,
    pub parts: u64,
}

/// The passphrase is asked for only once the file is known to be an export.
pub fn verify(path: &Path, passphrase: impl FnOnce() -> Result<String>) -> Result<Verified> {
    let mut lines = lines(path)?;
    let first_line = lines.next().transpose()?.unwrap_or_default();
    let header: serde_json::Value = serde_json::from_str(&first_line).unwrap_or_default();
    let version = header["recado_tenant"].as_u64().context("it is not a file of `recado tenants export`")?;
    ensure!(version <= VERSION.into(), "it has format {version}, newer than this release's {VERSION}: upgrade recado");
    let header = serde_json::from_value::<Header>(header).ok().filter(|header| header.rounds <= ROUNDS);
    let Header { export_id, rounds, .. } = header.context("its first line was altered")?;
    let key = derive_key(&first_line, rounds, &passphrase()?);
    let cipher = Cipher::new(&key).context("the key is empty")?;

    for number in 0.. {
        let Some(line) = lines.next().transpose()? else { break };
        match cipher.open_part(&export_id, number, &line) {
            None if number == 0 => bail!("the passphrase is wrong, or the file was altered"),
            None => bail!("it was cut short or altered, in line {}", number + 2),
            Some(part) if part.is_last => {
                ensure!(lines.next().is_none(), "it was altered: it goes on after its last part");
                return Ok(Verified { export_id, key, parts: number + 1 });
            }
            Some(_) => {}
        }
    }
    bail!("it was cut short")
}

pub fn parts(path: &Path) -> Result<impl Iterator<Item = Result<String>>> {
    Ok(lines(path)?.skip(1))
}

/// Those that are not blank. One that is longer than any part comes in pieces, which do not open.
fn lines(path: &Path) -> Result<impl Iterator<Item = Result<String>>> {
    let mut reader = BufReader::new(File::open(path)?);
    Ok(std::iter::from_fn(move || {
        loop {
            let mut line = Vec::new();
            match reader.by_ref().take(LARGEST_PART as u64 + 2).read_until(b'\n', &mut line) {
                Ok(0) => return None,
                Ok(_) if line.trim_ascii().is_empty() => {}
                Ok(_) => return Some(Ok(String::from_utf8_lossy(line.trim_ascii()).replace('\u{feff}', ""))),
                Err(error) => return Some(Err(error.into())),
            }
        }
    }))
}
