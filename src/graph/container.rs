//! What a running container sees: its variables, its mounted files and its arguments.

use crate::knowledge::Knowledge;
use crate::knowledge::template::{Found, Path, Scope};
use crate::kube::Resource;
use crate::kube::pod::Pod;
use crate::shell::{self, UNKNOWN};
use crate::yaml::Node;

/// Reads ConfigMaps in view and never a Secret, so that no Secret value can reach a report.
#[derive(Clone, Copy)]
pub struct ContainerView<'e> {
    pub knowledge: &'e Knowledge,
    pub resource: &'e Resource,
    /// Sorted by key.
    pub neighbours: &'e [Resource],
    pub pod: Pod<'e>,
    pub container: Node<'e>,
}

impl<'e> ContainerView<'e> {
    fn config_map(&self, name: Node) -> Option<Node<'e>> {
        let key = self.resource.key.sibling("", "ConfigMap", name.filled()?);
        Some(Resource::find(self.neighbours, &key)?.at("data"))
    }

    /// The entry of `env` that sets a variable.
    pub fn entry(&self, name: &str) -> Option<Node<'e>> {
        self.container
            .get("env")
            .items()
            .filter(|entry| entry.get("name").is(name))
            .last()
    }

    pub fn variable_names(&self) -> impl Iterator<Item = &'e str> {
        let maps = self
            .container
            .get("envFrom")
            .items()
            .filter_map(|source| self.config_map(source.at("configMapRef.name")));
        let own = self
            .container
            .get("env")
            .items()
            .map(|entry| entry.get("name"));
        own.chain(maps.flat_map(Node::entries).map(|(key, _)| key))
            .map(Node::str)
    }

    /// None if unset; [`UNKNOWN`] if it is set from something out of view.
    pub fn value(&self, name: &str) -> Option<&'e str> {
        let Some(entry) = self.entry(name) else {
            let from = |source: Node<'e>| {
                let key = name.strip_prefix(source.get("prefix").str())?;
                self.config_map(source.at("configMapRef.name"))?
                    .get(key)
                    .text()
            };
            return self
                .container
                .get("envFrom")
                .items()
                .filter_map(from)
                .last();
        };
        let source = entry.get("valueFrom");
        let reference = source.get("configMapKeyRef");
        match self.config_map(reference.get("name")) {
            _ if source.is_null() => Some(entry.get("value").str()),
            Some(data) => data.get(reference.get("key").str()).text(),
            None if source.at("fieldRef.fieldPath").is("metadata.namespace")
                && !self.resource.key.namespace.is_empty() =>
            {
                Some(self.resource.key.namespace.as_str())
            }
            None => Some(UNKNOWN),
        }
    }

    /// `command` and `args`, with `$(NAME)` replaced as the kubelet does.
    pub fn command_line(&self) -> Vec<String> {
        let words = self
            .container
            .get("command")
            .texts()
            .chain(self.container.get("args").texts());
        words.map(|word| self.substituted(word)).collect()
    }

    fn substituted(&self, word: &str) -> String {
        let mut pieces = word.split("$(");
        let mut text = pieces.next().unwrap_or("").to_string();
        for piece in pieces {
            match piece
                .split_once(')')
                .and_then(|(name, rest)| Some((self.value(name)?, rest)))
            {
                // `$$(` is the escape for a literal `$(`.
                _ if text.ends_with('$') => text.extend(["(", piece]),
                Some((value, rest)) if text.len() < 1 << 20 => text.extend([value, rest]),
                _ => text.extend(["$(", piece]),
            }
        }
        text
    }
}

impl shell::Container for ContainerView<'_> {
    fn variable(&self, name: &str) -> Option<String> {
        self.value(name).map(|value| self.substituted(value))
    }

    fn file(&self, path: &str) -> Option<&str> {
        self.container
            .get("volumeMounts")
            .items()
            .find_map(|mount| {
                let file = match path
                    .strip_prefix(mount.get("mountPath").filled()?.trim_end_matches('/'))?
                {
                    "" => mount.get("subPath").filled()?,
                    below => below.strip_prefix('/')?,
                };
                let volume = self
                    .pod
                    .volumes()
                    .find(|volume| volume.get("name").is(mount.get("name").str()))?;
                std::iter::once(volume)
                    .chain(volume.at("projected.sources").items())
                    .find_map(|source| {
                        let renamed = source
                            .at("configMap.items")
                            .items()
                            .find(|item| item.get("path").is(file));
                        self.config_map(source.at("configMap.name"))?
                            .get(renamed.map_or(file, |item| item.get("key").str()))
                            .text()
                    })
            })
    }

    fn is_wrapper(&self, program: &str) -> bool {
        self.knowledge.tools_named(program).any(|tool| tool.wraps)
    }
}

/// A command line taken apart. As a scope it answers to `--flag`, `1`, `@` and `$VARIABLE`.
#[derive(Clone)]
pub struct Arguments<'a> {
    pub operands: Vec<&'a str>,
    flags: Vec<(&'a str, &'a str)>,
    environment: &'a ContainerView<'a>,
}

impl<'a> Arguments<'a> {
    /// `value_flags` are the options that take the next word as their value.
    pub fn parse(
        words: &'a [String],
        value_flags: &[impl AsRef<str>],
        environment: &'a ContainerView<'a>,
    ) -> Self {
        let takes_value = |flag: &str| value_flags.iter().any(|known| known.as_ref() == flag);
        let (mut operands, mut flags) = (Vec::new(), Vec::new());
        let mut words = words
            .iter()
            .map(String::as_str)
            .take_while(|word| *word != "--");
        while let Some(word) = words.next() {
            let is_cluster = !word.starts_with("--") && word.len() > 2 && word.is_ascii();
            match word.split_once('=') {
                _ if !word.starts_with('-') || word == "-" => operands.push(word),
                _ if takes_value(word) => flags.push((word, words.next().unwrap_or(""))),
                Some(pair) => flags.push(pair),
                None if is_cluster && takes_value(&word[..2]) => flags.push(word.split_at(2)),
                // `-zw 3`: the last letter takes the value.
                None if is_cluster && takes_value(&format!("-{}", &word[word.len() - 1..])) => {
                    words.next();
                }
                None => flags.push((word, "true")),
            }
        }
        Self {
            operands,
            flags,
            environment,
        }
    }

    pub fn flag(&self, names: &[&str]) -> Option<&'a str> {
        self.flags
            .iter()
            .rfind(|(name, _)| names.contains(name))
            .map(|(_, value)| *value)
    }
}

impl Scope for Arguments<'_> {
    fn find(&self, path: &Path) -> Vec<Found<'_>> {
        let texts: Vec<&str> = match (path.text.as_str(), path.text.parse::<usize>()) {
            (_, Ok(position)) => self
                .operands
                .get(position.wrapping_sub(1))
                .copied()
                .into_iter()
                .collect(),
            ("@", _) => self.operands.clone(),
            (name, _) if name.starts_with('$') => {
                self.environment.value(&name[1..]).into_iter().collect()
            }
            (flag, _) => self
                .flags
                .iter()
                .filter(|(name, _)| *name == flag)
                .map(|(_, value)| *value)
                .collect(),
        };
        texts
            .into_iter()
            .map(|text| Found {
                text: text.into(),
                offset: None,
            })
            .collect()
    }
}
