//! A channel's `config`. Each kind lists its settings in its rules.

use recado_types::Named;
use recado_types::common::{FieldError, Language};
use serde_json::{Map, Value};
use url::Url;

use crate::{Kind, given_phone};

pub type Config = Map<String, Value>;

pub const ANY_ORIGIN: &str = "*";
const MOST_ORIGINS: usize = 100;
const LONGEST_LINE: usize = 200;
const LONGEST_TEXT: usize = 1000;
const LONGEST_SECRET: usize = 4096;
const SHORTEST_KEY: usize = 32;

/// Every channel that is open to strangers has these three.
pub const BUDGET_PERCENT: Setting = optional("budget_percent", Form::Number(100));
pub const FROM_EACH: Setting = optional("visitor_messages_per_minute", Form::Number(600));
pub const FROM_ALL: Setting = optional("messages_per_minute", Form::Number(60_000));

#[derive(Debug, Clone, Copy)]
pub struct Setting {
    pub name: &'static str,
    pub form: Form,
    pub is_required: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Form {
    Line,
    Text,
    Flag,
    /// From 1 up to this.
    Number(u32),
    Secret,
    /// A secret that the tenant makes up, and that anyone can test guesses at.
    SigningKey,
    /// The vendor's id for the page or account.
    ExternalId,
    /// With its default.
    ApiUrl(&'static str),
    Origins,
    Color,
    Language,
    /// Such as `es-MX`.
    Locale,
    /// A phone number or a SIP address.
    Destination,
}

pub(crate) const fn optional(name: &'static str, form: Form) -> Setting {
    Setting { name, form, is_required: false }
}

pub(crate) const fn required(name: &'static str, form: Form) -> Setting {
    Setting { name, form, is_required: true }
}

impl Setting {
    pub fn is_secret(&self) -> bool {
        matches!(self.form, Form::Secret | Form::SigningKey)
    }

    pub fn field(&self) -> String {
        format!("config.{}", self.name)
    }

    pub fn text<'a>(&self, config: &'a Config) -> Option<&'a str> {
        config.get(self.name)?.as_str()
    }

    pub fn number(&self, config: &Config) -> Option<u32> {
        config.get(self.name)?.as_u64()?.try_into().ok()
    }

    pub fn flag(&self, config: &Config) -> Option<bool> {
        config.get(self.name)?.as_bool()
    }
}

/// Each setting in the one spelling that is stored. Null passes, as does a secret's `mask`.
pub fn check(kind: Kind, given: Config, mask: &str) -> Result<Config, Vec<FieldError>> {
    let (settings, mut checked, mut errors) = (kind.rules().settings, Config::new(), Vec::new());
    for (name, value) in given {
        let read = match settings.iter().find(|setting| setting.name == name) {
            Some(setting) if value.is_null() && setting.is_required => Err("is required".to_owned()),
            Some(setting) if value.is_null() || setting.is_secret() && value == mask => Ok(value),
            Some(setting) => setting.form.read(&value),
            None => {
                let known = Vec::from_iter(settings.iter().map(|setting| setting.name)).join(", ");
                Err(format!("is not a setting of {}, which has: {known}", kind.name()))
            }
        };
        match read {
            Ok(value) => _ = checked.insert(name, value),
            Err(fault) => errors.push(FieldError::new(format!("config.{name}"), fault)),
        }
    }
    if errors.is_empty() { Ok(checked) } else { Err(errors) }
}

pub fn missing(kind: Kind, config: &Config) -> Vec<FieldError> {
    let missing =
        kind.rules().settings.iter().filter(|setting| setting.is_required && !config.contains_key(setting.name));
    missing.map(|setting| FieldError::new(setting.field(), "is required")).collect()
}

impl Form {
    fn read(self, value: &Value) -> Result<Value, String> {
        match (self, value) {
            (Self::Flag, Value::Bool(_)) => Ok(value.clone()),
            (Self::Flag, _) => Err("must be true or false".into()),
            (Self::Number(most), _) if value.as_u64().is_some_and(|number| (1..=most.into()).contains(&number)) => {
                Ok(value.clone())
            }
            (Self::Number(most), _) => Err(format!("must be a whole number from 1 to {most}")),
            (Self::Origins, Value::Array(origins)) if origins.len() <= MOST_ORIGINS => {
                origins.iter().map(origin).collect()
            }
            (Self::Origins, _) => Err(format!("must be a list of at most {MOST_ORIGINS} origins")),
            // YAML reads an id in digits as a number.
            (Self::ExternalId, Value::Number(id)) => self.read_text(id.as_str()).map(Value::from),
            (_, Value::String(text)) if text.trim().is_empty() => Err("must not be empty".into()),
            (_, Value::String(text)) => self.read_text(text.trim()).map(Value::from),
            _ => Err("must be a string".into()),
        }
    }

    fn read_text(self, text: &str) -> Result<String, String> {
        let longest = match self {
            Self::Text | Self::ApiUrl(_) => LONGEST_TEXT,
            Self::Secret | Self::SigningKey => LONGEST_SECRET,
            _ => LONGEST_LINE,
        };
        if text.chars().count() > longest {
            return Err(format!("must be at most {longest} characters"));
        } else if self != Self::Text && text.contains(char::is_control) {
            return Err("must not contain line breaks or other control characters".into());
        }
        let as_it_is = |is_right: bool| is_right.then(|| text.to_owned());
        let (read, form) = match self {
            Self::SigningKey => (as_it_is(text.len() >= SHORTEST_KEY), "at least 32 random characters"),
            Self::ExternalId => {
                (as_it_is(text.bytes().all(|byte| byte.is_ascii_digit())), "the id that Meta shows, in digits")
            }
            Self::Color => (color(text), "a colour such as #0b7a5f"),
            Self::Language => {
                (Language::from_name(&text.to_ascii_lowercase()).map(|known| known.name().into()), "es, pt, en or de")
            }
            Self::Locale => (locale(text), "a language with its country, such as es-MX"),
            Self::Destination => {
                (destination(text), "a phone number that starts with + and its country code, or a sip: address")
            }
            _ => (as_it_is(true), ""),
        };
        read.ok_or_else(|| format!("must be {form}"))
    }
}

/// People paste a page's address, or only the site's name.
fn origin(value: &Value) -> Result<Value, String> {
    let typed = value.as_str().unwrap_or_default().trim();
    let url = Url::parse(&if typed.contains("://") { typed.to_owned() } else { format!("https://{typed}") });
    let is_plain = |host: &str| host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_[]:".contains(&byte));
    match url.ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.host_str().is_some_and(is_plain)) {
        _ if typed == ANY_ORIGIN => Ok(typed.into()),
        Some(url) if typed.len() <= LONGEST_TEXT => Ok(url.origin().ascii_serialization().into()),
        _ => {
            Err(format!("has {:.80}, which is neither a site such as https://www.example.com nor *", value.to_string()))
        }
    }
}

fn color(typed: &str) -> Option<String> {
    let digits = typed.strip_prefix('#').unwrap_or(typed).to_ascii_lowercase();
    let digits = if digits.len() == 3 { digits.chars().flat_map(|digit| [digit; 2]).collect() } else { digits };
    (digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| format!("#{digits}"))
}

fn locale(typed: &str) -> Option<String> {
    let (language, region) = typed.split_once(['-', '_'])?;
    let is_part = |part: &str| (2..=3).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    (is_part(language) && is_part(region))
        .then(|| format!("{}-{}", language.to_ascii_lowercase(), region.to_ascii_uppercase()))
}

fn destination(typed: &str) -> Option<String> {
    let is_sip = typed.starts_with("sip:") && typed.contains('@') && !typed.contains(char::is_whitespace);
    if is_sip { Some(typed.to_owned()) } else { given_phone(typed).map(|digits| format!("+{digits}")) }
}
