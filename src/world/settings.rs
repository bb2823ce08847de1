//! What `argocd-cm` says.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::health::{HealthCheck, data_path};
use crate::argo::StandIns;
use crate::argo::application::GROUP;
use crate::kube::{Key, Resource};
use crate::text::wildcard;
use crate::yaml::{self, Document, Schemas};

pub struct ArgoSettings<'r> {
    /// One for each copy of the ConfigMap, as the overlays of one install give. Never empty.
    copies: Vec<BTreeMap<&'r str, &'r str>>,
    /// The first copy, unless the settings are assumed.
    pub config_map: Option<&'r Resource>,
    /// Those of each copy.
    health_checks: Vec<Vec<HealthCheck<'r>>>,
    /// They come from the values or patches of an install that was not read.
    pub is_assumed: bool,
}

impl<'r> ArgoSettings<'r> {
    /// From the units' `argocd-cm`, or else the live one, or else a stand-in's. None if there is none of those.
    pub fn find(
        resources: impl Iterator<Item = &'r Resource>,
        live: &'r [Resource],
        stand_ins: &'r StandIns,
    ) -> Option<Self> {
        let is_settings = |resource: &&Resource| {
            (resource.key.name == "argocd-cm" && resource.key.is("", "ConfigMap"))
                || resource.key.is(GROUP, "ArgoCD")
        };
        let mut config_maps: Vec<_> = resources.filter(is_settings).collect();
        if config_maps.is_empty() {
            config_maps.extend(live.iter().filter(is_settings));
        }
        let mut copies: Vec<BTreeMap<&str, &str>> = Vec::new();
        for config_map in &config_maps {
            let entries = config_map.at(data_path(config_map)).entries();
            copies.push(
                entries
                    .map(|(key, value)| (key.str(), value.str()))
                    .collect(),
            );
        }
        if copies.is_empty() {
            for install in stand_ins.unread_argo() {
                let entries = install.settings.as_ref()?.0.iter();
                copies.push(
                    entries
                        .map(|(key, value)| (key.as_str(), value.as_str()))
                        .collect(),
                );
            }
        }
        (!copies.is_empty()).then(|| Self {
            health_checks: copies
                .iter()
                .enumerate()
                .map(|(position, copy)| {
                    HealthCheck::all_in(copy, config_maps.get(position).copied())
                })
                .collect(),
            copies,
            config_map: config_maps.first().copied(),
            is_assumed: config_maps.is_empty(),
        })
    }

    pub fn health_checks(&self) -> impl Iterator<Item = &HealthCheck<'r>> {
        self.health_checks.iter().flatten()
    }

    /// The check for the key's kind in each copy that has one.
    pub fn checks_for(&self, key: &Key) -> impl Iterator<Item = &HealthCheck<'r>> {
        self.health_checks
            .iter()
            .filter_map(|checks| checks.iter().find(|check| check.is_for(key)))
    }

    pub fn has_check_for(&self, key: &Key) -> bool {
        self.checks_for(key).next().is_some()
    }

    /// Whether some customization that may ignore differences in the object holds one of the words.
    pub fn ignores_differences_in(&self, object: &Key, words: &[&str]) -> bool {
        let own_kind = format!("{}_{}", object.group, object.kind);
        let is_for_differences = |key: &str| {
            let kind = key.strip_prefix("resource.customizations.ignoreDifferences.");
            key == "resource.customizations"
                || kind.is_some_and(|kind| kind == "all" || wildcard(kind, &own_kind))
        };
        let mut entries = self.copies.iter().flatten();
        entries.any(|(key, value)| {
            is_for_differences(key) && words.iter().any(|word| value.contains(word))
        })
    }

    /// The customizations that say which differences to ignore in objects of this kind.
    pub fn ignore_rules(&self, object: &Key) -> Vec<Arc<Document>> {
        let own_kind = format!("{}_{}", object.group, object.kind);
        let is_for_kind = |key: &str| {
            let kind = key.strip_prefix("resource.customizations.ignoreDifferences.");
            kind.is_some_and(|kind| {
                kind == "all" || wildcard(kind, own_kind.trim_start_matches('_'))
            })
        };
        self.copies[0]
            .iter()
            .filter(|(key, _)| is_for_kind(key))
            .filter_map(|(_, value)| parsed_setting(value))
            .collect()
    }

    /// The key's value in each copy that has it.
    pub fn values(&self, key: &str) -> impl Iterator<Item = &'r str> {
        self.copies
            .iter()
            .filter_map(move |copy| copy.get(key).copied())
    }

    /// The key's value, if all copies agree on it.
    pub fn value(&self, key: &str) -> Option<&'r str> {
        let first = *self.copies[0].get(key)?;
        self.copies
            .iter()
            .all(|copy| copy.get(key) == Some(&first))
            .then_some(first)
    }
}

/// A value that is YAML. None if it is empty or not valid.
pub fn parsed_setting(value: &str) -> Option<Arc<Document>> {
    yaml::parse_text(value, Schemas::Keep)
        .ok()?
        .into_iter()
        .next()
}
