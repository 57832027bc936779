use recado_api::Operation;
use recado_api::connections::*;
use serde_json::json;

use super::{Column, Resource, Shape};
use crate::form::Kind::{Json, Secret, Select, Text};
use crate::lang::Lang;

const OAUTH: &str = "oauth2_client_credentials";

fn auth_types(l: Lang) -> [(&'static str, &'static str); 6] {
    [
        ("none", l.t("None", "Ninguna")),
        ("bearer", l.t("Bearer token", "Token Bearer")),
        ("basic", l.t("User name and password", "Usuario y contraseña")),
        ("header", l.t("Key in a header", "Clave en una cabecera")),
        ("query", l.t("Key in the query", "Clave en la URL")),
        (OAUTH, l.t("OAuth 2 client credentials", "Credenciales de cliente OAuth 2")),
    ]
}

pub fn resource(l: Lang) -> Resource {
    Resource {
        title: l.t("Connections", "Conexiones"),
        intro: l.t(
            "An address and a credential that several tools share.",
            "Una dirección y una credencial que comparten varias herramientas.",
        ),
        new: l.t("Add a connection", "Añadir una conexión"),
        empty: l.t("Add one for each API that your tools call.", "Añade una por cada API que usen tus herramientas."),
        list: ListConnections::ROUTE,
        create: CreateConnection::ROUTE,
        edit: Some((GetConnection::ROUTE, UpdateConnection::ROUTE)),
        delete: DeleteConnection::ROUTE,
        columns: vec![
            (l.t("Name", "Nombre"), Column::Text("/name")),
            (l.t("Address", "Dirección"), Column::Code("/base_url")),
            (l.t("Authentication", "Autenticación"), Column::among("/auth/type", auth_types(l))),
        ],
        fields: vec![
            Text.field("name", l.t("Name", "Nombre")).required(),
            Text.field("base_url", l.t("Address", "Dirección")).required().example("https://erp.example/api"),
            Select.field("auth.type", l.t("Authentication", "Autenticación")).required().options(auth_types(l)),
            Secret.field("auth.token", "Token").required().when("auth.type", "bearer"),
            Text.field("auth.username", l.t("User name", "Usuario")).required().when("auth.type", "basic"),
            Secret.field("auth.password", l.t("Password", "Contraseña")).required().when("auth.type", "basic"),
            Text.field("auth.name", l.t("Parameter", "Parámetro")).required().when("auth.type", "header query"),
            Secret.field("auth.value", l.t("Value", "Valor")).required().when("auth.type", "header query"),
            Text.field("auth.token_url", l.t("Token URL", "URL del token")).required().when("auth.type", OAUTH),
            Text.field("auth.client_id", l.t("Client ID", "ID de cliente")).required().when("auth.type", OAUTH),
            Secret
                .field("auth.client_secret", l.t("Client secret", "Secreto de cliente"))
                .required()
                .when("auth.type", OAUTH),
            Text.field("auth.scope", "Scope").when("auth.type", OAUTH),
            Text.field("auth.audience", "Audience").when("auth.type", OAUTH),
            Text.field("auth.resource", "Resource").when("auth.type", OAUTH),
            Json.field("auth.extra", l.t("More fields for the token request", "Más campos para pedir el token"))
                .when("auth.type", OAUTH),
            Json.field("headers", l.t("Headers", "Cabeceras")).example(r#"{"Accept": "application/json"}"#),
        ],
        defaults: json!({}),
        shown_once: None,
        subpage: None,
        buttons: |_, _, _| Vec::new(),
        notices: Vec::new(),
        shape: Shape::SAME,
    }
}
