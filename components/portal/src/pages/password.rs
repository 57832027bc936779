//! Choosing a password, which an invitation and the account page both ask for.

use askama::Template;

use super::sign_in::too_many_tries;
use crate::Result;
use crate::api::Problem;
use crate::input::Input;
use crate::lang::Lang;

#[derive(Template)]
#[template(path = "password.html")]
pub struct PasswordForm<'a> {
    pub l: Lang,
    pub action: &'a str,
    /// For the browser to keep the password under.
    pub email: &'a str,
    pub asks_current: bool,
    pub refusal: Option<String>,
}

impl askama::filters::HtmlSafe for PasswordForm<'_> {}

/// It is taken as it was typed, spaces included.
pub fn chosen(l: Lang, form: &Input) -> Result<&str> {
    // A browser always sends both.
    match form.all("again").iter().all(|again| again == form.get("password")) {
        true => Ok(form.get("password")),
        false => Err(Problem::new(422, l.t("The two passwords differ.", "Las dos contraseñas no coinciden."))),
    }
}

/// Passes on a problem that typing again would not mend.
pub fn refusal(l: Lang, problem: Problem) -> Result<(u16, String)> {
    let words = match (problem.status, problem.errors.first().map(|error| error.field.as_str())) {
        (422, None) if problem.code.is_empty() => &problem.detail,
        (422, Some("password")) => l.t(
            "The new password must have from 12 to 256 characters, not all the same.",
            "La contraseña nueva debe tener de 12 a 256 caracteres, no todos iguales.",
        ),
        (422, _) => l.t("The current password is wrong.", "La contraseña actual no es correcta."),
        (429, _) => too_many_tries(l),
        _ => return Err(problem),
    };
    Ok((problem.status, words.into()))
}
