//! The addresses of remote charts, files and git repositories, as manifests write them.

/// An address, taken apart. It may be a URL, or `user@host:path` as git takes it.
#[derive(Clone, Copy)]
pub struct Url<'a> {
    /// Empty where there is none.
    pub scheme: &'a str,
    /// The host with its port, and without the user.
    pub authority: &'a str,
    /// Without a slash at its start.
    pub path: &'a str,
    pub query: &'a str,
}

impl<'a> Url<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (address, query) = text.split_once('?').unwrap_or((text, ""));
        let (scheme, rest) = address.split_once("://").unwrap_or(("", address));
        let before_path = rest.split('/').next().unwrap_or("");
        let after_user = before_path.rfind('@').map_or(0, |at| at + 1);
        let is_scp = scheme.is_empty() && after_user > 0 && before_path[after_user..].contains(':');
        let rest = &rest[after_user..];
        let (authority, path) = rest
            .split_once(if is_scp { ':' } else { '/' })
            .unwrap_or((rest, ""));
        Self {
            scheme,
            authority,
            path,
            query,
        }
    }

    /// In lower case. None if it has a character by which another program could take it for another host.
    pub fn host(self) -> Option<String> {
        let without_port = match self.authority.rsplit_once(':') {
            Some((host, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => host,
            _ => self.authority,
        };
        let is_plain = |c: char| c.is_ascii_alphanumeric() || ".-_[]:".contains(c);
        let is_host = without_port.chars().all(is_plain) && !without_port.starts_with('-');
        (is_host && !without_port.is_empty()).then(|| without_port.to_lowercase())
    }

    /// The host and the path. The user and the query are left out, since either may hold a credential.
    pub fn shown(self) -> String {
        let address = format!("{}/{}", self.authority, self.path);
        // A password with a slash in it ends up in the path.
        let may_have_password = self.host().is_none() || self.authority.contains(':');
        let shown = match address.rsplit_once('@') {
            Some((_, rest)) if may_have_password => rest,
            _ => &address,
        };
        shown.trim_end_matches('/').into()
    }

    pub fn query_value(self, name: &str) -> Option<&'a str> {
        let mut pairs = self
            .query
            .split('&')
            .filter_map(|pair| pair.split_once('='));
        pairs.find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    pub fn is_http(self) -> bool {
        self.scheme.eq_ignore_ascii_case("http") || self.scheme.eq_ignore_ascii_case("https")
    }

    /// As for Docker, a registry there need not have TLS.
    pub fn is_on_this_machine(self) -> bool {
        matches!(
            self.host().as_deref(),
            Some("127.0.0.1" | "localhost" | "[::1]")
        )
    }
}

/// Where a link on the page at `base` leads.
pub fn join(base: &str, link: &str) -> String {
    let page = base.split('?').next().unwrap_or(base);
    let (scheme, rest) = page.split_once("://").unwrap_or(("https", page));
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    if link
        .split('?')
        .next()
        .is_some_and(|address| address.contains("://"))
    {
        link.into()
    } else if link.starts_with("//") {
        format!("{scheme}:{link}")
    } else if link.starts_with('/') {
        format!("{scheme}://{authority}{link}")
    } else {
        let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
        format!("{scheme}://{authority}/{folder}{link}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_a_host_and_is_shown_without_credentials() {
        let table = [
            (
                "https://Git.example.com:8443/a/b.git",
                Some("git.example.com"),
                "Git.example.com:8443/a/b.git",
            ),
            (
                "https://robot:p@ss@example.com/a?token=1",
                Some("example.com"),
                "example.com/a",
            ),
            (
                "https://robot:p/ss@example.com/a",
                Some("robot:p"),
                "example.com/a",
            ),
            (
                "git@example.com:org/repo.git",
                Some("example.com"),
                "example.com/org/repo.git",
            ),
            (
                "example.com/charts/",
                Some("example.com"),
                "example.com/charts",
            ),
            (
                "https://cdn.example.com/pkg@1.2.3/a.yaml",
                Some("cdn.example.com"),
                "cdn.example.com/pkg@1.2.3/a.yaml",
            ),
            ("ssh://-oProxyCommand/x", None, "-oProxyCommand/x"),
            ("https://a%2eb/x", None, "a%2eb/x"),
        ];
        for (text, host, shown) in table {
            let url = Url::parse(text);
            assert_eq!(
                (url.host().as_deref(), url.shown().as_str()),
                (host, shown),
                "{text}"
            );
        }
    }

    #[test]
    fn a_link_is_joined_to_its_page() {
        let table = [
            ("b.tgz", "http://h/a/b.tgz"),
            ("/b?next=http://x", "http://h/b?next=http://x"),
            ("//other/b", "http://other/b"),
            ("oci://other/b", "oci://other/b"),
        ];
        for (link, joined) in table {
            assert_eq!(join("http://h/a/index.yaml?x=1", link), joined);
        }
    }
}
