//! Downloads a chart with the user's own helm, and so with its credentials and proxies.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;

use super::artifact;
use super::attempt::Attempt;
use super::failure::FetchFailure;
use crate::argo::constraint;
use crate::argo::remote::is_at_least;
use crate::argo::url::{self, Url};
use crate::paths::has_extension;
use crate::programs::chart_archive;
use crate::programs::process::find_on_path;
use crate::yaml::{self, Schemas};

/// What a repository is called while helm works on it, unless the user has added it under a name.
const OWN_ALIAS: &str = "wavelint";

/// A line of `helm repo list` or `helm search repo`.
#[derive(Deserialize)]
struct Listed {
    name: String,
    #[serde(default)]
    url: String,
    #[serde(default)]
    version: String,
}

/// Whose list of repositories helm works with.
#[derive(Clone, Copy, PartialEq, Eq)]
enum RepositoryList {
    /// It has the user's credentials, and is only read.
    Users,
    Scratch,
}

/// The target folder becomes the chart's folder.
pub fn fetch(
    attempt: &Attempt,
    repository: &str,
    name: &str,
    version: &str,
) -> Result<(), FetchFailure> {
    if name
        .split(['/', '\\'])
        .any(|part| part.is_empty() || part.starts_with('.'))
    {
        return Err(FetchFailure::InvalidAddress);
    }
    if Url::parse(repository).is_http() {
        pull_from_index(attempt, repository, name, version)?;
    } else {
        let reference = format!("{repository}/{name}");
        let is_for_helm = constraint::is_range(version) || is_at_least(version, "0.0.0").is_some();
        // Helm comes first, since it has the user's keychain.
        match is_for_helm.then(|| pull_from_registry(attempt, &reference, version)) {
            Some(Ok(())) => {}
            None | Some(Err(FetchFailure::Unknown(_) | FetchFailure::NotFound))
                if reference.starts_with("oci://") =>
            {
                let layer = artifact::fetch(attempt, &reference, version)?;
                return unpack(
                    &layer.bytes[..],
                    attempt.target,
                    attempt.limits.max_bytes,
                    layer.is_chart,
                );
            }
            other => other.unwrap_or(Err(FetchFailure::InvalidAddress))?,
        }
    }
    let mut files = attempt
        .scratch
        .read_dir()?
        .flatten()
        .map(|entry| entry.path());
    let archive = files
        .find(|file| has_extension(file, "tgz"))
        .ok_or(FetchFailure::InvalidContent)?;
    unpack(
        File::open(archive)?,
        attempt.target,
        attempt.limits.max_bytes,
        true,
    )
}

fn helm(
    attempt: &Attempt,
    list: RepositoryList,
    arguments: &[&str],
) -> Result<Vec<u8>, FetchFailure> {
    let helm = find_on_path("helm").ok_or(FetchFailure::MissingTool("helm"))?;
    let mut command = crate::programs::helm::command(&helm, attempt.scratch);
    for cache in ["HELM_REPOSITORY_CACHE", "HELM_CONTENT_CACHE"] {
        command.env(cache, attempt.scratch.join("cache"));
    }
    if list == RepositoryList::Scratch {
        command.env(
            "HELM_REPOSITORY_CONFIG",
            attempt.scratch.join("repositories.yaml"),
        );
    }
    command.args(arguments);
    attempt.run("helm", command)
}

fn pull_from_registry(
    attempt: &Attempt,
    reference: &str,
    version: &str,
) -> Result<(), FetchFailure> {
    if !reference.starts_with("oci://") {
        return Err(FetchFailure::InvalidAddress);
    }
    let version = format!("--version={version}");
    let pull = |plain: &str| {
        helm(
            attempt,
            RepositoryList::Scratch,
            &["pull", &version, plain, "--", reference],
        )
        .map(drop)
    };
    let over_tls = pull("--plain-http=false");
    if Url::parse(reference).is_on_this_machine()
        && matches!(over_tls, Err(FetchFailure::Unknown(_)))
    {
        return pull("--plain-http=true");
    }
    over_tls
}

/// The index is read first, because it may name another host for the chart itself.
fn pull_from_index(
    attempt: &Attempt,
    repository: &str,
    name: &str,
    range: &str,
) -> Result<(), FetchFailure> {
    let (list, alias) = load_index(attempt, repository)?;
    let chart = format!("{alias}/{name}");
    let search = [
        "search",
        "repo",
        "--output=json",
        &format!("--version={range}"),
        "--",
        &chart,
    ];
    let found: Vec<Listed> =
        serde_json::from_slice(&helm(attempt, list, &search)?).unwrap_or_default();
    let version = found
        .into_iter()
        .find(|found| found.name == chart)
        .ok_or(FetchFailure::NotFound)?
        .version;

    let index = attempt
        .scratch
        .join("cache")
        .join(format!("{alias}-index.yaml"));
    let link = link_in_index(&index, name, &version).ok_or(FetchFailure::InvalidContent)?;
    let written = url::join(&format!("{repository}/"), &link);
    let mirrored = attempt
        .downloads
        .mirror_of(&written)
        .filter(|_| !written.starts_with(repository));
    let address = mirrored.as_ref().unwrap_or(&written);
    attempt.check_address(address)?;
    if address.starts_with("oci://") {
        pull_from_registry(
            attempt,
            address
                .strip_suffix(&format!(":{version}"))
                .unwrap_or(address),
            &version,
        )
    } else if mirrored.is_some() {
        helm(attempt, list, &["pull", "--", address]).map(drop)
    } else {
        helm(
            attempt,
            list,
            &["pull", &format!("--version={version}"), "--", &chart],
        )
        .map(drop)
    }
}

/// Downloads a repository's index into the scratch folder, and returns the name that helm knows it by.
fn load_index(
    attempt: &Attempt,
    repository: &str,
) -> Result<(RepositoryList, String), FetchFailure> {
    // Helm fails if the user has added no repository.
    let listing = helm(
        attempt,
        RepositoryList::Users,
        &["repo", "list", "--output=json"],
    )
    .unwrap_or_default();
    let added: Vec<Listed> = serde_json::from_slice(&listing).unwrap_or_default();
    let Some(own) = added
        .into_iter()
        .find(|added| added.url.trim_end_matches('/') == repository)
    else {
        helm(
            attempt,
            RepositoryList::Scratch,
            &["repo", "add", "--", OWN_ALIAS, repository],
        )?;
        return Ok((RepositoryList::Scratch, OWN_ALIAS.into()));
    };
    let printed = helm(
        attempt,
        RepositoryList::Users,
        &["repo", "update", "--", &own.name],
    )?;
    // Some versions of helm succeed whether or not they got the index.
    if !attempt
        .scratch
        .join("cache")
        .join(format!("{}-index.yaml", own.name))
        .exists()
    {
        return Err(FetchFailure::of_tool(
            "helm",
            &String::from_utf8_lossy(&printed),
        ));
    }
    Ok((RepositoryList::Users, own.name))
}

fn link_in_index(index: &Path, name: &str, version: &str) -> Option<String> {
    let documents = yaml::parse_text(fs::read_to_string(index).ok()?, Schemas::Keep).ok()?;
    let mut releases = documents.first()?.root().get("entries").get(name).items();
    let release = releases.find(|release| release.get("version").is(version))?;
    release.get("urls").texts().next().map(String::from)
}

/// Writes the regular files of an archive below `target`. Those of a chart go without the folder that holds them all.
fn unpack(
    archive: impl Read,
    target: &Path,
    max_bytes: u64,
    is_chart: bool,
) -> Result<(), FetchFailure> {
    let mut room = max_bytes;
    let files = chart_archive::files(archive, &mut room).map_err(|error| match error.kind() {
        io::ErrorKind::FileTooLarge => FetchFailure::TooLarge,
        _ => FetchFailure::InvalidContent,
    })?;
    for (written, bytes) in files {
        if !written
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        {
            return Err(FetchFailure::InvalidContent);
        }
        let file = target.join(
            written
                .iter()
                .skip(usize::from(is_chart))
                .collect::<PathBuf>(),
        );
        if file != target {
            fs::create_dir_all(file.parent().unwrap_or(target))?;
            fs::write(file, bytes)?;
        }
    }
    if !is_chart || target.join("Chart.yaml").is_file() {
        Ok(())
    } else {
        Err(FetchFailure::InvalidContent)
    }
}

#[cfg(test)]
mod tests {
    use tar::EntryType;

    use super::*;

    fn packed(name: &str, kind: EntryType, size: usize) -> Vec<u8> {
        let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(
            Vec::new(),
            flate2::Compression::fast(),
        ));
        for (name, kind, size) in [
            ("shop/Chart.yaml", EntryType::Regular, 1),
            (name, kind, size),
        ] {
            let mut header = tar::Header::new_old();
            header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
            header.set_entry_type(kind);
            header.set_size(size as u64);
            header.set_cksum();
            archive.append(&header, &vec![b'x'; size][..]).unwrap();
        }
        archive.into_inner().unwrap().finish().unwrap()
    }

    #[test]
    fn an_archive_gives_only_regular_files_inside_its_folder() {
        let table = [
            ("shop/templates/a.yaml", EntryType::Regular, 10, Ok(2)),
            ("shop/link", EntryType::Symlink, 0, Ok(1)),
            (
                "shop/../../out",
                EntryType::Regular,
                10,
                Err(FetchFailure::InvalidContent),
            ),
            (
                "/shop/out",
                EntryType::Regular,
                10,
                Err(FetchFailure::InvalidContent),
            ),
            (
                "shop/large",
                EntryType::Regular,
                10_000,
                Err(FetchFailure::TooLarge),
            ),
        ];
        for (name, kind, size, wanted) in table {
            let target = tempfile::tempdir().unwrap();
            let result = unpack(&packed(name, kind, size)[..], target.path(), 5_000, true);
            assert_eq!(
                result.map(|()| target.path().read_dir().unwrap().count()),
                wanted,
                "{name}"
            );
        }
    }
}
