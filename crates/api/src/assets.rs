//! Files that agents may send, such as a menu.

use recado_types::conversation::FileKind;

use crate::{List, Time};

pub const LARGEST_ASSET: usize = 10 << 20;
/// Room for base64 with line breaks.
const UPLOAD_LIMIT: usize = LARGEST_ASSET / 2 * 3;

operations! {
    /// Add a file that agents may send
    CreateAsset: POST "/v1/assets" Full, query crate::DryRun, body NewAsset, limit UPLOAD_LIMIT => 201 Asset;
    /// List assets
    ListAssets: GET "/v1/assets" Full, paged => 200 List<Asset>;
    /// Get an asset
    GetAsset: GET "/v1/assets/{id}" Full => 200 Asset;
    /// Edit an asset, or replace its file
    UpdateAsset: PATCH "/v1/assets/{id}" Full, query crate::DryRun, body AssetPatch, limit UPLOAD_LIMIT => 200 Asset;
    /// Delete an asset
    DeleteAsset: DELETE "/v1/assets/{id}" Full => 204 ();
    /// Get an asset's file, as the channel does
    DownloadAsset: GET "/v1/files/{token}/{filename}" Public, media "application/octet-stream" => 200 String;
}

dto! {
    pub struct Asset {
        pub id: String,
        pub name: String,
        pub description: Option<String>,
        pub client: Option<String>,
        pub filename: String,
        /// How it is sent.
        pub kind: FileKind,
        pub size: u32,
        /// Of the content, in hexadecimal.
        pub sha256: String,
        /// Anyone who has it can fetch the file.
        pub url: String,
        pub created_at: Time,
        pub updated_at: Time,
    }

    #[derive(Default)]
    pub struct NewAsset {
        /// What the model calls it. By default, `filename`.
        pub name: Option<String>,
        /// Tells the model when to send it.
        pub description: Option<String>,
        /// Only this client's agents may send it. By default all may.
        pub client: Option<String>,
        /// What the customer sees. Its extension gives the type.
        pub filename: String,
        pub content_base64: String,
    }
}

patch! {
    pub struct AssetPatch {
        pub name: String,
        pub description: Option<String>,
        pub client: Option<String>,
        /// These two go together.
        pub filename: String,
        pub content_base64: String,
    }
}
