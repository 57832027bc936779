//! What the server, its clients and the OpenAPI document all know about a route.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The most bytes that a request body may have, unless its operation says otherwise.
pub const BODY_LIMIT: usize = 1 << 20;

/// Who may call a route.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Public,
    /// The operator.
    Admin,
    /// A tenant's `full` key, or an owner.
    Owner,
    /// The same, or a builder.
    Full,
    /// Any key or user of a tenant.
    Inbox,
}

/// What a route's 4xx answers look like.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refusals {
    Problem,
    /// As a tenant's endpoint should refuse. Only a request that cannot be read gets a problem.
    ToolError,
}

#[derive(Debug, Clone, Copy)]
pub struct Route {
    pub name: &'static str,
    /// The doc comment, whose first line is the summary.
    pub doc: &'static str,
    pub method: &'static str,
    pub path: &'static str,
    pub access: Access,
    /// Takes `limit` and `cursor`.
    pub paged: bool,
    pub has_query: bool,
    pub has_body: bool,
    pub body_limit: usize,
    pub status: u16,
    /// Of the reply.
    pub media_type: &'static str,
    pub refusals: Refusals,
}

impl Route {
    /// Keys are remembered per caller, so a public route cannot honour them. Nor may a quick hash of a password be kept.
    pub fn takes_idempotency_key(&self) -> bool {
        self.method == "POST" && self.access != Access::Public && !self.path.ends_with("/password")
    }
}

pub trait Operation: 'static {
    const ROUTE: Route;
    type Query: Serialize + DeserializeOwned;
    type Body: Serialize + DeserializeOwned;
    type Reply: Serialize + DeserializeOwned;
}

/// Declares a module's routes, each as a marker type. The optional parts come in this order:
///
/// `Name: METHOD "path" Access, paged, query Type, body Type, limit BYTES, media "type", refuses How => STATUS Reply;`
macro_rules! operations {
    ($(
        $(#[doc = $doc:literal])+
        $name:ident: $method:ident $path:literal $access:ident
        $(, paged $($paged:lifetime)?)? $(, query $query:ty)? $(, body $body:ty)?
        $(, limit $limit:expr)? $(, media $media:literal)? $(, refuses $refusals:ident)?
        => $status:literal $reply:ty;
    )+) => {
        $(
            $(#[doc = $doc])+
            pub struct $name;

            impl $crate::Operation for $name {
                const ROUTE: $crate::Route = $crate::Route {
                    name: stringify!($name),
                    doc: concat!($($doc, "\n"),+),
                    method: stringify!($method),
                    path: $path,
                    access: $crate::Access::$access,
                    paged: given!($(paged $($paged)?)?),
                    has_query: given!($($query)?),
                    has_body: given!($($body)?),
                    body_limit: [$($limit,)? $crate::BODY_LIMIT][0],
                    status: $status,
                    media_type: [$($media,)? "application/json"][0],
                    refusals: [$($crate::Refusals::$refusals,)? $crate::Refusals::Problem][0],
                };
                type Query = or_nothing!($($query)?);
                type Body = or_nothing!($($body)?);
                type Reply = $reply;
            }
        )+

        #[cfg(feature = "openapi")]
        pub(crate) fn describe(document: &mut $crate::openapi::Document) {
            $(document.add::<$name>();)+
        }
    };
}

macro_rules! given {
    () => {
        false
    };
    ($($anything:tt)+) => {
        true
    };
}

macro_rules! or_nothing {
    () => {
        $crate::Nothing
    };
    ($given:ty) => {
        $given
    };
}

/// Gives each item the derives of a request or reply.
macro_rules! dto {
    ($($item:item)+) => {$(
        #[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "openapi", derive(schemars::JsonSchema))]
        $item
    )+};
}

/// Declares a PATCH body, wrapping each field in a [`Patch`](crate::Patch).
macro_rules! patch {
    ($(#[$meta:meta])* pub struct $name:ident { $($(#[$field_meta:meta])* pub $field:ident: $kind:ty,)+ }) => {
        dto! {
            $(#[$meta])*
            #[derive(Default)]
            pub struct $name {$(
                $(#[$field_meta])*
                #[serde(default, skip_serializing_if = "crate::Patch::is_absent")]
                pub $field: $crate::Patch<$kind>,
            )+}
        }
    };
}

/// Declares the resource modules and lists their operations in the OpenAPI document.
macro_rules! resources {
    ($($module:ident,)+) => {
        $(pub mod $module;)+

        #[cfg(feature = "openapi")]
        fn describe(document: &mut openapi::Document) {$(
            document.begin_section(stringify!($module));
            $module::describe(document);
        )+}
    };
}
