//! Moving one tenant, with its data, between servers.

use crate::tenants::Tenant;

/// The most bytes that an export's part may have.
pub const LARGEST_PART: usize = 16 << 20;

operations! {
    /// Pause a tenant and begin its export
    ///
    /// It waits up to 20 seconds for turns and sends to end. From then on every write to the tenant, and every
    /// webhook, gets a 503 `paused`. If two minutes pass with no request for the export, it is abandoned.
    BeginExport: POST "/v1/admin/exports" Admin, body NewExport => 201 Export;
    /// Read an export's next part
    ReadExportPart: POST "/v1/admin/exports/{id}/parts" Admin, body PartWanted => 200 ExportPart;
    /// Finish an export
    ///
    /// Call it once every part is safe. The tenant then stays paused until it is resumed or deleted.
    FinishExport: POST "/v1/admin/exports/{id}/finish" Admin => 204 ();
    /// Abandon an export
    ///
    /// The tenant runs again, unless an export of it was finished.
    AbandonExport: DELETE "/v1/admin/exports/{id}" Admin => 204 ();
    /// Resume a paused tenant
    ///
    /// If its export was imported, delete it there first, or both servers will send its reminders.
    ResumeTenant: POST "/v1/admin/tenants/{id}/resume" Admin => 204 ();
    /// Begin an import with an export's first part
    ///
    /// The tenant keeps its id. If two minutes pass with no request for the import, it is abandoned.
    BeginImport: POST "/v1/admin/imports" Admin, body NewImport => 201 Import;
    /// Give an import the next part
    ///
    /// With the last part the tenant appears, and begins to run.
    AddImportPart: POST "/v1/admin/imports/{id}/parts" Admin, body ImportPart, limit LARGEST_PART + 1024 => 200 Import;
    /// Abandon an import, and erase what it wrote
    AbandonImport: DELETE "/v1/admin/imports/{id}" Admin => 204 ();
}

dto! {
    pub struct NewExport {
        pub tenant_id: String,
    }

    pub struct Export {
        pub id: String,
    }

    pub struct PartWanted {
        /// 64 random hexadecimal digits, the same for every part. The server does not keep it.
        pub key: String,
        /// The `next_cursor` of the part before.
        pub cursor: Option<String>,
    }

    pub struct ExportPart {
        /// Some of the tenant's data and secrets, encrypted under the key.
        pub part: String,
        /// Null after the last part.
        pub next_cursor: Option<String>,
    }

    pub struct NewImport {
        pub export_id: String,
        /// The one that the parts were read with.
        pub key: String,
        pub part: String,
        /// In place of the tenant's own.
        pub slug: Option<String>,
    }

    pub struct ImportPart {
        pub key: String,
        pub part: String,
    }

    pub struct Import {
        pub id: String,
        /// Null until the last part.
        pub imported: Option<Imported>,
    }

    pub struct Imported {
        pub tenant: Tenant,
        /// Each of its numbers and channels must now be pointed here.
        pub addresses: Vec<NewAddress>,
        /// What may not work on this server as it did on the other.
        pub warnings: Vec<String>,
    }

    pub struct NewAddress {
        /// `whatsapp`, or a channel's kind.
        pub kind: String,
        /// The number, or the channel's name.
        pub name: String,
        /// Its `webhook_url`, `chat_url` or `base_url`.
        pub url: String,
    }
}
