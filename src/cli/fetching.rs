//! `wavelint fetch`, and the downloads of `--allow-network`.

use super::args::FetchFlags;
use super::console::{say, say_each};
use super::settings::Settings;
use super::status::Status;
use crate::discover::Inventory;
use crate::lint::{FetchScope, Fetched};
use crate::render::Demand;
use crate::text::counted;
use crate::yaml::InputError;

pub fn fetch(flags: FetchFlags) -> Result<Status, InputError> {
    let mut settings = Settings::resolve(&flags.into())?;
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
    Ok(if inventory.errors.is_empty() {
        Status::Passed
    } else {
        Status::Incomplete
    })
}

/// Loads the input with the downloads that it needs. One that fails is among the inventory's errors if its demand is at
/// least `failing`, and is otherwise only noted.
pub fn download(
    settings: &mut Settings,
    scope: FetchScope,
    failing: Demand,
) -> Result<(Inventory, Vec<Fetched>), InputError> {
    let progress = |done: &Fetched, count: usize, total: usize| {
        let outcome = if done.result.is_ok() {
            "fetched"
        } else {
            "failed to fetch"
        };
        say(&format!("[{count}/{total}] {outcome} {}", done.remote));
    };
    let (mut inventory, fetched) =
        settings
            .pipeline
            .fetch(scope, &settings.fetch_limits, &progress)?;
    for Fetched { remote, result } in &fetched {
        let Err(failure) = result else { continue };
        let error = InputError::new(remote.to_string(), format!("cannot be fetched: {failure}"));
        if inventory
            .wanted
            .iter()
            .any(|wanted| wanted.remote == *remote && wanted.demand >= failing)
        {
            inventory.errors.push(error);
        } else {
            say(&format!("note: {error}"));
        }
    }
    Ok((inventory, fetched))
}
