//! The part of `spin.toml` that Recado uses. Any other field is refused, since ignoring it would differ from Spin.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, de::IgnoredAny};

use crate::allowed_hosts::AllowedHost;

/// A variable is set by this prefix and its name in capitals.
pub const VARIABLE_PREFIX: &str = "SPIN_VARIABLE_";

pub type Variables = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    spin_manifest_version: u32,
    #[serde(rename = "application")]
    _application: Application,
    #[serde(default)]
    variables: BTreeMap<String, Variable>,
    pub(crate) trigger: Triggers,
    #[serde(rename = "component")]
    pub(crate) components: BTreeMap<String, Component>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Application {
    #[serde(rename = "name")]
    _name: IgnoredAny,
    #[serde(rename = "version")]
    _version: Option<IgnoredAny>,
    #[serde(rename = "description")]
    _description: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Variable {
    default: Option<String>,
    #[serde(default)]
    required: bool,
    #[serde(rename = "secret")]
    _secret: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Triggers {
    pub http: Vec<Trigger>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trigger {
    pub route: Route,
    pub component: String,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Route {
    Path(String),
    /// Only other components can call it.
    Private {
        #[serde(rename = "private")]
        _private: bool,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Component {
    pub source: String,
    #[serde(default)]
    pub allowed_outbound_hosts: Vec<AllowedHost>,
    #[serde(default)]
    pub key_value_stores: Vec<String>,
    #[serde(default)]
    pub sqlite_databases: Vec<String>,
    #[serde(default)]
    variables: Variables,
    #[serde(rename = "build")]
    _build: Option<IgnoredAny>,
}

impl Manifest {
    pub fn parse(text: &str) -> Result<Self> {
        let manifest: Self = toml::from_str(text).context("the local host cannot run this spin.toml")?;
        ensure!(manifest.spin_manifest_version == 2, "spin_manifest_version must be 2");
        for (name, variable) in &manifest.variables {
            ensure!(variable.required != variable.default.is_some(), "variable {name} needs `required` or a default");
        }
        for Trigger { component, .. } in &manifest.trigger.http {
            ensure!(manifest.components.contains_key(component), "a route names unknown component {component}");
        }
        for (id, component) in &manifest.components {
            let mut labels = component.key_value_stores.iter().chain(&component.sqlite_databases);
            ensure!(labels.all(|label| label == "default"), "component {id}: the only store and database is `default`");
        }
        Ok(manifest)
    }

    /// Every declared variable, with its given value or else its default.
    pub(crate) fn resolve(&self, given: &Variables) -> Result<Variables> {
        let resolve = |(name, variable): (&String, &Variable)| match given.get(name).or(variable.default.as_ref()) {
            Some(value) => Ok((name.clone(), value.clone())),
            None => bail!("{VARIABLE_PREFIX}{} must be set", name.to_uppercase()),
        };
        self.variables.iter().map(resolve).collect()
    }
}

impl Component {
    /// The variables that this component sees, given the application's.
    pub fn variables(&self, application: &Variables) -> Result<Variables> {
        self.variables.iter().map(|(name, template)| Ok((name.clone(), expand(template, application)?))).collect()
    }
}

fn expand(template: &str, variables: &Variables) -> Result<String> {
    let mut text = String::new();
    let mut rest = template;
    while let Some((before, opened)) = rest.split_once("{{") {
        let (name, after) = opened.split_once("}}").with_context(|| format!("`{template}` has an unclosed {{{{"))?;
        text += before;
        text += variables.get(name.trim()).with_context(|| format!("`{template}` names an undeclared variable"))?;
        rest = after;
    }
    Ok(text + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = r#"
        spin_manifest_version = 2
        application = { name = "example" }
        variables = { key = { required = true, secret = true }, mode = { default = "slow" } }
        trigger.http = [{ route = "/...", component = "web" }]
        [component.web]
        source = "web.wasm"
        variables = { both = "{{ key }}/{{mode}}!" }
    "#;

    fn seen(text: &str, given: &[(&str, &str)]) -> Result<String> {
        let manifest = Manifest::parse(text)?;
        let given = given.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        Ok(manifest.components["web"].variables(&manifest.resolve(&given)?)?["both"].clone())
    }

    #[test]
    fn a_given_value_wins_over_the_default_and_is_not_expanded_again() {
        assert_eq!(seen(TEXT, &[("key", "k")]).unwrap(), "k/slow!");
        assert_eq!(seen(TEXT, &[("key", "{{ mode }}"), ("mode", "")]).unwrap(), "{{ mode }}/!");
    }

    #[test]
    fn a_missing_required_variable_is_named() {
        assert_eq!(seen(TEXT, &[]).unwrap_err().to_string(), "SPIN_VARIABLE_KEY must be set");
    }

    #[test]
    fn what_the_host_cannot_honour_is_refused_with_the_cause() {
        for (from, to, cause) in [
            ("source =", "files = []\nsource =", "unknown field `files`"),
            ("source =", "sqlite_databases = ['other']\nsource =", "`default`"),
            ("source =", "dependencies.'a:b' = { path = 'b' }\nsource =", "unknown field `dependencies`"),
            ("component = \"web\"", "component = \"wbe\"", "unknown component wbe"),
            ("version = 2", "version = 1", "must be 2"),
            ("{ default = \"slow\" }", "{}", "variable mode needs"),
            ("{{mode}}", "{{mood}}", "undeclared"),
            ("{{mode}}", "{{mode", "unclosed"),
        ] {
            let error = format!("{:#}", seen(&TEXT.replace(from, to), &[("key", "k")]).unwrap_err());
            assert!(error.contains(cause), "{error}");
        }
    }
}
