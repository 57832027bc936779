//! Names that appear in URLs, templates and lists of tools.

/// The built-in tool that every agent has.
pub const ESCALATE: &str = "escalate_to_human";
/// These are built in too, but a tenant's own tool of the same name takes the place of one.
pub const ASK_STAFF: &str = "ask_staff";
pub const SEARCH_KNOWLEDGE: &str = "search_knowledge";
pub const STOP_MESSAGES: &str = "stop_messages";
pub const OFFER_CHOICES: &str = "offer_choices";
pub const SEND_FILE: &str = "send_file";
pub const SEND_LOCATION: &str = "send_location";
pub const REQUEST_LOCATION: &str = "request_location";
pub const REQUEST_PHONE: &str = "request_phone";
pub const END_CALL: &str = "end_call";
/// The sandbox's tools have slugs that start with this, and no tenant's tool does.
pub const SANDBOX_PREFIX: &str = "sandbox.";

pub fn check_tenant(slug: &str) -> Result<(), String> {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c);
    check(slug, 64, allowed, "lower-case letters, digits, hyphens and underscores")
}

pub fn check_tool(slug: &str) -> Result<(), String> {
    if slug.starts_with(SANDBOX_PREFIX) {
        return Err(format!("must not start with `{SANDBOX_PREFIX}`, which is kept for the built-in tools"));
    }
    if slug == ESCALATE {
        return Err("is the name of a tool that every agent already has".into());
    }
    check(
        slug,
        128,
        |c| c.is_ascii_alphanumeric() || "._-".contains(c),
        "letters, digits, dots, hyphens and underscores",
    )
}

pub fn check_secret_name(name: &str) -> Result<(), String> {
    check(name, 128, |c| c.is_ascii_alphanumeric() || "_-".contains(c), "letters, digits, hyphens and underscores")
}

fn check(text: &str, max_length: usize, allowed: impl Fn(char) -> bool, alphabet: &str) -> Result<(), String> {
    let fits = (1..=max_length).contains(&text.len()) && text.chars().all(allowed);
    if fits { Ok(()) } else { Err(format!("must be 1 to {max_length} {alphabet}")) }
}
