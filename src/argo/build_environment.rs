//! The variables that Argo CD fills into a source's settings.

use std::collections::BTreeMap;

use super::application::{Application, ApplicationSource};
use crate::kube::Object;

/// It stands for the commit, which is not known before it is made.
const REVISION: &str = "abcdef0123456789abcdef0123456789abcdef01";

#[derive(Default)]
pub struct BuildEnvironment(BTreeMap<String, String>);

impl BuildEnvironment {
    /// `name` is the Application's, with its namespace if it is outside Argo CD's own.
    pub fn of(name: &str, application: &Object, source: ApplicationSource) -> Self {
        let revision = if source.chart().is_some() {
            source.revision()
        } else {
            REVISION
        };
        let shortened = |length: usize| revision.get(..length).unwrap_or(revision);
        let variables = [
            ("NAME", name),
            (
                "NAMESPACE",
                Application::of(application).namespace().unwrap_or(""),
            ),
            ("PROJECT_NAME", application.at("spec.project").str()),
            ("REVISION", revision),
            ("REVISION_SHORT", shortened(7)),
            ("REVISION_SHORT_8", shortened(8)),
            ("SOURCE_REPO_URL", source.repository()),
            ("SOURCE_PATH", source.node.get("path").str()),
            ("SOURCE_TARGET_REVISION", source.revision()),
        ];
        let prefixed = |(name, value): (&str, &str)| (format!("ARGOCD_APP_{name}"), value.into());
        Self(variables.map(prefixed).into())
    }

    /// The same with the `env` of the source's plugin.
    pub fn for_plugin(&self, entries: &[(String, String)]) -> Self {
        let mut variables = self.0.clone();
        for (name, value) in entries {
            variables.insert(format!("ARGOCD_ENV_{name}"), self.expand(value));
        }
        Self(variables)
    }

    pub fn with<const N: usize>(&self, further: [(&str, &str); N]) -> Self {
        Self(
            self.0
                .clone()
                .into_iter()
                .chain(further.map(|(name, value)| (name.into(), value.into())))
                .collect(),
        )
    }

    /// Fills in `$NAME` and `${NAME}`. An unknown variable is empty, and `$$` is a dollar sign.
    pub fn expand(&self, text: &str) -> String {
        let (expanded, _) = self.expand_and_check(text);
        expanded
    }

    /// None if a variable is unknown, as a plugin's container may set any.
    pub fn expand_known(&self, text: &str) -> Option<String> {
        let (expanded, is_known) = self.expand_and_check(text);
        is_known.then_some(expanded)
    }

    fn expand_and_check(&self, text: &str) -> (String, bool) {
        let mut is_known = true;
        let mut expanded = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('$') {
            expanded += before;
            let (name, remainder) = split_name(after);
            match self.0.get(name) {
                Some(value) => expanded += value,
                None if matches!(name, "" | "$") => expanded.push('$'),
                None => is_known &= name.starts_with("ARGOCD_ENV_"),
            }
            rest = remainder;
        }
        (expanded + rest, is_known)
    }
}

/// The name that follows a dollar sign, and the text after it.
fn split_name(text: &str) -> (&str, &str) {
    if let Some(parts) = text
        .strip_prefix('{')
        .and_then(|inside| inside.split_once('}'))
    {
        return parts;
    }
    if text.starts_with(|first: char| first.is_ascii_digit() || "*#$@!?-".contains(first)) {
        return text.split_at(1);
    }
    let end = text.find(|next: char| !next.is_ascii_alphanumeric() && next != '_');
    text.split_at(end.unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_are_expanded_as_go_does() {
        let environment = BuildEnvironment([("A_B".into(), "x".into())].into());
        let table = [
            ("$A_B-${A_B}c", "x-xc"),
            ("$A_Bc.", "."),
            ("$$A_B", "$A_B"),
            ("$12", "2"),
            ("a$ b$", "a$ b$"),
        ];
        for (text, wanted) in table {
            assert_eq!(environment.expand(text), wanted, "{text}");
        }
    }
}
