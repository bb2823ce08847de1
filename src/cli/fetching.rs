//! `wavelint fetch`, and the downloads of `--allow-network`.

use std::time::Duration;

use super::args::FetchFlags;
use super::console::{say, say_each};
use super::settings::{Settings, Trust, download};
use super::status::Status;
use crate::lint::FetchScope;
use crate::render::Demand;
use crate::text::counted;
use crate::yaml::InputError;

pub fn fetch(flags: FetchFlags) -> Result<Status, InputError> {
    let prune = flags.prune;
    let mut settings = Settings::resolve(&flags.into(), Trust::Base)?;
    if !settings.pipeline.files().downloads.is_kept() {
        return Err(InputError::new(
            "the cache",
            "has no folder, so nothing could be kept; set WAVELINT_CACHE_DIR",
        ));
    }
    let (inventory, fetched) = download(
        &mut settings,
        FetchScope::MissingAndMoving,
        Demand::GitSource,
    )?;
    // The earlier revision fails nothing, so that the commit which corrects an address can pass.
    // What is broken may hide further sources, so the cache may not be complete.
    say_each("error", &inventory.errors);

    let failed = fetched.iter().filter(|done| done.result.is_err()).count();
    let kept = inventory
        .wanted
        .iter()
        .filter(|wanted| !fetched.iter().any(|done| done.remote == wanted.remote));
    say(&format!(
        "fetched {}, {} already in the cache, {failed} failed",
        counted(fetched.len() - failed, "source"),
        kept.count()
    ));
    if let Some(days) = prune.filter(|_| inventory.errors.is_empty()) {
        let in_use = inventory.wanted.iter().map(|wanted| &wanted.remote);
        let removed = settings
            .pipeline
            .files()
            .downloads
            .prune(in_use, Duration::from_secs(u64::from(days) * 24 * 3600));
        say(&format!(
            "removed {}",
            counted(
                removed.map_err(|error| InputError::new("the cache", error))?,
                "old download"
            )
        ));
    }
    Ok(if inventory.errors.is_empty() {
        Status::Passed
    } else {
        Status::Incomplete
    })
}
