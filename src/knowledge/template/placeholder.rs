//! Text with `{placeholders}`, which are filled from a scope.

use std::borrow::Cow;
use std::str::FromStr;

use super::{FieldPath, Found, Scope};

/// Text with `{path|other.path|'default':filter}` placeholders.
#[derive(Debug)]
pub struct Template {
    leading_text: String,
    placeholders: Vec<Placeholder>,
}

/// What stands between a pair of braces, and the fixed text after them.
#[derive(Debug)]
struct Placeholder {
    /// The first of these that has values is used.
    paths: Vec<FieldPath>,
    /// The value if no path has one.
    default: Option<String>,
    filter: ValueFilter,
    following_text: String,
}

/// A change that a placeholder makes to each of its values.
type ValueFilter = fn(&str) -> String;

fn filter_named(name: &str) -> Result<ValueFilter, String> {
    Ok(match name {
        "" => |value| value.into(),
        "dashed" => |value| value.replace('_', "-"),
        "before-slash" => |value| value[..value.rfind('/').unwrap_or(0)].into(),
        "after-slash" => |value| value.rsplit('/').next().unwrap_or(value).into(),
        "before-colon" => |value| value[..value.find(':').unwrap_or(0)].into(),
        "after-colon" => |value| value.rsplit(':').next().unwrap_or(value).into(),
        "before-equals" => |value| value.split('=').next().unwrap_or(value).into(),
        "url-path" => |value| url_path(value).unwrap_or("").into(),
        "address" => |value| address(value).unwrap_or("").into(),
        other => return Err(format!("unknown filter `{other}`")),
    })
}

fn url_path(url: &str) -> Option<&str> {
    let (_scheme, rest) = url.split_once("://")?;
    let (_host, path) = rest.split_once('/')?;
    path.split(['?', '#']).next()
}

/// An address with a port or a database has a `:` or a `/`.
fn address(value: &str) -> Option<&str> {
    value.contains([':', '/']).then_some(value)
}

impl Placeholder {
    /// Reads the text between the braces.
    fn parse(inside: &str, following_text: String) -> Result<Self, String> {
        let (choices, filter_name) = match inside.rsplit_once(':') {
            // A colon that is followed by a quote is part of the default.
            Some((choices, name)) if !name.contains('\'') => (choices, name),
            _ => (inside, ""),
        };
        let filter = filter_named(filter_name)?;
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
            following_text,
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
        Vec::from_iter(self.default.as_deref().map(Found::unplaced))
    }

    /// Each of `prefixes` followed by each value. A result keeps the offset of the first value that has one.
    fn append_to(&self, prefixes: &[Found], scope: &dyn Scope) -> Vec<Found<'static>> {
        let values = self.values(scope);
        let mut texts = Vec::new();
        for prefix in prefixes {
            for value in &values {
                let filtered = (self.filter)(&value.text) + &self.following_text;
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
        let leading_text = sections.next().unwrap_or("").into();
        let mut placeholders = Vec::new();
        for section in sections {
            let Some((inside, following_text)) = section.split_once('}') else {
                return Err(format!("no closing `}}` in `{text}`"));
            };
            placeholders.push(Placeholder::parse(inside, following_text.into())?);
        }
        Ok(Self {
            leading_text,
            placeholders,
        })
    }
}

impl Template {
    /// One text for each combination of its placeholders' values, and so none if a placeholder has no value.
    pub fn expand(&self, scope: &dyn Scope) -> Vec<Found<'static>> {
        let mut texts = vec![Found::unplaced(self.leading_text.clone())];
        for placeholder in &self.placeholders {
            texts = placeholder.append_to(&texts, scope);
        }
        texts
    }

    pub fn first(&self, scope: &dyn Scope) -> Option<String> {
        let first = self.expand(scope).into_iter().next()?;
        Some(first.text.into_owned())
    }
}
