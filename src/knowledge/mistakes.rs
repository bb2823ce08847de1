//! Values in a user's rule file that load, but cannot mean what their author meant.
//!
//! Format version 1 accepts them, so they are warnings and the file stays in force.

use std::sync::Arc;

use super::Knowledge;
use super::schema::DisruptionVerb;
use crate::kube::Key;
use crate::text::{listed, suggestion};
use crate::yaml::{self, InputError, Node, Schemas, SourceText};

pub fn mistakes(sources: &[Arc<SourceText>]) -> Vec<InputError> {
    if sources.is_empty() {
        return Vec::new();
    }
    // The user's own entries would make their misspelt kinds known ones.
    let built_in = &Knowledge::load(&[]).expect("only the user's files can fail");
    let mut found = Vec::new();
    for source in sources {
        let mut finder = MistakeFinder {
            source,
            built_in,
            found: &mut found,
        };
        for document in yaml::parse(source, Schemas::Keep).unwrap_or_default() {
            finder.check_file(document.root());
        }
    }
    found
}

struct MistakeFinder<'a> {
    source: &'a SourceText,
    built_in: &'a Knowledge,
    found: &'a mut Vec<InputError>,
}

impl MistakeFinder<'_> {
    fn check_file(&mut self, file: Node) {
        for entry in file.get("kinds").items() {
            for kind in entry.get("kinds").items() {
                self.check_kind(entry.get("group").str(), kind);
            }
            self.check_objects(entry.get("needs"));
            self.check_objects(entry.get("makes"));
        }
        for tool in file.get("tools").items() {
            for command in tool.get("commands").items() {
                self.check_objects(command.get("needs"));
                self.check_objects(command.get("makes"));
                self.check_disruption(command.get("disrupts"));
            }
        }
        self.check_objects(file.get("volume-needs"));
    }

    fn check_objects(&mut self, objects: Node) {
        for object in objects.items() {
            self.check_kind(object.get("group").str(), object.get("kind"));
        }
    }

    fn check_kind(&mut self, group: &str, node: Node) {
        let kind = node.str();
        if !kind.contains(['{', '*'])
            && let Some(meant) = self.meant_kind(group, kind)
        {
            let cause = format!("the kind `{kind}` matches nothing; did you mean `{meant}`?");
            self.report(node, cause);
        }
    }

    /// The known kind that `kind` is a misspelling of, or kubectl's word for.
    fn meant_kind(&self, group: &str, kind: &str) -> Option<String> {
        if let Some(named) = self.built_in.kind_named(&format!("{kind}.{group}"))
            && named.group == group
        {
            return (named.kind != kind).then(|| named.kind.to_string());
        }
        let key = Key::default().sibling(group, kind, "");
        self.built_in.meant_kind(&key).map(String::from)
    }

    fn check_disruption(&mut self, node: Node) {
        let known = DisruptionVerb::KNOWN.map(DisruptionVerb::word);
        let Some(word) = node.text().filter(|word| !known.contains(word)) else {
            return;
        };
        let cause = format!(
            "`disrupts` accepts {}, so `{word}` is treated as a restart{}",
            listed(known, known.len()),
            suggestion(word, known)
        );
        self.report(node, cause);
    }

    fn report(&mut self, node: Node, cause: String) {
        self.found.push(self.source.error_at(node.offset(), cause));
    }
}
