//! The schema of a value, as OpenAPI writes it, with some keys of our own for what Kubernetes checks in Go.

use std::sync::OnceLock;

use indexmap::IndexMap;
use regex_lite::Regex;
use serde::Deserialize;
use serde_json::Value;

use crate::knowledge::template::Condition;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Schema {
    /// A type of the built-in table, which applies too.
    #[serde(rename = "$ref")]
    pub reference: Option<Compiled<&'static Schema>>,
    #[serde(rename = "type")]
    pub sort: Option<Sort>,
    pub nullable: bool,
    pub format: Option<String>,
    pub default: Option<Value>,
    #[serde(rename = "enum")]
    pub allowed: Vec<Value>,
    pub pattern: Option<Compiled<Regex>>,
    pub minimum: Option<f64>,
    pub maximum: Option<f64>,
    pub exclusive_minimum: bool,
    pub exclusive_maximum: bool,
    #[serde(alias = "minLength", alias = "minItems", alias = "minProperties")]
    pub min_size: Option<usize>,
    #[serde(alias = "maxLength", alias = "maxItems", alias = "maxProperties")]
    pub max_size: Option<usize>,
    pub properties: IndexMap<String, Schema, foldhash::fast::RandomState>,
    pub additional_properties: Option<OtherFields>,
    pub required: Vec<String>,
    pub items: Option<Box<Schema>>,
    pub all_of: Vec<Schema>,
    pub any_of: Vec<Schema>,
    pub one_of: Vec<Schema>,
    pub not: Option<Box<Schema>>,
    #[serde(rename = "x-kubernetes-list-type")]
    pub list_type: Option<String>,
    #[serde(rename = "x-kubernetes-list-map-keys")]
    pub list_keys: Vec<String>,
    #[serde(rename = "x-kubernetes-int-or-string")]
    pub is_int_or_string: bool,
    #[serde(rename = "x-kubernetes-preserve-unknown-fields")]
    pub keeps_unknown_fields: bool,
    #[serde(rename = "x-kubernetes-embedded-resource")]
    pub is_resource: bool,
    #[serde(rename = "x-kubernetes-validations")]
    pub expressions: Vec<Expression>,

    /// The format of a value that is not empty.
    pub is: Option<Format>,
    pub keys_are: Option<Format>,
    /// The bounds that hold unless a flag of the API server sets others.
    pub usual_range: Option<[i64; 2]>,
    /// Paths that must not be missing, empty or 0, which Go does not tell apart.
    pub needs: Vec<String>,
    /// How many of the fields that are maps may be set.
    pub choice: Option<Choice>,
    /// Sets of fields in which no two items of a list may agree, however the list is applied.
    pub unique: Vec<Vec<String>>,
    pub refuses: Vec<Combination>,
    /// The type gets no new fields, so one that the table lacks is surely a mistake.
    pub settled: bool,
    pub assigned: Option<Assigned>,

    /// For a kind, the format of its name.
    pub name: Option<Format>,
    pub name_length: Option<usize>,
    pub namespaced: bool,
    pub often_patched: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sort {
    Object,
    Array,
    String,
    Integer,
    Number,
    Boolean,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum OtherFields {
    Allowed(bool),
    Each(Box<Schema>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    Label,
    Subdomain,
    Host,
    PathSegment,
    QualifiedName,
    AnnotationKey,
    LabelValue,
    DataKey,
    Variable,
    Resource,
    PodField,
    DomainPath,
    AbsolutePath,
    RelativePath,
    Port,
    Share,
    Int32,
    Quantity,
    Base64,
    Schedule,
    Ip,
    ClusterIp,
    Cidr,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Choice {
    One,
    AtMostOne,
}

/// The server picks a value for a missing one.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Assigned {
    /// When the object is created, so an update cannot drop it.
    Once,
    Always,
}

/// A map that the server refuses `with` one field or `without` it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Combination {
    pub with: Option<String>,
    pub without: Option<String>,
    /// A field that lacks an item or a key, whenever the conditions hold.
    pub lacking: Option<String>,
    #[serde(default)]
    pub when: Vec<Condition>,
    #[serde(default)]
    pub unless: Vec<Condition>,
    /// Worded to follow "is not allowed", "is required" or "needs".
    pub why: String,
}

/// A rule of a CRD in CEL.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Expression {
    pub rule: Compiled<cel::Program>,
    pub message: Option<String>,
    #[serde(default)]
    pub optional_old_self: bool,
}

/// A text that is compiled when it is first needed, since most of a CRD never is.
#[derive(Deserialize)]
#[serde(from = "String", bound = "")]
pub struct Compiled<T> {
    pub text: String,
    result: OnceLock<Option<T>>,
}

impl<T> From<String> for Compiled<T> {
    fn from(text: String) -> Self {
        Self {
            text,
            result: OnceLock::new(),
        }
    }
}

impl<T> Compiled<T> {
    pub fn get(&self, compile: impl FnOnce(&str) -> Option<T>) -> Option<&T> {
        self.result.get_or_init(|| compile(&self.text)).as_ref()
    }
}
