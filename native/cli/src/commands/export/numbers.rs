//! Numbers, with the templates that Meta has for them.

use anyhow::Result;
use recado_api::phone_numbers::PhoneNumber;
use recado_api::signup::ListSignupLinks;
use recado_api::templates::ListTemplates;
use recado_client::{Client, Error};
use serde_json::{Value, json};

use crate::apply::numbers::CREDENTIALS;
use crate::output;
use crate::templates::{self, APPROVED, PENDING};

/// As `recado.yaml` declares them.
pub async fn declared(client: &Client, numbers: &[PhoneNumber]) -> Result<Value> {
    let (links, mut all) = (client.call::<ListSignupLinks>().all().await?, Vec::new());
    for number in numbers {
        let mut fields = json!(number);
        // Only the server was ever told these, so a variable for one could never be set.
        if links.iter().any(|link| link.phone_number_id.as_ref() == Some(&number.id))
            && let Some(config) = fields["config"].as_object_mut()
        {
            config.retain(|name, _| !CREDENTIALS.contains(&name.as_str()));
        }
        let own = if number.config.account_id.is_some() { templates_of(client, number).await? } else { Vec::new() };
        fields["templates"] = json!((!own.is_empty()).then_some(own));
        all.push(fields);
    }
    Ok(all.into())
}

async fn templates_of(client: &Client, PhoneNumber { id, number, .. }: &PhoneNumber) -> Result<Vec<Value>> {
    let listed = match client.call::<ListTemplates>().at([id]).all().await {
        Err(Error::Refused(problem)) if problem.status == 502 => {
            output::warn(format!("the templates of {number} could not be read, and are left out: {}", problem.detail));
            Vec::new()
        }
        listed => listed?,
    };
    let (usable, others): (Vec<_>, Vec<_>) = listed.iter().partition(|it| [APPROVED, PENDING].contains(&&*it.status));
    for template in others {
        let (name, language, standing) = (&template.name, &template.language, templates::standing(template));
        output::warn(format!("the template {name} ({language}) of {number} is {standing}, and is left out"));
    }
    Ok(usable.into_iter().map(templates::as_declared).collect())
}
