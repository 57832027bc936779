//! How to call a tool: its parameters, an example, and code to start an endpoint from.

use recado_api::sandbox::{GetEndpointCode, GetToolGuide, GuideCall, GuideExample, GuideParameter, ToolGuide};
use recado_api::{Object, Operation};
use recado_store_client::tools as store;
use recado_tools::Declaration;
use recado_web::{Call, Problem, Result, variables};
use serde_json::{Value, json};

pub async fn get(call: Call<GetToolGuide>) -> Result<ToolGuide> {
    let built_in = recado_sandbox::find(&call.id);
    let (slug, description, declaration) = match built_in.map(recado_sandbox::Tool::planned) {
        Some(tool) => (tool.slug, tool.description, tool.declaration),
        None => {
            let tool = store::get(call.tenant, call.id.clone(), None).await?;
            (tool.slug, tool.description, tool.declaration)
        }
    };
    let declaration = Declaration::read(&declaration).map_err(Problem::internal)?;
    let schema = declaration.parameters();
    Ok(ToolGuide {
        id: call.id,
        slug,
        description,
        parameters: properties(schema).map(|(name, property)| parameter(schema, name, property)).collect(),
        example: match built_in {
            Some(tool) => worked_example(tool)?,
            None => GuideExample { before: Vec::new(), args: sample_object(schema), result: None },
        },
        code_url: format!("{}{}", variables::public_url().await?, GetEndpointCode::ROUTE.path),
    })
}

fn worked_example(tool: &recado_sandbox::Tool) -> Result<GuideExample> {
    let example = recado_sandbox::example(tool, recado_web::now());
    let example = example.ok_or_else(|| Problem::internal(format_args!("the example of {} failed", tool.slug)))?;
    let before = example.before.into_iter().map(|(tool, args)| GuideCall { tool: tool.slug.into(), args });
    Ok(GuideExample { before: before.collect(), args: example.args, result: Some(example.result) })
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn parameter(schema: &Value, name: &str, property: &Value) -> GuideParameter {
    GuideParameter {
        name: name.into(),
        kind: kind(property).into(),
        required: schema["required"].as_array().is_some_and(|required| required.iter().any(|one| one == name)),
        description: property["description"].as_str().map(str::to_owned),
    }
}

/// Of several types, the first that is not null.
fn kind(schema: &Value) -> &str {
    let kinds = schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
    kinds.iter().filter_map(Value::as_str).find(|kind| *kind != "null").unwrap_or("any")
}

fn sample_object(schema: &Value) -> Object {
    properties(schema).map(|(name, property)| (name.clone(), sample(name, property))).collect()
}

/// A value that the schema itself offers, else a blank of the right type to fill in.
fn sample(name: &str, schema: &Value) -> Value {
    let offered = ["/examples/0", "/example", "/default", "/const", "/enum/0", "/minimum"];
    offered.iter().find_map(|place| schema.pointer(place).cloned()).unwrap_or_else(|| match kind(schema) {
        "integer" | "number" => json!(1),
        "boolean" => json!(true),
        "array" => json!([sample(name, &schema["items"])]),
        "object" => sample_object(schema).into(),
        _ => format!("<{name}>").into(),
    })
}
