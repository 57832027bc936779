//! Files that agents may send. The channel fetches each from an address that cannot be guessed.

use std::time::Duration;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use recado_api::assets::*;
use recado_api::{List, Time};
use recado_channels::whatsapp::file_types;
use recado_store_client::assets::{self as store, Content};
use recado_web::http::HeaderValue;
use recado_web::http::header::CONTENT_SECURITY_POLICY;
use recado_web::share::{self, Pool};
use recado_web::{Call, Checks, Problem, RawCall, Response, Result, Router, respond, sleep};
use sha2::{Digest, Sha256};

use crate::trimmed;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);
const LONGEST_DESCRIPTION: usize = 500;
/// A part is one transaction, and others have the database between two.
const PART: usize = 256 << 10;
const REST: Duration = Duration::from_millis(1);
const DOWNLOADS: Pool = Pool { name: "assets", total: 32 << 20, share: 16 << 20 };
const WAIT_FOR_ROOM: Duration = Duration::from_secs(20);

pub fn routes(router: Router) -> Router {
    router.serve(create).serve(list).serve(get).serve(update).serve(delete).serve_raw(download)
}

async fn create(call: Call<CreateAsset>) -> Result<Asset> {
    let NewAsset { name, description, client, filename, content_base64 } = call.body;
    let name = Some(trimmed(name.unwrap_or_else(|| filename.clone())));
    let patch = store::AssetPatch { name, description: Some(description), client: Some(client), token: None };
    save(call.tenant, None, patch, Some((filename, content_base64)), call.query, Vec::new()).await
}

async fn update(call: Call<UpdateAsset>) -> Result<Asset> {
    let AssetPatch { name, description, client, filename, content_base64 } = call.body;
    let file = match (filename.given(), content_base64.given()) {
        (None, Some(_)) => return Err(Problem::invalid("filename", "is required with content_base64")),
        // A body that was read and edited repeats it.
        (Some(filename), None)
            if call.query.dry_run
                || store::get(call.tenant.clone(), call.id.clone()).await?.content.filename == filename =>
        {
            None
        }
        (Some(_), None) => return Err(Problem::invalid("content_base64", "is required with a new filename")),
        (filename, content) => filename.zip(content),
    };
    let patch = store::AssetPatch {
        name: name.given().map(trimmed),
        description: description.given(),
        client: client.given(),
        token: None,
    };
    save(call.tenant, Some(call.id), patch, file, call.query, call.if_match).await
}

async fn save(
    tenant: String,
    id: Option<String>,
    mut patch: store::AssetPatch,
    file: Option<(String, String)>,
    query: recado_api::DryRun,
    if_match: Vec<i64>,
) -> Result<Asset> {
    let mut checks = Checks::default();
    checks.name("name", &patch.name);
    checks.length("description", patch.description.as_ref().and_then(Option::as_ref), LONGEST_DESCRIPTION);
    checks.name("client", patch.client.as_ref().and_then(Option::as_ref));
    checks.name("filename", file.as_ref().map(|(filename, _)| filename));
    checks.finish()?;
    let file =
        share::compute(&tenant, async || file.map(|(filename, encoded)| read(&filename, encoded)).transpose()).await?;
    Problem::stop_if(query)?;
    if let Some((content, bytes)) = file {
        let token = store::begin_upload(tenant.clone(), content).await?;
        for (part, place) in bytes.chunks(PART).zip(0..) {
            store::write_part(tenant.clone(), token.clone(), place, part.to_vec()).await?;
            sleep(REST).await;
        }
        patch.token = Some(token);
    }
    Ok(show(store::save(tenant, id, patch, if_match).await?))
}

fn read(filename: &str, encoded: String) -> Result<(Content, Vec<u8>)> {
    let mut encoded = encoded.into_bytes();
    encoded.retain(|byte| !byte.is_ascii_whitespace());
    let bytes = BASE64
        .decode(encoded)
        .map_err(|error| Problem::invalid("content_base64", format_args!("is not base64: {error}")))?;
    if !(1..=LARGEST_ASSET).contains(&bytes.len()) {
        return Err(Problem::invalid(
            "content_base64",
            format_args!("must hold a file of at most {} MiB", LARGEST_ASSET >> 20),
        ));
    }
    let filename = filename.trim().rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
    let (kind, mime) = file_types::identify(&filename, &bytes).map_err(|cause| Problem::invalid("filename", cause))?;
    let (size, sha256) = (bytes.len() as u32, hex::encode(Sha256::digest(&bytes)));
    Ok((Content { filename, kind, mime: mime.to_owned(), size, sha256 }, bytes))
}

async fn list(call: Call<ListAssets>) -> Result<List<Asset>> {
    let page = store::list(call.tenant, call.page).await?;
    Ok(List::of(page.items, page.next_cursor, show))
}

async fn get(call: Call<GetAsset>) -> Result<Asset> {
    Ok(show(store::get(call.tenant, call.id).await?))
}

async fn delete(call: Call<DeleteAsset>) -> Result<()> {
    Ok(store::delete(call.tenant, call.id).await?)
}

async fn download(call: RawCall<DownloadAsset>) -> Result<Response> {
    let token = call.path.get("token");
    let (tenant, Content { mime, size, .. }) = store::open_file(token.to_owned()).await?;
    let _room = DOWNLOADS
        .reserve(&tenant, size as usize, WAIT_FOR_ROOM)
        .await
        .ok_or_else(|| Problem::unavailable("no memory for an asset"))?;
    let mut bytes = Vec::with_capacity(size as usize);
    for place in 0..size.div_ceil(PART as u32) {
        bytes.extend(
            share::compute(&format!("{tenant}/assets"), async || store::read_part(token.to_owned(), place).await)
                .await?,
        );
        sleep(REST).await;
    }
    // It shares the portal's origin, so nothing in it may run.
    let mut response = respond(200, "application/octet-stream", bytes);
    let headers = response.headers_mut();
    headers.insert(recado_web::http::header::CONTENT_TYPE, HeaderValue::try_from(mime).map_err(Problem::internal)?);
    headers.insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static("default-src 'none'; sandbox"));
    Ok(response)
}

fn show(store::Asset { id, name, description, client, content, url, created_at, updated_at }: store::Asset) -> Asset {
    let Content { filename, kind, size, sha256, .. } = content;
    Asset {
        id,
        name,
        description,
        client,
        filename,
        kind,
        size,
        sha256,
        url,
        created_at: Time(created_at),
        updated_at: Time(updated_at),
    }
}
