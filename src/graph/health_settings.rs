//! The health checks that `argocd-cm` adds to Argo CD's own.

use crate::argo::StandIns;
use crate::kube::{Key, Resource};
use crate::text::wildcard;
use crate::yaml::{self, Schemas};

#[derive(Debug)]
pub struct HealthSettings {
    /// `group/Kind`, with wildcards.
    patterns: Vec<String>,
    /// They come from the values or patches of an install that was not read.
    pub is_assumed: bool,
}

impl HealthSettings {
    /// From the units' `argocd-cm`, or else the live one, or else a stand-in's. None if there is none of those.
    pub fn find<'r>(
        resources: impl Iterator<Item = &'r Resource>,
        live: &'r [Resource],
        stand_ins: &StandIns,
    ) -> Option<Self> {
        let is_settings = |resource: &&Resource| {
            resource.key.name == "argocd-cm" && resource.key.is("", "ConfigMap")
        };
        let mut settings: Vec<_> = resources.filter(is_settings).collect();
        if settings.is_empty() {
            settings.extend(live.iter().filter(is_settings));
        }
        if !settings.is_empty() {
            let entries = settings
                .into_iter()
                .flat_map(|resource| resource.at("data").entries());
            return Some(Self::of(
                entries.map(|(key, value)| (key.str(), value.str())),
                false,
            ));
        }
        let data: Option<Vec<_>> = stand_ins
            .unread_argo()
            .map(|install| install.settings.as_ref())
            .collect();
        let entries = data
            .filter(|data| !data.is_empty())?
            .into_iter()
            .flat_map(|data| &data.0);
        Some(Self::of(
            entries.map(|(key, value)| (key.as_str(), value.as_str())),
            true,
        ))
    }

    /// Argo CD takes health checks from keys of their own, and from one key that holds them all as YAML.
    fn of<'d>(entries: impl Iterator<Item = (&'d str, &'d str)>, is_assumed: bool) -> Self {
        let mut patterns = Vec::new();
        for (key, value) in entries {
            if let Some(name) = key.strip_prefix("resource.customizations.health.") {
                patterns.push(name.replacen('_', "/", 1));
            } else if key == "resource.customizations" {
                for document in yaml::parse_text(value, Schemas::Keep).unwrap_or_default() {
                    let scripted = document
                        .root()
                        .entries()
                        .filter(|(_, overrides)| overrides.get("health.lua").filled().is_some());
                    patterns.extend(scripted.map(|(kind, _)| kind.str().to_string()));
                }
            }
        }
        Self {
            patterns,
            is_assumed,
        }
    }

    pub fn has_check_for(&self, key: &Key) -> bool {
        if self.patterns.is_empty() {
            return false;
        }
        let name = match key.group.as_str() {
            "" => key.kind.to_string(),
            group => format!("{group}/{}", key.kind),
        };
        self.patterns.iter().any(|pattern| wildcard(pattern, &name))
    }
}
