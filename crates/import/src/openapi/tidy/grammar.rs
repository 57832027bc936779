//! The fields that each part of a document may have, in OpenAPI 3 or Swagger 2.0.

use self::Shape::*;

pub const METHODS: [&str; 9] = ["get", "head", "post", "put", "patch", "delete", "options", "trace", "query"];
pub const PLACES: &[&str] = &["path", "query", "header", "cookie", "body", "formData"];
pub const STYLES: &[&str] = &["form", "simple", "label", "matrix", "spaceDelimited", "pipeDelimited", "deepObject"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Root,
    Components,
    Server,
    Variable,
    Scheme,
    Path,
    Operation,
    Parameter,
    Body,
    Media,
    Encoding,
    Response,
    Schema,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// No tool depends on it.
    Unread,
    /// Words for the model.
    Prose,
    Name,
    /// One of these, in any letter case.
    Word(&'static [&'static str]),
    Names,
    Flag,
    Number,
    Count,
    /// OpenAPI 3.0 has a flag where 3.1 has a number.
    NumberOrFlag,
    /// A flag, or a list of names.
    Required,
    Type,
    /// A value of the type that its schema gives.
    Literal,
    Literals,
    Reference,
    Security,
    Paths,
    One(Part),
    List(Part),
    Named(Part),
}

type Fields = &'static [(&'static str, Shape)];

const SCHEMA: Shape = One(Part::Schema);

const ROOT: Fields = &[
    ("openapi", Name),
    ("swagger", Name),
    ("paths", Paths),
    ("servers", List(Part::Server)),
    ("components", One(Part::Components)),
    ("security", Security),
    ("host", Name),
    ("basePath", Name),
    ("schemes", Names),
    ("consumes", Names),
    ("definitions", Named(Part::Schema)),
    ("parameters", Named(Part::Parameter)),
    ("securityDefinitions", Named(Part::Scheme)),
];
const COMPONENTS: Fields = &[
    ("schemas", Named(Part::Schema)),
    ("parameters", Named(Part::Parameter)),
    ("requestBodies", Named(Part::Body)),
    ("responses", Named(Part::Response)),
    ("securitySchemes", Named(Part::Scheme)),
    ("pathItems", Named(Part::Path)),
];
const PATH: Fields = &[
    ("$ref", Reference),
    ("summary", Prose),
    ("description", Prose),
    ("servers", List(Part::Server)),
    ("parameters", List(Part::Parameter)),
];
const OPERATION: Fields = &[
    ("operationId", Name),
    ("summary", Prose),
    ("description", Prose),
    ("parameters", List(Part::Parameter)),
    ("requestBody", One(Part::Body)),
    ("responses", Named(Part::Response)),
    ("deprecated", Flag),
    ("security", Security),
    ("servers", List(Part::Server)),
    ("consumes", Names),
];
const PARAMETER: Fields = &[
    ("$ref", Reference),
    ("name", Name),
    ("in", Word(PLACES)),
    ("description", Prose),
    ("required", Flag),
    ("schema", SCHEMA),
    ("content", Named(Part::Media)),
    ("style", Word(STYLES)),
    ("explode", Flag),
    ("collectionFormat", Word(&["csv", "ssv", "tsv", "pipes", "multi"])),
    ("example", Literal),
    ("x-example", Literal),
];
const SCHEMA_FIELDS: Fields = &[
    ("type", Type),
    ("description", Prose),
    ("$ref", Reference),
    ("properties", Named(Part::Schema)),
    ("required", Required),
    ("format", Name),
    ("items", SCHEMA),
    ("enum", Literals),
    ("const", Literal),
    ("default", Literal),
    ("example", Literal),
    ("nullable", Flag),
    ("x-nullable", Flag),
    ("readOnly", Flag),
    ("pattern", Prose),
    ("minimum", Number),
    ("maximum", Number),
    ("exclusiveMinimum", NumberOrFlag),
    ("exclusiveMaximum", NumberOrFlag),
    ("minLength", Count),
    ("maxLength", Count),
    ("minItems", Count),
    ("maxItems", Count),
    ("allOf", List(Part::Schema)),
    ("oneOf", List(Part::Schema)),
    ("anyOf", List(Part::Schema)),
    ("additionalProperties", SCHEMA),
    ("$defs", Named(Part::Schema)),
    ("definitions", Named(Part::Schema)),
];
const UNREAD_IN_SCHEMA: &str =
    "title examples deprecated writeOnly uniqueItems multipleOf discriminator xml externalDocs
    minProperties maxProperties patternProperties propertyNames prefixItems additionalItems contains minContains
    maxContains not if then else dependencies dependentRequired dependentSchemas unevaluatedItems unevaluatedProperties
    contentEncoding contentMediaType contentSchema collectionFormat id $id $schema $comment $anchor $dynamicRef
    $dynamicAnchor $vocabulary";

impl Part {
    /// The fields that are read, and the names of the others.
    fn fields(self) -> (Fields, &'static str) {
        match self {
            Self::Root => (ROOT, "info tags externalDocs webhooks jsonSchemaDialect produces responses $schema $self"),
            Self::Components => (COMPONENTS, "examples headers links callbacks mediaTypes"),
            Self::Server => (&[("url", Name), ("variables", Named(Self::Variable))], "description name"),
            Self::Variable => (&[("default", Name), ("enum", Names)], "description"),
            Self::Scheme => (
                &[("$ref", Reference), ("type", Name), ("scheme", Name), ("name", Name), ("in", Word(PLACES))],
                "description bearerFormat flows flow authorizationUrl tokenUrl scopes openIdConnectUrl deprecated",
            ),
            Self::Path => (PATH, ""),
            Self::Operation => (OPERATION, "tags externalDocs callbacks produces schemes"),
            Self::Parameter => (PARAMETER, "examples deprecated allowEmptyValue allowReserved"),
            Self::Body => (
                &[("$ref", Reference), ("description", Prose), ("required", Flag), ("content", Named(Self::Media))],
                "",
            ),
            Self::Media => (&[("schema", SCHEMA), ("encoding", Named(Self::Encoding))], "example examples"),
            Self::Encoding => (&[("style", Word(STYLES)), ("explode", Flag)], "contentType headers allowReserved"),
            // A request may refer to a schema in here.
            Self::Response => {
                (&[("content", Named(Self::Media)), ("schema", SCHEMA)], "$ref description headers links examples")
            }
            Self::Schema => (SCHEMA_FIELDS, UNREAD_IN_SCHEMA),
        }
    }

    fn all_fields(self) -> impl Iterator<Item = (&'static str, Shape)> {
        let (read, unread) = self.fields();
        let methods = METHODS.into_iter().filter(move |_| self == Self::Path).map(|name| (name, One(Self::Operation)));
        read.iter().copied().chain(methods).chain(unread.split_whitespace().map(|name| (name, Unread)))
    }

    /// The field of this name, whatever its letter case and separators.
    pub fn field(self, key: &str) -> Option<(&'static str, Shape)> {
        let exact = self.all_fields().find(|(name, _)| *name == key);
        exact.or_else(|| self.all_fields().find(|(name, _)| is_same_word(name, key)))
    }

    /// The field that a key may be a slip for. A method is never guessed: `pot` is as near to `put` as to `post`.
    pub fn field_like(self, key: &str) -> Option<(&'static str, Shape)> {
        let key = Some(key).filter(|key| (3..=24).contains(&key.len()))?.to_ascii_lowercase();
        let is_near = |name: &str| {
            let slips = if name.len() >= 10 { 2 } else { usize::from(name.len() >= 4) };
            name.len().abs_diff(key.len()) <= slips && strsim::osa_distance(&name.to_ascii_lowercase(), &key) <= slips
        };
        let mut near = self.all_fields().filter(|(name, shape)| *shape != One(Self::Operation) && is_near(name));
        near.next().filter(|_| near.next().is_none())
    }
}

pub fn is_same_word(one: &str, other: &str) -> bool {
    fn letters(word: &str) -> impl Iterator<Item = char> {
        word.chars().filter(|c| !c.is_whitespace() && !matches!(c, '-' | '_')).map(|c| c.to_ascii_lowercase())
    }
    letters(one).eq(letters(other))
}
