//! The addresses of remote bases, files and repositories, as manifests write them.

/// Whether a reference that is no local path has the form of a URL or of a git address.
pub fn is_remote(reference: &str) -> bool {
    let host = reference.split('/').next().unwrap_or("");
    let has_host = reference.contains('/') && !host.starts_with('.') && host.contains('.');
    has_host || host.contains([':', '@']) || reference.contains("?ref=")
}

pub fn is_local_file(url: &str) -> bool {
    url.to_lowercase()
        .trim_start_matches("git::")
        .starts_with("file:")
}

/// Kustomize hands the values of a git base's query to git as they are.
pub fn has_flag_in_query(url: &str) -> bool {
    let (_, query) = url.split_once('?').unwrap_or_default();
    query.contains("=-") || query.to_lowercase().contains("=%2d")
}

/// The address without its user and its query, either of which may hold a credential.
pub fn shown(url: &str) -> String {
    let without_query = url.split('?').next().unwrap_or("");
    without_query.rsplit('@').next().unwrap_or("").into()
}
