//! The resources that need only a list and a form.

pub mod agents;
pub mod alerts;
mod bindings;
mod connections;
mod going_live;
mod keys;
mod knowledge;
mod numbers;
mod providers;
pub mod secrets;
mod webhooks;

use recado_api::bindings::CreateBinding;
use recado_api::{List, Operation, Route};
use serde_json::Value;

use crate::Result;
use crate::building::warnings;
use crate::form::{Field, Form, text};
use crate::lang::Lang;
use crate::routes::no_such_page;
use crate::session::Visit;
use crate::view::{Button, Cell, Html, Notice, Page, Table, redirect};

pub use bindings::best_informed;

pub struct Resource {
    title: &'static str,
    intro: &'static str,
    new: &'static str,
    empty: &'static str,
    list: Route,
    create: Route,
    /// Get and update.
    edit: Option<(Route, Route)>,
    delete: Route,
    /// The first names the resource.
    columns: Vec<(&'static str, Column)>,
    fields: Vec<Field>,
    defaults: Value,
    /// The field that only creating returns, and what to say of it.
    shown_once: Option<(&'static str, &'static str)>,
    /// A page of its own, below the resource's address, and its label.
    subpage: Option<(&'static str, &'static str)>,
    /// More for a row, given its record and its address.
    buttons: fn(&Visit, &Value, &str) -> Vec<Button>,
    /// Shown above the list.
    notices: Vec<Html>,
    shape: Shape,
}

/// Turns the API's record into the form's, and back.
struct Shape {
    for_form: fn(&mut Value),
    /// It is also given the record as it is stored, or a new one's defaults.
    for_api: fn(Lang, &mut Value, &Value) -> Result<()>,
}

impl Shape {
    const SAME: Self = Self { for_form: |_| {}, for_api: |_, _, _| Ok(()) };
}

enum Column {
    Text(&'static str),
    Code(&'static str),
    Copy(&'static str),
    /// With each value's words.
    Among(&'static str, Vec<(String, String)>),
    Created,
    Made(fn(&Visit, &Value) -> Cell),
    /// Made with the help of other records.
    With(Box<dyn Fn(&Value) -> Cell>),
}

impl Column {
    fn among(pointer: &'static str, options: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        Self::Among(pointer, options.into_iter().map(|(value, label)| (value.into(), label.into())).collect())
    }
}

pub async fn page(v: &Visit, path: &[&str]) -> Result {
    let [section, rest @ ..] = path else { return Err(no_such_page(v.l)) };
    if path == ["bindings", "new"]
        && let Some(choice) = going_live::choose_agent(v).await?
    {
        return choice.respond();
    }
    let resource = match *section {
        "agents" => agents::resource(v).await?,
        "alerts" => alerts::resource(v).await?,
        "bindings" => bindings::resource(v).await?,
        "knowledge" => knowledge::resource(v).await?,
        "numbers" => numbers::resource(v).await?,
        "signup-links" => numbers::signup_links(v)?,
        "providers" => providers::resource(v, rest).await?,
        "connections" => connections::resource(v.l),
        "webhooks" => webhooks::resource(v.l),
        "keys" => keys::resource(v)?,
        _ => return Err(no_such_page(v.l)),
    };
    let base = format!("/portal/{section}");
    match (v.posted, rest) {
        (false, []) => resource.list(v, &base).await,
        (_, ["new"]) => resource.edit(v, &base, None).await,
        (_, [id, "edit"]) => resource.edit(v, &base, Some(id)).await,
        (true, [id, "check"]) if *section == "providers" => providers::check(v, id, resource.title).await,
        (true, [id, "test"]) if *section == "alerts" => alerts::test(v, resource, id).await,
        (true, [id, "delete"]) => {
            v.api.call::<()>(&resource.delete, &[id], &[], &Value::Null).await?;
            Ok(redirect(&base))
        }
        _ => Err(no_such_page(v.l)),
    }
}

impl Resource {
    async fn list(self, v: &Visit, base: &str) -> Result {
        let found: List<Value> =
            v.api.call(&self.list, &[], &[("cursor", v.query.get("cursor"))], &Value::Null).await?;
        let add = || Button::link(self.new, format!("{base}/new")).primary();
        let is_warned = found.data.iter().any(|item| !warnings_of(item).is_empty());
        let table = Table {
            heads: self.columns.iter().map(|column| column.0).chain(is_warned.then_some("")).chain([""]).collect(),
            rows: found.data.iter().map(|item| self.row(v, base, item, is_warned)).collect(),
            empty: self.empty,
            icon: base.trim_start_matches("/portal/").into(),
            buttons: found.data.is_empty().then(add).into_iter().collect(),
            ..Table::default()
        };
        let mut page = Page::new(v, self.title).intro(self.intro);
        (page.parts, page.address) = (self.notices, v.posted.then(|| base.into()));
        let page = if found.data.is_empty() { page } else { page.action(add())? };
        page.with(&table.next_page(v, found.next_cursor, &[]))?.respond()
    }

    fn row(&self, v: &Visit, base: &str, item: &Value, is_warned: bool) -> Vec<Cell> {
        let at = |pointer: &str| item.pointer(pointer).map(text).unwrap_or_default();
        let address = format!("{base}/{}", at("/id"));
        let cells = self.columns.iter().map(|(_, column)| match column {
            Column::Text(pointer) => Cell::Text(at(pointer)),
            Column::Code(pointer) => Cell::Code(at(pointer)),
            Column::Copy(pointer) => Cell::Copy(at(pointer), v.l),
            Column::Among(pointer, options) => {
                let value = at(pointer);
                Cell::Text(
                    options.iter().find(|option| option.0 == value).map_or(value.as_str(), |option| &option.1).into(),
                )
            }
            Column::Created => {
                serde_json::from_value(item["created_at"].clone()).map_or(Cell::Text(String::new()), Cell::When)
            }
            Column::Made(make) => make(v, item),
            Column::With(make) => make(item),
        });
        let mut buttons: Vec<_> =
            self.subpage.iter().map(|(path, label)| Button::link(*label, format!("{address}{path}"))).collect();
        buttons.extend((self.buttons)(v, item, &address));
        buttons.extend(self.edit.map(|_| Button::link(v.l.t("Edit", "Editar"), format!("{address}/edit"))));
        let warned = is_warned.then(|| warnings::cell(v.l, warnings_of(item).len(), format!("{address}/edit")));
        cells.chain(warned).chain([Cell::Buttons(buttons)]).collect()
    }

    async fn edit(mut self, v: &Visit, base: &str, id: Option<&str>) -> Result {
        let mut form = Form::new(v.l, &v.address, std::mem::take(&mut self.fields));
        let mut page = Page::new(v, self.new).under(self.title, base);
        let (route, mut shown) = match (id, self.edit) {
            (None, _) => (self.create, self.defaults.take()),
            (Some(id), Some((get, update))) => {
                page = page.action(Button::delete(v.l, format!("{base}/{id}/delete")))?;
                (update, v.api.call(&get, &[id], &[], &Value::Null).await?)
            }
            (Some(_), None) => return Err(no_such_page(v.l)),
        };
        page = self.with_subpage(page, base, id)?;
        if id.is_some() {
            page.title = name_of(&shown).unwrap_or_else(|| text(&shown["url"]));
        }
        if !v.posted {
            page.parts.extend(warnings::notice(v.l, &warnings_of(&shown))?);
            (self.shape.for_form)(&mut shown);
            form.show(shown);
            return page.with(&form)?.respond();
        }
        let saving = async {
            let mut body = form.read(&v.form, id.is_some())?;
            (self.shape.for_api)(v.l, &mut body, &shown)?;
            if id.is_none() && route.path == CreateBinding::ROUTE.path {
                return going_live::create(v, body).await;
            }
            v.api.save(&route, id.as_slice(), v.form.get("etag"), &body).await
        };
        match saving.await {
            Ok(saved) => self.saved(v, base, form, saved),
            Err(problem) => {
                (self.shape.for_form)(&mut shown);
                page.status = form.refuse_edit(problem, shown)?;
                page.with(&form)?.respond()
            }
        }
    }

    fn with_subpage<'a>(&self, page: Page<'a>, base: &str, id: Option<&str>) -> Result<Page<'a>> {
        match self.subpage.zip(id) {
            Some(((path, label), id)) => page.action(Button::link(label, format!("{base}/{id}{path}"))),
            None => Ok(page),
        }
    }

    /// Stays on a page only if there is something to read.
    fn saved(&self, v: &Visit, base: &str, mut form: Form, mut saved: Value) -> Result {
        let (address, warnings) = (format!("{base}/{}", text(&saved["id"])), warnings_of(&saved));
        let onward = if matches!(self.subpage, Some(("", _))) { &address } else { base };
        let secret = self.shown_once.and_then(|(field, title)| Some((saved.get(field)?.as_str()?, title)));
        if secret.is_none() && warnings.is_empty() {
            return Ok(redirect(onward));
        }
        let mut page = Page::new(v, name_of(&saved).unwrap_or(self.title.into())).under(self.title, base);
        page = self
            .with_subpage(page, base, saved["id"].as_str().filter(|_| onward == base))?
            .with(&Notice::saved(v.l, &warnings))?;
        page = page.action(Button::link(v.l.t("Continue", "Continuar"), onward).primary())?;
        if let Some((secret, title)) = secret {
            page.address = Some(onward.into());
            return page.with(&Notice::secret(v.l, title, secret))?.respond();
        }
        form.action = format!("{address}/edit");
        // A record's own page has its warnings too, and says in its own way those that the API gives only once.
        page.address = Some(if onward == base { form.action.clone() } else { address.clone() });
        (self.shape.for_form)(&mut saved);
        form.show(saved);
        page.with(&form)?.respond()
    }
}

fn name_of(record: &Value) -> Option<String> {
    ["name", "number"].iter().find_map(|name| record[name].as_str()).map(str::to_owned)
}

fn warnings_of(resource: &Value) -> Vec<String> {
    resource["warnings"].as_array().into_iter().flatten().map(text).collect()
}
