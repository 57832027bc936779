//! The pairs of a query or a posted form.

#[derive(Default, Clone)]
pub struct Input(Vec<(String, String)>);

impl Input {
    /// Browsers send a text area's line ends as CRLF.
    pub fn parse(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).map(|(name, value)| (name.into(), value.replace("\r\n", "\n"))).collect())
    }

    /// Empty if absent.
    pub fn get(&self, name: &str) -> &str {
        self.0.iter().find(|pair| pair.0 == name).map_or("", |pair| &pair.1)
    }

    pub fn all(&self, name: &str) -> Vec<String> {
        self.0.iter().filter(|pair| pair.0 == name).map(|pair| pair.1.clone()).collect()
    }
}
