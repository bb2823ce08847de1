//! What a running container sees: its variables, its mounted files and its command line.

use super::context::ResourceContext;
use crate::kube::Resource;
use crate::kube::pod::{Pod, split_image};
use crate::shell::{self, UNKNOWN};
use crate::yaml::Node;

/// Variables can refer to one another, so one word could otherwise grow without bound.
const MAX_WORD_BYTES: usize = 1 << 20;

/// One container of a pod, with what is needed to work out its variables and files.
///
/// It reads the unit's ConfigMaps and never a Secret, so no Secret value can reach a report.
#[derive(Clone, Copy)]
pub struct ContainerView<'c> {
    pub context: ResourceContext<'c>,
    pub pod: Pod<'c>,
    pub container: Node<'c>,
}

impl<'c> ContainerView<'c> {
    pub fn resource(&self) -> &'c Resource {
        self.context.resource
    }

    /// Its image without the tag.
    pub fn image_repository(&self) -> &'c str {
        split_image(self.container.get("image").str()).0
    }

    pub fn is_init(&self) -> bool {
        let mut init_containers = self.pod.init_containers();
        init_containers.any(|init| init.index() == self.container.index())
    }

    /// Through a YAML alias, one container can be both a main and an init container.
    pub fn is_main(&self) -> bool {
        let mut containers = self.pod.containers();
        containers.any(|main| main.index() == self.container.index())
    }

    /// The item of `env` that sets a variable.
    pub fn env_item(&self, name: &str) -> Option<Node<'c>> {
        let items = self.container.get("env").items();
        items.filter(|item| item.get("name").is(name)).last()
    }

    pub fn variable_names(&self) -> Vec<&'c str> {
        let items = self.container.get("env").items();
        let mut names: Vec<_> = items.map(|item| item.get("name").str()).collect();
        for source in self.container.get("envFrom").items() {
            if let Some(data) = self.config_map_data(source.at("configMapRef.name")) {
                names.extend(data.entries().map(|(key, _)| key.str()));
            }
        }
        names
    }

    /// None if the variable is unset, and [`UNKNOWN`] if it is set from something that is not in the input.
    pub fn value(&self, name: &str) -> Option<&'c str> {
        let Some(item) = self.env_item(name) else {
            return self.value_from_env_sources(name);
        };
        let source = item.get("valueFrom");
        if source.is_null() {
            return Some(item.get("value").str());
        }
        let reference = source.get("configMapKeyRef");
        if let Some(data) = self.config_map_data(reference.get("name")) {
            return data.get(reference.get("key").str()).text();
        }
        let namespace = self.resource().key.namespace;
        if source.at("fieldRef.fieldPath").is("metadata.namespace") && !namespace.is_empty() {
            return Some(namespace.as_str());
        }
        Some(UNKNOWN)
    }

    fn value_from_env_sources(&self, name: &str) -> Option<&'c str> {
        let value_from = |source: Node<'c>| {
            let key = name.strip_prefix(source.get("prefix").str())?;
            let data = self.config_map_data(source.at("configMapRef.name"))?;
            data.get(key).text()
        };
        let sources = self.container.get("envFrom").items();
        sources.filter_map(value_from).last()
    }

    fn config_map_data(&self, name: Node) -> Option<Node<'c>> {
        let key = self.resource().key.sibling("", "ConfigMap", name.filled()?);
        let config_map = Resource::find(self.context.neighbours, &key)?;
        Some(config_map.at("data"))
    }

    /// `command` and `args`, with `$(NAME)` replaced as the kubelet does.
    pub fn command_line(&self) -> Vec<String> {
        let command = self.container.get("command").texts();
        let words = command.chain(self.container.get("args").texts());
        words.map(|word| self.substituted(word)).collect()
    }

    fn substituted(&self, word: &str) -> String {
        let mut pieces = word.split("$(");
        let mut text = pieces.next().unwrap_or("").to_string();
        for piece in pieces {
            // `$$(` is the escape for a literal `$(`.
            if text.ends_with('$') {
                text.extend(["(", piece]);
            } else if let Some((name, rest)) = piece.split_once(')')
                && let Some(value) = self.value(name)
                && text.len() < MAX_WORD_BYTES
            {
                text.extend([value, rest]);
            } else {
                text.extend(["$(", piece]);
            }
        }
        text
    }

    /// The text of the file at `path`, if this mount brings it from a ConfigMap.
    fn mounted_file(&self, mount: Node, path: &str) -> Option<&'c str> {
        let mount_path = mount.get("mountPath").filled()?.trim_end_matches('/');
        let file = match path.strip_prefix(mount_path)? {
            "" => mount.get("subPath").filled()?,
            below => below.strip_prefix('/')?,
        };
        let name = mount.get("name").str();
        let volume = self
            .pod
            .volumes()
            .find(|volume| volume.get("name").is(name))?;
        let mut sources = std::iter::once(volume).chain(volume.at("projected.sources").items());
        sources.find_map(|source| {
            let mut items = source.at("configMap.items").items();
            let renamed = items.find(|item| item.get("path").is(file));
            let key = renamed.map_or(file, |item| item.get("key").str());
            self.config_map_data(source.at("configMap.name"))?
                .get(key)
                .text()
        })
    }
}

impl shell::Container for ContainerView<'_> {
    fn variable(&self, name: &str) -> Option<String> {
        self.value(name).map(|value| self.substituted(value))
    }

    fn file(&self, path: &str) -> Option<&str> {
        let mut mounts = self.container.get("volumeMounts").items();
        mounts.find_map(|mount| self.mounted_file(mount, path))
    }

    fn is_wrapper(&self, program: &str) -> bool {
        let mut tools = self.context.knowledge.tools_named(program);
        tools.any(|tool| tool.wraps)
    }
}
