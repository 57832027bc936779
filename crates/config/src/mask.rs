//! What stands for a secret in a response.

use recado_types::common::FieldError;

/// The same for every secret, so it tells nothing of one.
pub const MASK: &str = "********";

/// A shorter secret would match all over an honest answer, so it is masked only as a word of its own.
pub const SHORTEST_MASKED_ANYWHERE: usize = 4;

/// Why a binding's secret may not do what its tenant expects.
pub fn doubt_about(secret: &str) -> Option<&'static str> {
    if secret.is_empty() {
        Some("is empty, so a tool that uses it will fail. Send null to remove it.")
    } else if secret.trim() != secret {
        Some("starts or ends with a space or line break, which is kept, and which a header cannot hold.")
    } else if secret.len() < SHORTEST_MASKED_ANYWHERE {
        Some(
            "is so short that masking it can hide ordinary words of an answer. If it is no credential, put it in params.",
        )
    } else {
        None
    }
}

pub fn is_mask(value: &str) -> bool {
    value == MASK
}

pub const BESIDE_MASK: &str = "has the mask in it, which is no part of a secret: send the new value alone, or only the mask to keep the stored one";
pub const BLANK_FOR_STORED: &str = "is blank, and a value is stored: send the mask to keep it, or remove it outright";

/// What pasting into a field that shows the mask leaves: before it, after it, inside it, or after a few backspaces.
pub fn has_text_beside_mask(value: &str) -> bool {
    let text = value.trim();
    let stars_at_the_ends = text.len() - text.trim_matches('*').len();
    !is_mask(value) && (text.contains(MASK) || stars_at_the_ends >= MASK.len() / 2)
}

/// What an edit can fall back on when it masks a secret or leaves it out.
#[derive(Debug, Clone, Copy)]
pub enum Stored<'a> {
    Nothing,
    Secret(&'a str),
    /// Whoever can edit a record must not be able to have its credential sent to a server of their own.
    ForAnotherOrigin,
}

impl<'a> Stored<'a> {
    pub fn new(secret: Option<&'a str>, same_origin: bool) -> Self {
        match secret {
            None => Self::Nothing,
            Some(secret) if same_origin || secret.is_empty() => Self::Secret(secret),
            Some(_) => Self::ForAnotherOrigin,
        }
    }

    fn holds_a_value(self) -> bool {
        match self {
            Self::Nothing => false,
            Self::Secret(secret) => !secret.trim().is_empty(),
            Self::ForAnotherOrigin => true,
        }
    }

    /// The secret to store, given what was sent for `field`.
    pub fn resolve(self, field: &str, sent: Option<&str>) -> Result<String, FieldError> {
        match (sent.filter(|sent| !is_mask(sent)), self) {
            (Some(sent), _) if has_text_beside_mask(sent) => Err(FieldError::new(field, BESIDE_MASK)),
            (Some(sent), stored) if sent.trim().is_empty() && stored.holds_a_value() => {
                Err(FieldError::new(field, BLANK_FOR_STORED))
            }
            (Some(secret), _) | (None, Self::Secret(secret)) => Ok(secret.to_owned()),
            (None, Self::Nothing) => {
                Err(FieldError::new(field, "is masked, and no value is stored: send the real one"))
            }
            (None, Self::ForAnotherOrigin) => {
                Err(FieldError::new(field, "must be sent again, because the address moves to another origin"))
            }
        }
    }
}
