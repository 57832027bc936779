//! Each slip gives the tools of the clean file, or a message that names it.

use super::*;

const CLEAN: &str = "openapi: 3.0.3
servers:
  - url: https://erp.example
security:
  - key: []
paths:
  /visits/{id}:
    get:
      operationId: findVisit
      parameters:
        - name: id
          in: path
          schema: {type: integer}
        - name: seats
          in: query
          required: true
          schema: {type: integer, maximum: 12, enum: [2, 7], default: 2}
    put:
      operationId: moveVisit
      parameters:
        - {name: id, in: path, schema: {type: integer}}
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Visit'
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Key}
  schemas:
    Visit:
      type: object
      required: [day]
      properties:
        day: {type: string, format: date, maxLength: 10}
        code: {type: string, enum: ['1', '1.10', '007', '09:00', 'yes', 'True', '+34600', '1e3', '0x1F']}
        paid: {type: boolean, enum: [true, false]}
        note: {type: string}
";

/// Its tools, and all that it says.
fn outcome(text: &str) -> (Vec<Value>, String) {
    match openapi::import(text.into(), &options(&Guard::new(""))) {
        Err(error) => (Vec::new(), error.message),
        Ok(import) => {
            let skipped = import.skipped.iter().map(|skipped| &skipped.reason);
            let said = import.drafts.iter().flat_map(|draft| &draft.warnings).chain(&import.warnings).chain(skipped);
            let tools = import.drafts.iter().map(|draft| serde_json::from_str(&draft.written).unwrap());
            (tools.collect(), said.map(|message| format!("{message}\n")).collect())
        }
    }
}

#[track_caller]
fn edited(from: &str, to: &str) -> String {
    assert!(CLEAN.contains(from), "{from}");
    CLEAN.replace(from, to)
}

fn as_json() -> String {
    format!("{:#}", serde_saphyr::from_str::<Value>(CLEAN).unwrap())
}

#[test]
fn a_slip_with_one_reading_gives_the_clean_files_result() {
    let clean = outcome(CLEAN);
    assert!(clean.0.len() == 2 && clean.1.is_empty(), "{clean:?}");
    for (from, to) in [
        ("3.0.3", "3.0"),
        ("openapi", "OpenAPI"),
        ("    put:", "  /visits/{id}:\n    put:"),
        ("    put:", "paths:\n  /visits/{id}:\n    put:"),
        ("    put:", "  visits/:id:\n    PUT:"),
        ("/visits/{id}", "/visits/<int:id>"),
        ("get:", "GET:"),
        ("required: true", "required: yes"),
        ("required: true", "Required: 'True'"),
        ("required: true", "required: true\n          required: true"),
        ("required: true\n          schema: {", "schema: {required: true, "),
        ("maximum: 12", "maximum: \"12\""),
        ("maxLength: 10", "max_length: '10'"),
        ("[2, 7], default: 2", "['2', 007], default: '2'"),
        (
            "'1', '1.10', '007', '09:00', 'yes', 'True', '+34600', '1e3', '0x1F'",
            "1, 1.10, 007, 09:00, yes, True, +34600, 1e3, 0x1F",
        ),
        ("[true, false]", "[yes, no]"),
        ("in: query", "in: Query"),
        ("in: header", "in: Header"),
        ("type: string", "type: String"),
        ("type: integer", "type: int"),
        ("type: string, format: date", "type: date"),
        ("note: {type: string}", "note: string"),
        ("        note:", "      properties:\n        note:"),
        ("  schemas:", "components:\n  schemas:"),
        ("required: [day]", "required: day"),
        ("required: [day]\n      properties:\n        day: {", "properties:\n        day: {required: true, "),
        ("requestBody", "requestbody"),
        ("operationId", "operationID"),
        ("- {name: id, in: path,", "id: {in: path,"),
        ("- {name: id, in: path,", "{name: id, in: path,"),
        ("in: path, schema: {type: integer}", "in: path, type: integer"),
        ("schema:\n              $ref", "$ref"),
        ("        content:\n", ""),
        ("\n  - url: ", " "),
        ("- key: []", "- key"),
        ("name: seats", "name: “seats”"),
        ("'#/components/schemas/Visit'", "‘#/components/schemas/Visit’"),
        (" ", "\u{a0}"),
        ("in: query", "in:\tquery\u{a0}"),
        ("components:", "---\ncomponents:"),
        ("maximum: 12, enum: [2, 7], default: 2", "<<: {maximum: +12}, enum: [&two 2, 7], default: *two"),
    ] {
        let text = edited(from, to);
        assert_eq!(outcome(&text), clean, "{to}");
    }
}

#[test]
fn what_surrounds_a_pasted_document_is_left_out() {
    let clean = outcome(CLEAN);
    for text in [CLEAN.to_owned(), as_json()] {
        for pasted in [
            format!("```yaml\n{text}\n```"),
            format!("\u{feff}# Our API\n\nHere it is: enjoy.\n\n~~~\n{text}\n~~~\nAnything else?\n")
                .replace('\n', "\r\n"),
            format!("```\n{text}"),
            format!("{text}\n```\n"),
        ] {
            assert_eq!(outcome(&pasted), clean, "{pasted}");
        }
    }
    let described = edited("      operationId: findVisit", "      description: |\n        ```\n        a\n        ```");
    assert_eq!(outcome(&format!("```\n{described}```")), outcome(&described));
}

#[test]
fn json_may_have_comments_trailing_commas_and_a_path_twice() {
    let json = as_json();
    for text in [
        format!("// exported\n{}", json.replace("\"get\":", "/* read */ \"get\":")),
        json.replace("\"findVisit\",", "'findVisit',").replace("\"integer\"\n", "\"integer\",\n"),
        json.replace("},\n      \"put\":", "}}, \"/visits/{id}\": {\"put\":"),
    ] {
        assert!(text != json);
        assert_eq!(outcome(&text), outcome(CLEAN), "{text}");
    }
    assert!(outcome(&json.replace("\"put\"", "\"get\"")).1.contains("get is written twice"));
    assert!(outcome(&json.replace("\"put\"", "“put”")).1.contains("curly"));
}

#[test]
fn a_misspelled_field_is_read_with_a_warning() {
    for (from, to) in [("parameters", "paramaters"), ("required", "requried"), ("properties", "propertes")] {
        let (tools, said) = outcome(&edited(from, to));
        assert_eq!(tools, outcome(CLEAN).0);
        assert!(said.contains(&format!("{to} is not a field, and was read as `{from}`")), "{said}");
    }
}

#[test]
fn any_other_slip_is_named_and_costs_only_what_it_touches() {
    for (from, to, tools, cause) in [
        ("    put:", "  /visits/{id}:\n    GET:", 0, "paths./visits/{id}.get is written twice"),
        ("    put:", "    pot:", 1, "`pot` is not an HTTP method"),
        ("    put:", "    delete:\n    put:", 2, "delete is empty"),
        ("paths:", "paths:\n  /staff:", 2, "/staff is empty"),
        ("paths:", "paths:\n  /staff: {summary: All}", 2, "/staff has no method"),
        ("paths:", "paths:\n  https://erp.example/staff: {get: {}}", 2, "more than a path"),
        ("paths:", "/staff: {get: {}}\npaths:", 2, "/staff is not a field here"),
        ("        - name: seats", "          name: seats", 1, "start each parameter with a dash"),
        ("name: seats\n          in: query", "name: id\n          in: path", 2, "parameter id is written twice"),
        ("          in: query\n", "", 1, "`in` of the parameter seats"),
        ("- name: id", "- name: ID", 2, "the path has no {ID}"),
        ("- name: id", "- name: ID", 2, "no path parameter describes {id}"),
        ("required: true", "required: maybe", 2, "seats.required is \"maybe\" and not true or false"),
        ("required: true", "mandatory: true", 2, "seats.mandatory is not a field"),
        ("maximum: 12", "maximum: '1,200'", 2, "maximum is \"1,200\""),
        ("maximum: 12", "maximum: 12, maximum: 9", 2, "maximum is written twice"),
        ("[2, 7]", "[2, many]", 2, "\"many\", which is not of the type integer"),
        ("[2, 7]", "'2, 7'", 2, "not a list of values"),
        ("type: boolean", "type: checkbox", 2, "paid.type is \"checkbox\""),
        ("note:", "paid:", 2, "paid is written twice"),
        ("        note:", "      note:", 2, "Visit.note is not a field"),
        ("note: {type: string}", "required: [code]", 2, "indent it as far as `properties`"),
        ("note: {type: string}", "note:\n        type: string", 2, "properties.type was read as a property"),
        ("note: {type: string}", "$ref: '#/components/schemas/Visit'", 1, "stands where a name belongs"),
        ("            schema:", "          schema:", 1, "content.schema is not a media type"),
        ("in: query", "in: query\n          names: other", 2, "seats.names is not a field here"),
        ("moveVisit", "findVisit", 2, "as an earlier operation does"),
        ("[day]", "[Day]", 2, "requires Day"),
        ("'#/components/schemas/Visit'", "#/components/schemas/Visit", 1, "put it in quotes"),
        ("schemas/Visit", "schemas/visit", 1, "points to nothing"),
        ("        content:\n          application/json:\n", "", 1, "has no `content`"),
        ("          in: query", "\tin: query", 0, "found a tab at line"),
        ("components:", "---\nopenapi: 3.1.0\ncomponents:", 0, "several YAML documents"),
        ("components:", "```\ncomponents:", 0, "only its lines 1 to 26 were read"),
    ] {
        let (made, said) = outcome(&edited(from, to));
        assert!(made.len() == tools && said.contains(cause), "{to}: {} tools, {said}", made.len());
    }
}

#[test]
fn a_slip_in_a_part_that_no_request_uses_is_not_mentioned() {
    let text = edited("  schemas:", "  schemas:\n    Answer: {type: thing, properties: 3}");
    assert_eq!(outcome(&text), outcome(CLEAN));
}
