//! What a repository refers to and does not hold: charts, git repositories and files.

use std::fmt;

use serde_json::Value;

use super::constraint;
use super::url::Url;
use crate::kube::Spot;

/// One thing to download. Its address may hold a credential, so it is only ever printed through `Display`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Remote {
    Chart {
        repository: String,
        name: String,
        version: String,
    },
    Git {
        url: String,
        revision: String,
    },
    File {
        url: String,
    },
}

impl Remote {
    /// A repository without a scheme is an OCI registry, and no version is the newest.
    pub fn chart(repository: &str, name: &str, version: &str) -> Self {
        let scheme = if repository.contains("://") {
            ""
        } else {
            "oci://"
        };
        Self::Chart {
            repository: format!("{scheme}{}", repository.trim_end_matches('/')),
            name: name.into(),
            version: if version.is_empty() { "*" } else { version }.into(),
        }
    }

    pub fn git(url: &str, revision: &str) -> Self {
        Self::Git {
            url: url.trim_end_matches('/').into(),
            revision: if revision.is_empty() {
                "HEAD"
            } else {
                revision
            }
            .into(),
        }
    }

    pub fn url(&self) -> &str {
        match self {
            Self::Chart {
                repository: url, ..
            }
            | Self::Git { url, .. }
            | Self::File { url } => url,
        }
    }

    /// The same thing at another address.
    pub fn at(&self, address: String) -> Self {
        let mut moved = self.clone();
        let (Self::Chart {
            repository: url, ..
        }
        | Self::Git { url, .. }
        | Self::File { url }) = &mut moved;
        *url = address;
        moved
    }

    /// The version of a chart, the revision of a repository, or the part of a file's URL that looks like either.
    pub fn version(&self) -> Option<&str> {
        match self {
            Self::Chart { version, .. } => Some(version.trim_start_matches('=')),
            Self::Git { revision, .. } => Some(revision),
            Self::File { url } => {
                let url = Url::parse(url);
                url.path
                    .split('/')
                    .chain(url.query_value("ref"))
                    .find(|part| names_one_release(part))
            }
        }
    }

    /// Whether both are the same chart, repository or file, in any version and from any mirror.
    pub fn is_like(&self, other: &Self) -> bool {
        self.short_name() == other.short_name()
    }

    fn short_name(&self) -> &str {
        match self {
            Self::Chart { name, .. } => name,
            Self::Git { url, .. } | Self::File { url } => {
                let path = Url::parse(url).path;
                path.rsplit('/')
                    .next()
                    .unwrap_or(path)
                    .trim_end_matches(".git")
            }
        }
    }

    /// Whether it is taken never to change. A tag such as `stable` moves, so only the form of the version counts.
    pub fn is_pinned(&self) -> bool {
        self.version().is_some_and(names_one_release)
    }
}

pub fn is_commit(text: &str) -> bool {
    (7..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Compares the numbers in two versions or image tags, such as `v1.2.3` and `stable-1.2.3-slim`. None if one has none.
pub fn is_at_least(version: &str, other: &str) -> Option<bool> {
    let parsed = |text: &str| {
        let mut parts = text.split('-').map(|part| part.trim_start_matches('v'));
        parts.find_map(|part| semver::Version::parse(part).ok())
    };
    Some(parsed(version)? >= parsed(other)?)
}

/// Whether the text is a commit, or holds three numbers with dots between them.
fn names_one_release(text: &str) -> bool {
    let mut runs = text.split(|character: char| !character.is_ascii_digit() && character != '.');
    let has_three_numbers =
        runs.any(|run| run.split('.').filter(|number| !number.is_empty()).count() >= 3);
    (is_commit(text.trim_start_matches("sha256:")) && text.len() >= 12)
        || (has_three_numbers && !constraint::is_range(text))
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let address = Url::parse(self.url()).shown();
        match self {
            Self::Chart { name, version, .. } => write!(f, "the chart {name} {version}"),
            Self::Git { revision, .. } => {
                write!(f, "{} at {revision}", address.trim_end_matches(".git"))
            }
            Self::File { .. } => f.write_str(&address),
        }
    }
}

/// A place where a unit takes manifests from a remote source.
#[derive(Clone)]
pub struct RemoteUse {
    pub remote: Remote,
    /// The folder in a git repository.
    pub path: String,
    /// The version or URL in the user's files.
    pub spot: Spot,
    pub is_read: bool,
    /// The values that the user gives a chart. None if some of them cannot be read.
    pub values: Option<Value>,
    /// Whether helm is asked for the `crds` folder of a chart.
    pub includes_crd_folder: bool,
    /// The namespace of a chart's release, where a kustomization gives one in place of the destination.
    pub namespace: Option<String>,
}

impl RemoteUse {
    /// A use that has not been read, and gives no values.
    pub fn new(remote: Remote, path: &str, spot: Spot) -> Self {
        Self {
            remote,
            path: path.into(),
            spot,
            is_read: false,
            values: Some(Value::Null),
            includes_crd_folder: true,
            namespace: None,
        }
    }

    /// `host/path` in lower case, the same for every way of writing it. A chart's name is the last part.
    pub fn address(&self) -> String {
        let start = Url::parse(self.remote.url()).shown();
        let end = match &self.remote {
            Remote::Chart { name, .. } => name,
            _ => &self.path,
        };
        let whole = format!("{}/{end}", start.trim_end_matches(".git")).to_lowercase();
        let parts: Vec<&str> = whole
            .split('/')
            .filter(|part| !matches!(*part, "" | "."))
            .collect();
        parts.join("/")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_release_or_commit_is_pinned() {
        let file = |url: &str| Remote::File { url: url.into() };
        let table = [
            (Remote::chart("h", "c", "1.2.3"), true),
            (Remote::chart("h", "c", "v1.2.3-rc.1"), true),
            (Remote::chart("h", "c", "1.2"), false),
            (Remote::chart("h", "c", "^1.2.3"), false),
            (Remote::chart("h", "c", "1.2.x"), false),
            (Remote::chart("h", "c", ">=1.2.3 <2.0.0"), false),
            (Remote::chart("h", "c", ""), false),
            (Remote::git("h", "shop-1.2.3"), true),
            (Remote::git("h", &"a1".repeat(20)), true),
            (Remote::git("h", "stable"), false),
            (Remote::git("h", "release-2.12"), false),
            (Remote::git("h", "20240101"), false),
            (file("https://h/v2.12.3/install.yaml"), true),
            (file("http://127.0.0.1:80/stable/install.yaml"), false),
        ];
        for (remote, is_pinned) in table {
            assert_eq!(remote.is_pinned(), is_pinned, "{remote}");
        }
    }
}
