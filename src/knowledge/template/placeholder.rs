//! Text with `{placeholders}`, which are filled from a scope.

use std::borrow::Cow;
use std::str::FromStr;

use serde::{Deserialize, Deserializer};

use super::{FieldPath, Found, Scope};
use crate::yaml::typed;

/// Text with `{path|other.path|'default':filter}` placeholders.
#[derive(Debug)]
pub struct Template(Vec<TemplatePiece>);

/// A run of fixed text, or a placeholder.
#[derive(Debug)]
enum TemplatePiece {
    Text(String),
    Placeholder(Placeholder),
}

/// What stands between a pair of braces.
#[derive(Debug)]
struct Placeholder {
    /// The first of these that has values is used.
    paths: Vec<FieldPath>,
    /// The value if no path has one.
    default: Option<String>,
    filter: ValueFilter,
}

/// A change that a placeholder makes to each of its values.
#[derive(Clone, Copy, Debug)]
enum ValueFilter {
    Unchanged,
    /// Replaces each `_` by `-`.
    Dashed,
    /// Keeps what comes before the last `/`, or nothing if there is none.
    BeforeSlash,
    /// Keeps what comes after the last `/`, or everything if there is none.
    AfterSlash,
    /// Keeps what comes before the first `=`, or everything if there is none.
    BeforeEquals,
    /// Keeps the path of a URL, or nothing if the value is no URL.
    UrlPath,
    /// Keeps a value that has a `:` or a `/`, as an address with a port or a database does.
    Address,
}

impl ValueFilter {
    fn parse(name: &str) -> Result<Self, String> {
        match name {
            "" => Ok(Self::Unchanged),
            "dashed" => Ok(Self::Dashed),
            "before-slash" => Ok(Self::BeforeSlash),
            "after-slash" => Ok(Self::AfterSlash),
            "before-equals" => Ok(Self::BeforeEquals),
            "url-path" => Ok(Self::UrlPath),
            "address" => Ok(Self::Address),
            other => Err(format!("unknown filter `{other}`")),
        }
    }

    fn apply(self, value: &str) -> String {
        match self {
            Self::Unchanged => value.into(),
            Self::Dashed => value.replace('_', "-"),
            Self::BeforeSlash => match value.rsplit_once('/') {
                Some((before, _)) => before.into(),
                None => String::new(),
            },
            Self::AfterSlash => value.rsplit('/').next().unwrap_or(value).into(),
            Self::BeforeEquals => value.split('=').next().unwrap_or(value).into(),
            Self::UrlPath => {
                let after_host = value
                    .split_once("://")
                    .and_then(|(_, rest)| rest.split_once('/'));
                let path = after_host.and_then(|(_, path)| path.split(['?', '#']).next());
                path.unwrap_or("").into()
            }
            Self::Address if value.contains([':', '/']) => value.into(),
            Self::Address => String::new(),
        }
    }
}

impl Placeholder {
    /// Reads the text between the braces.
    fn parse(inside: &str) -> Result<Self, String> {
        let (choices, filter_name) = match inside.rsplit_once(':') {
            // A colon that is followed by a quote is part of the default.
            Some((choices, name)) if !name.contains('\'') => (choices, name),
            _ => (inside, ""),
        };
        let filter = ValueFilter::parse(filter_name)?;
        let mut paths = Vec::new();
        let mut default = None;
        for choice in choices.split('|') {
            if !choice.starts_with('\'') {
                paths.push(choice.parse()?);
            } else if default.is_none() {
                default = Some(choice.trim_matches('\'').into());
            }
        }
        Ok(Self {
            paths,
            default,
            filter,
        })
    }

    /// The non-empty values of the first path that has any, or else the default. They are not filtered yet.
    fn values<'v>(&'v self, scope: &'v dyn Scope) -> Vec<Found<'v>> {
        for path in &self.paths {
            let mut values = scope.find(path);
            values.retain(|value| !value.text.is_empty());
            if !values.is_empty() {
                return values;
            }
        }
        match &self.default {
            Some(default) => vec![Found {
                text: Cow::Borrowed(default),
                offset: None,
            }],
            None => Vec::new(),
        }
    }

    /// Each of `prefixes` followed by each value. A result keeps the offset of the first value that has one.
    fn append_to(&self, prefixes: &[Found], scope: &dyn Scope) -> Vec<Found<'static>> {
        let values = self.values(scope);
        let mut texts = Vec::new();
        for prefix in prefixes {
            for value in &values {
                let filtered = self.filter.apply(&value.text);
                texts.push(Found {
                    text: Cow::Owned(format!("{}{filtered}", prefix.text)),
                    offset: prefix.offset.or(value.offset),
                });
            }
        }
        texts
    }
}

impl FromStr for Template {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut sections = text.split('{');
        let leading_text = sections.next().unwrap_or("");
        let mut pieces = vec![TemplatePiece::Text(leading_text.into())];
        for section in sections {
            let Some((inside, following_text)) = section.split_once('}') else {
                return Err(format!("no closing `}}` in `{text}`"));
            };
            pieces.push(TemplatePiece::Placeholder(Placeholder::parse(inside)?));
            pieces.push(TemplatePiece::Text(following_text.into()));
        }
        Ok(Self(pieces))
    }
}

impl<'de> Deserialize<'de> for Template {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        typed::parsed(deserializer)
    }
}

impl Template {
    /// One text for each combination of its placeholders' values, and so none if a placeholder has no value.
    pub fn expand(&self, scope: &dyn Scope) -> Vec<Found<'static>> {
        let mut texts = vec![Found {
            text: Cow::Borrowed(""),
            offset: None,
        }];
        for piece in &self.0 {
            match piece {
                TemplatePiece::Text(fixed) => {
                    for found in &mut texts {
                        found.text.to_mut().push_str(fixed);
                    }
                }
                TemplatePiece::Placeholder(placeholder) => {
                    texts = placeholder.append_to(&texts, scope);
                }
            }
        }
        texts
    }

    /// The first text that it expands to.
    pub fn first(&self, scope: &dyn Scope) -> Option<String> {
        let first = self.expand(scope).into_iter().next()?;
        Some(first.text.into_owned())
    }
}
