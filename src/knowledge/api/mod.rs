//! The schemas of kinds: from the table in `rules/api/`, or from a CRD.

mod schema;

use std::sync::{Arc, LazyLock, OnceLock};

use foldhash::HashMap;

use crate::kube::Object;
use crate::memo::Memo;
use crate::yaml::Document;

pub use schema::{Assigned, Choice, Combination, Expression, Format, OtherFields, Schema, Sort};

/// Each type as JSON, which is parsed when it is first needed.
static TABLE: LazyLock<HashMap<&str, (&str, OnceLock<Schema>)>> = LazyLock::new(|| {
    let lines = include_str!(concat!(env!("OUT_DIR"), "/api.txt")).lines();
    lines
        .filter_map(|line| line.split_once('\t'))
        .map(|(name, json)| (name, (json, OnceLock::new())))
        .collect()
});

static ANY: LazyLock<Schema> = LazyLock::new(Schema::default);

impl Schema {
    pub fn any() -> &'static Self {
        &ANY
    }

    /// A type such as `core.Probe`.
    pub fn named(name: &str) -> Option<&'static Self> {
        let (json, parsed) = TABLE.get(name)?;
        Some(parsed.get_or_init(|| serde_json::from_str(json).expect("a test reads every type")))
    }

    /// That of one of Kubernetes' or Argo CD's own kinds.
    pub fn built_in(object: &Object) -> Option<&'static Self> {
        Self::named(&format!(
            "{} {}",
            object.at("apiVersion").str(),
            object.written.kind
        ))
    }

    pub fn referred(&self) -> Option<&'static Self> {
        self.reference.as_ref()?.get(Self::named).copied()
    }

    pub fn resolved(&self) -> &Self {
        self.referred().unwrap_or(self)
    }

    /// None if the server drops that key of a map.
    pub fn field(&self, key: &str) -> Option<&Self> {
        let map = self.resolved();
        map.properties
            .get(key)
            .or(match &map.additional_properties {
                Some(OtherFields::Each(schema)) => Some(schema),
                Some(OtherFields::Allowed(true)) => Some(Self::any()),
                _ if map.is_resource && ["apiVersion", "kind", "metadata"].contains(&key) => {
                    Some(Self::any())
                }
                _ => (map.keeps_unknown_fields || map.properties.is_empty()).then(Self::any),
            })
    }

    pub fn item(&self) -> &Self {
        self.items.as_deref().unwrap_or(Self::any())
    }

    /// That of the field at a path of keys joined by dots.
    pub fn at(&self, path: &str) -> &Self {
        path.split('.')
            .fold(self, |map, key| map.field(key).unwrap_or(Self::any()))
    }
}

/// The schemas in CRDs. A large one takes many milliseconds to read, and the base mostly has the same.
#[derive(Default)]
pub struct CrdSchemas(Memo<(usize, u32, String), KeptSchema>);

/// The document is held so that no other one gets its address.
type KeptSchema = (Arc<Document>, Option<Arc<Schema>>);

impl CrdSchemas {
    /// None if the CRD lacks that version, or its schema is not valid.
    pub fn get(&self, crd: &Object, version: &str) -> Option<Arc<Schema>> {
        let key = (
            Arc::as_ptr(&crd.document).addr(),
            crd.root().index(),
            version.to_string(),
        );
        self.0
            .get_or(&key, || {
                (
                    crd.document.clone(),
                    read(&crd.in_full(), version).map(Arc::new),
                )
            })
            .1
    }
}

fn read(crd: &Object, version: &str) -> Option<Schema> {
    let version = crd
        .at("spec.versions")
        .items()
        .find(|item| item.get("name").is(version))?;
    let mut schema: Schema =
        serde_json::from_value(version.at("schema.openAPIV3Schema").to_json()).ok()?;
    schema.is_resource = true;
    // The server checks metadata by its own rules, and ignores a status that is applied.
    schema
        .properties
        .insert("metadata".into(), Schema::default());
    if version.at("subresources.status").exists() {
        schema.properties.insert("status".into(), Schema::default());
        schema.required.retain(|name| name != "status");
    }
    Some(schema)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_path_in_the_table_leads_to_a_field() {
        for name in TABLE.keys() {
            let schema = Schema::named(name).unwrap();
            let combined = schema
                .refuses
                .iter()
                .flat_map(|rule| rule.with.iter().chain(&rule.without));
            for path in schema.needs.iter().chain(combined) {
                let field = path.split('.').try_fold(schema, |map, key| map.field(key));
                assert!(field.is_some(), "{name} has no {path}");
            }
        }
    }
}
