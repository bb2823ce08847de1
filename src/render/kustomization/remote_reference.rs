//! What kustomize takes a reference for that is no path.

use super::references::Purpose;
use crate::argo::Remote;
use crate::argo::url::Url;

/// The hosts at which a URL is a git repository even if nothing else says so.
const GIT_HOSTS: [&str; 3] = ["github.com", "gitlab.com", "bitbucket.org"];

/// A remote file, or a git repository and a folder in it. None for a local path.
pub fn parse(text: &str, purpose: Purpose) -> Option<(Remote, String)> {
    let address = text.strip_prefix("git::").unwrap_or(text);
    let url = Url::parse(address);
    let first_part = address.split('/').next().unwrap_or("");
    let is_scp = url.scheme.is_empty() && first_part.contains('@') && first_part.contains(':');
    let lacks_scheme = url.scheme.is_empty()
        && !is_scp
        && (first_part == "github.com" || address.contains("?ref="));
    if url.is_http() && (purpose == Purpose::File || (address == text && is_file(url))) {
        return Some((Remote::File { url: text.into() }, String::new()));
    }
    if url.scheme.is_empty() && (purpose == Purpose::File || !(is_scp || lacks_scheme)) {
        return None;
    }

    let (repository_path, folder) = split_at_repository(url.path);
    let without_query = address.split('?').next().unwrap_or(address);
    let start = &without_query[..without_query.len() - url.path.len()];
    let scheme = if lacks_scheme { "https://" } else { "" };
    let revision = url
        .query_value("ref")
        .or(url.query_value("version"))
        .unwrap_or("");
    let revision = revision.replace("%2F", "/").replace("%2f", "/");
    Some((
        Remote::git(&format!("{scheme}{start}{repository_path}"), &revision),
        folder.trim_matches('/').into(),
    ))
}

/// Kustomize tries an HTTP URL as a file, and then as a git repository. Its form shows which will work.
fn is_file(url: Url) -> bool {
    let path = format!("/{}/", url.path);
    let is_download = [".yaml/", ".yml/", ".json/", "/raw/"]
        .iter()
        .any(|end| path.ends_with(end))
        || path.contains("/releases/download/");
    let has_git_mark = url.path.contains("//") || path.contains(".git/") || path.contains("/_git/");
    let is_at_git_host = url
        .host()
        .is_some_and(|host| GIT_HOSTS.contains(&host.as_str()));
    is_download || !(has_git_mark || is_at_git_host || url.query_value("ref").is_some())
}

/// The path of the repository, and the rest.
fn split_at_repository(path: &str) -> (&str, &str) {
    let after_parts = |start: usize, count: usize| {
        let slash = path[start..].match_indices('/').nth(count - 1);
        slash.map_or(path.len(), |(position, _)| start + position)
    };
    let end = if let Some(mark) = path.find("_git/") {
        after_parts(mark, 2)
    } else if let Some(mark) = path.find("//") {
        mark
    } else if let Some(mark) = format!("{path}/").find(".git/") {
        mark + ".git".len()
    } else {
        after_parts(0, 2)
    };
    path.split_at(end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_is_a_path_a_file_or_a_folder_in_git() {
        let table = [
            ("../base", "path"),
            ("my.dir/web.yaml", "path"),
            ("https://h.example/v1/install.yaml?ref=x", "file"),
            ("https://h.example/install/latest?namespace=a", "file"),
            ("https://github.com/o/r/releases/download/v1/all", "file"),
            ("github.com/o/r/a/b?ref=v1", "https://github.com/o/r v1 a/b"),
            ("https://github.com/o/r", "https://github.com/o/r HEAD "),
            (
                "https://h.example/g/o/r//a/?timeout=9&ref=x%2Fy",
                "https://h.example/g/o/r x/y a",
            ),
            (
                "git::http://h.example:81/r.git/a?version=v2",
                "http://h.example:81/r.git v2 a",
            ),
            ("git@h.example:o/r.git//a", "git@h.example:o/r.git HEAD a"),
            (
                "ssh://git@h.example/o/r/a",
                "ssh://git@h.example/o/r HEAD a",
            ),
            (
                "https://h.example/o/p/_git/r/a",
                "https://h.example/o/p/_git/r HEAD a",
            ),
        ];
        for (text, wanted) in table {
            let found = match parse(text, Purpose::Resources) {
                None => "path".into(),
                Some((Remote::Git { url, revision }, folder)) => {
                    format!("{url} {revision} {folder}")
                }
                Some(_) => "file".into(),
            };
            assert_eq!(found, wanted, "{text}");
        }
    }
}
