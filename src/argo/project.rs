//! What an AppProject permits, matched as Argo CD matches it.

use super::cluster::{Clusters, LOCAL_NAME, LOCAL_SERVER, is_local};
use crate::globs::{self, Dialect};
use crate::kube::{Key, Object};
use crate::yaml::Node;

/// An AppProject, followed by the global projects whose lists it inherits.
#[derive(Clone)]
pub struct Project<'d> {
    parts: Vec<&'d Object>,
}

/// A cluster by both of its names. None stands for one that the repository does not show.
#[derive(Clone, Copy)]
pub struct Destination<'d> {
    pub name: Option<&'d str>,
    pub server: Option<&'d str>,
}

impl<'d> Destination<'d> {
    /// `written` is an Application's `spec.destination`.
    pub fn of(written: Node<'d>, clusters: &'d Clusters) -> Self {
        let name = written.get("name").filled();
        let server = written.get("server").filled();
        let mut known = clusters.known.iter();
        match known.find(|cluster| name == Some(&cluster.name) || server == Some(&cluster.server)) {
            Some(cluster) => Self {
                name: Some(&cluster.name),
                server: cluster.readable_server(),
            },
            None if name == Some(LOCAL_NAME) => Self {
                name,
                server: Some(LOCAL_SERVER),
            },
            None if clusters.is_complete && server.is_some_and(is_local) => Self {
                name: Some(LOCAL_NAME),
                server,
            },
            None => Self { name, server },
        }
    }
}

impl<'d> Project<'d> {
    pub fn new(own: &'d Object, global: impl IntoIterator<Item = &'d Object>) -> Self {
        Self {
            parts: std::iter::once(own).chain(global).collect(),
        }
    }

    pub fn object(&self) -> &'d Object {
        self.parts[0]
    }

    /// Whether it inherits from no global project.
    pub fn is_alone(&self) -> bool {
        self.parts.len() == 1
    }

    /// Argo CD creates the project `default` with every permission, and a manifest that leaves a list out keeps that.
    fn keeps_default(&self, list: &str) -> bool {
        self.object().written.name == "default" && self.object().at("spec").entry(list).is_none()
    }

    fn list(&self, name: &str) -> Vec<Node<'d>> {
        let lists = self.parts.iter().map(|part| part.at("spec").get(name));
        lists.flat_map(Node::items).collect()
    }

    pub fn permits_source(&self, url: &str) -> bool {
        let url = normalized_name(url);
        let mut is_permitted = self.keeps_default("sourceRepos");
        for item in self.list("sourceRepos") {
            let denied = item.str().strip_prefix('!');
            let is_match = globs::matches(
                &normalized_name(denied.unwrap_or(item.str())),
                Dialect::Repository,
                &url,
            );
            if is_match && denied.is_some() {
                return false;
            }
            // A negated pattern permits all that it does not match.
            is_permitted |= is_match || denied.is_some();
        }
        is_permitted
    }

    /// A name or a server that is not known is taken to fit any pattern that is written.
    pub fn permits_destination(&self, cluster: Destination, namespace: &str) -> bool {
        let may_fit = |pattern: &str, value: Option<&str>| {
            value.map_or(!pattern.is_empty(), |value| fits(pattern, value))
        };
        let mut is_permitted = self.keeps_default("destinations");
        for item in self.list("destinations") {
            let name = item.get("name").str();
            let server = item.get("server").str();
            let namespaces = item.get("namespace").str();
            let name_fits = may_fit(name, cluster.name);
            let server_fits = may_fit(server, cluster.server);
            let namespace_fits = fits(namespaces, namespace);
            let is_denied = (!name_fits && name.starts_with('!'))
                || (!server_fits && server.starts_with('!') && namespace_fits)
                || (!namespace_fits
                    && namespaces.starts_with('!')
                    && cluster.server.is_some_and(|value| fits(server, value)));
            if (name_fits || server_fits) && namespace_fits {
                is_permitted = true;
            } else if is_denied {
                return false;
            }
        }
        is_permitted
    }

    /// The name of the list that refuses the object's kind, if one does.
    pub fn refusing_list(&self, key: &Key, is_namespaced: bool) -> Option<&'static str> {
        let (allowed, denied) = if is_namespaced {
            ("namespaceResourceWhitelist", "namespaceResourceBlacklist")
        } else {
            ("clusterResourceWhitelist", "clusterResourceBlacklist")
        };
        let is_listed = |list| {
            self.list(list)
                .into_iter()
                .any(|item| names_kind(item, key))
        };
        // Only the list of namespaced kinds allows everything where it is left out.
        let allows_all = is_namespaced
            && self.list(allowed).is_empty()
            && !self.object().at("spec").get(allowed).is_list();
        if !allows_all && !self.keeps_default(allowed) && !is_listed(allowed) {
            Some(allowed)
        } else {
            is_listed(denied).then_some(denied)
        }
    }
}

fn fits(pattern: &str, text: &str) -> bool {
    match pattern.strip_prefix('!') {
        Some(negated) => !globs::matches(negated, Dialect::Directory, text),
        None => globs::matches(pattern, Dialect::Directory, text),
    }
}

fn names_kind(item: Node, key: &Key) -> bool {
    let fits = |pattern: &str, text: &str| globs::matches(pattern, Dialect::GoPath, text);
    fits(item.get("group").str(), &key.group)
        && fits(item.get("kind").str(), &key.kind)
        && item
            .get("name")
            .filled()
            .is_none_or(|name| fits(name, &key.name))
}

/// An address as Argo CD compares it. HTTPS and SSH forms stay different, and so does a slash at the end.
fn normalized_name(url: &str) -> String {
    let mut url = url.trim().to_lowercase();
    if let Some(rest) = url.strip_prefix("ssh://") {
        url = rest.into();
    } else if url.contains('@') && !url.contains("://") {
        url = url.replacen(':', "/", 1);
    }
    url.strip_suffix(".git").unwrap_or(&url).into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kube::objects_of;
    use crate::yaml::{self, Schemas};

    fn project(spec: &str) -> Object {
        let text = format!(
            "{{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {{name: p}}, spec: \
             {{{spec}}}}}"
        );
        let documents = yaml::parse_text(&text, Schemas::Keep).unwrap();
        objects_of(&documents[0]).unwrap().remove(0)
    }

    #[test]
    fn sources_are_matched_by_normalized_address() {
        for (patterns, url, expected) in [
            ("'*'", "https://example.com/a/b.git", true),
            ("", "https://example.com/a/b.git", false),
            (
                "'https://example.com/A/B'",
                "https://example.com/a/b.git",
                true,
            ),
            (
                "'https://example.com/a/b'",
                "https://example.com/a/b/",
                false,
            ),
            (
                "'https://example.com/a/*'",
                "https://example.com/a/b.git",
                true,
            ),
            (
                "'https://example.com/*'",
                "https://example.com/a/b.git",
                false,
            ),
            (
                "'https://example.com/**'",
                "https://example.com/a/b/c.git",
                true,
            ),
            (
                "'https://example.com/a**'",
                "https://example.com/a/b.git",
                true,
            ),
            ("'**'", "https://example.com/a/b.git", true),
            (
                "'git@example.com:a/*'",
                "ssh://git@example.com/a/b.git",
                true,
            ),
            (
                "'git@example.com:a/*'",
                "https://example.com/a/b.git",
                false,
            ),
            (
                "'!https://example.com/a/*'",
                "https://example.com/c/d",
                true,
            ),
            (
                "'*', '!https://example.com/a/*'",
                "https://example.com/a/b",
                false,
            ),
        ] {
            let object = project(&format!("sourceRepos: [{patterns}]"));
            assert_eq!(
                Project::new(&object, []).permits_source(url),
                expected,
                "{url} in {patterns}"
            );
        }
    }

    #[test]
    fn destinations_are_matched_by_name_or_server() {
        let known = Destination {
            name: Some("east"),
            server: Some("https://east"),
        };
        let by_name = Destination {
            server: None,
            ..known
        };
        for (items, cluster, expected) in [
            ("{server: '*', namespace: 'sh*'}", known, true),
            ("{name: east, namespace: shop}", known, true),
            ("{server: 'https://west', namespace: shop}", known, false),
            ("{server: 'https://west', namespace: shop}", by_name, true),
            ("{name: west, namespace: shop}", by_name, false),
            ("{server: '*', namespace: '!kube-system'}", known, true),
            (
                "{server: '*', namespace: '*'}, {server: '*', namespace: '!shop'}",
                known,
                false,
            ),
            (
                "{server: '*', namespace: '*'}, {server: 'https://west', namespace: '!shop'}",
                known,
                true,
            ),
            (
                "{server: '*', namespace: '*'}, {server: '!https://east', namespace: '*'}",
                known,
                false,
            ),
            ("{server: '*', namespace: '{till,shop}'}", known, true),
        ] {
            let object = project(&format!("destinations: [{items}]"));
            assert_eq!(
                Project::new(&object, []).permits_destination(cluster, "shop"),
                expected,
                "{items}"
            );
        }
    }

    #[test]
    fn only_namespaced_kinds_are_allowed_by_default() {
        let key = Key::default().sibling("apps", "Widget", "blue");
        for (spec, is_namespaced, is_refused) in [
            ("", true, false),
            ("", false, true),
            ("namespaceResourceWhitelist: []", true, true),
            (
                "namespaceResourceWhitelist: [{group: '', kind: '*'}]",
                true,
                true,
            ),
            (
                "namespaceResourceBlacklist: [{group: '*', kind: 'Wid*'}]",
                true,
                true,
            ),
            (
                "clusterResourceWhitelist: [{group: apps, kind: Widget, name: 'b*'}]",
                false,
                false,
            ),
            (
                "clusterResourceWhitelist: [{group: apps, kind: Widget, name: red}]",
                false,
                true,
            ),
        ] {
            let object = project(spec);
            assert_eq!(
                Project::new(&object, [])
                    .refusing_list(&key, is_namespaced)
                    .is_some(),
                is_refused,
                "{spec}"
            );
        }
    }
}
