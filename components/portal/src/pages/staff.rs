//! What to call staff and their roles, and the parts of People that the console shares.

use recado_api::users::{Actor, User, UserRole, UserStatus};
use recado_types::common::Person;

use crate::Result;
use crate::form::Field;
use crate::form::Kind::{Select, Text};
use crate::lang::Lang;
use crate::view::{Button, Cell, Notice, Page, Table};

pub fn name<'a>(l: &Lang, actor: &'a Actor) -> &'a str {
    match &actor.name {
        Some(name) => name,
        None if actor.id == Person::OPERATOR => l.t("The operator", "El operador"),
        None => l.t("Someone with a key", "Alguien con una clave"),
    }
}

pub fn role(l: &Lang, role: &UserRole) -> &'static str {
    match role {
        UserRole::Owner => l.t("Owner", "Propietario"),
        UserRole::Builder => l.t("Builder", "Constructor"),
        UserRole::Desk => l.t("Front desk", "Recepción"),
    }
}

pub fn name_and_role(l: Lang) -> Vec<Field> {
    let roles = [("desk", UserRole::Desk), ("builder", UserRole::Builder), ("owner", UserRole::Owner)];
    let about_roles = l.t(
        "The front desk answers conversations, and sees no prompt or cost. A builder also makes agents and changes settings. An owner also manages people and keys.",
        "Recepción atiende conversaciones, y no ve instrucciones ni costos. Un constructor además crea agentes y cambia ajustes. Un propietario además administra personas y claves.",
    );
    vec![
        Text.field("name", l.t("Name", "Nombre")).required(),
        Select
            .field("role", l.t("Role", "Rol"))
            .required()
            .options(roles.map(|(value, own)| (value, role(&l, &own))))
            .hint(about_roles),
    ]
}

pub fn invitation_fields(l: Lang) -> Vec<Field> {
    let email = Text.field("email", l.t("E-mail", "Correo")).required().example("name@example.com").hint(l.t(
        "They sign in with it. Recado sends no e-mail: you get a link to pass on.",
        "Entrará con él. Recado no envía correos: recibirás un enlace para pasárselo.",
    ));
    [email].into_iter().chain(name_and_role(l)).collect()
}

pub fn table(l: Lang, users: &[User], buttons: impl Fn(&User) -> Vec<Button>) -> Table {
    let row = |user: &User| {
        let texts = [user.name.as_str(), &user.email, role(&l, &user.role)].map(|text| Cell::Text(text.into()));
        texts.into_iter().chain([state(l, user), Cell::Buttons(buttons(user))]).collect()
    };
    Table {
        heads: vec![l.t("Name", "Nombre"), l.t("E-mail", "Correo"), l.t("Role", "Rol"), l.t("State", "Estado"), ""],
        rows: users.iter().map(row).collect(),
        empty: l.t(
            "Nobody has been invited yet. Each person gets a password of their own, and their replies carry their name.",
            "Aún no se invitó a nadie. Cada persona tiene su propia contraseña, y sus respuestas llevan su nombre.",
        ),
        icon: "people".into(),
        ..Table::default()
    }
}

fn state(l: Lang, user: &User) -> Cell {
    let has_a_link = user.invite_expires_at.is_some_and(|end| end.0 > jiff::Timestamp::now().as_millisecond());
    let (text, tone) = match user.status {
        UserStatus::Active => (l.t("Active", "Activo"), "good"),
        UserStatus::Invited if has_a_link => (l.t("Invited", "Invitado"), "info"),
        UserStatus::Invited => (l.t("Invitation expired", "Invitación vencida"), "warn"),
    };
    Cell::Badge(text.into(), tone)
}

pub fn new_link_button(l: Lang, user: &User, href: String) -> Button {
    match user.status {
        UserStatus::Active => Button::post(l.t("Reset link", "Restablecer"), href),
        UserStatus::Invited => Button::post(l.t("New invitation", "Invitar de nuevo"), href),
    }
}

/// Shows the link that has just been made. A reload goes to `onward`.
pub fn show_link(l: Lang, mut page: Page, user: &User, onward: &str) -> Result {
    let title = l.t(
        "Send them this link. It works once, and is not shown again.",
        "Envíale este enlace. Sirve una vez, y no se vuelve a mostrar.",
    );
    (page.title, page.address) = (user.name.clone(), Some(onward.into()));
    page.intro(format!("{} · {}", user.email, role(&l, &user.role)))
        .action(Button::link(l.t("Continue", "Continuar"), onward).primary())?
        .with(&Notice::secret(l, title, user.invite_url.as_deref().unwrap_or_default()))?
        .respond()
}
