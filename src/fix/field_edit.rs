//! Sets one field in the user's own text. The result is parsed again, and kept only if nothing else has changed.

use std::sync::Arc;

use serde_json::Value;

use super::change::FieldValue;
use super::editor::{DEFAULT_INDENT_STEP, Editor, Holder, MapField, block_lines};
use crate::yaml::{self, Document, Field, Node, Schemas};

/// The text of the field's file with the value set. None if that cannot be done safely.
pub fn with_field(text: &str, field: &Field, value: &FieldValue) -> Option<String> {
    apply(text, field.document, &field.path, value)
}

fn apply(text: &str, document: usize, path: &[String], value: &FieldValue) -> Option<String> {
    let documents = yaml::parse_text(text, Schemas::Keep).ok()?;
    let mut intended = contents(&documents);
    let edited = match documents.get(document) {
        Some(written) if !written.root().is_null() => {
            let (holder, rest) = deepest_field(written.root(), path)?;
            if let Holder::Field(block) = holder
                && block.value.is_string()
                && !rest.is_empty()
            {
                let inner = apply(block.value.str(), 0, rest, value)?;
                let block_path = &path[..path.len() - rest.len()];
                *at_path(&mut intended[document], block_path)? = inner.as_str().into();
                with_block_text(text, block, &inner)?
            } else {
                value.apply_to(at_path(&mut intended[document], path)?);
                let mut editor = Editor::new(written);
                editor.set_field(holder, rest, value)?;
                editor.finish_in(text)?
            }
        }
        _ => {
            intended = vec![Value::Null];
            value.apply_to(at_path(&mut intended[0], path)?);
            with_first_field(text, path, value)
        }
    };
    let reparsed = yaml::parse_text(edited.as_str(), Schemas::Keep).ok()?;
    (contents(&reparsed) == intended).then_some(edited)
}

fn contents(documents: &[Arc<Document>]) -> Vec<Value> {
    let roots = documents.iter().map(|document| document.root());
    roots.map(Node::to_json).collect()
}

/// The last field on the path that exists, and the keys after it.
fn deepest_field<'d, 'p>(root: Node<'d>, path: &'p [String]) -> Option<(Holder<'d>, &'p [String])> {
    let mut holder = Holder::Unnamed(root);
    let mut node = root;
    for (depth, key) in path.iter().enumerate() {
        if node.is_list() {
            node = node.items().nth(key.parse().ok()?)?;
            holder = Holder::Unnamed(node);
        } else if let Some(field) = MapField::find_written(node, key) {
            node = field.value;
            holder = Holder::Field(field);
        } else {
            return Some((holder, &path[depth..]));
        }
    }
    Some((holder, &[]))
}

fn at_path<'v>(root: &'v mut Value, path: &[String]) -> Option<&'v mut Value> {
    let mut value = root;
    for key in path {
        value = match value {
            Value::Array(items) => items.get_mut(key.parse::<usize>().ok()?)?,
            Value::Object(_) | Value::Null => &mut value[key],
            _ => return None,
        };
    }
    Some(value)
}

/// For a text that holds at most comments.
fn with_first_field(text: &str, path: &[String], value: &FieldValue) -> String {
    let mut edited = String::from(text);
    if !edited.is_empty() && !edited.ends_with('\n') {
        edited.push('\n');
    }
    for line in block_lines(path, value, DEFAULT_INDENT_STEP) {
        edited += &format!("{line}\n");
    }
    edited
}

/// Replaces the lines of a block that starts with `|`, as an Application's `values` usually does.
fn with_block_text(text: &str, block: MapField, new: &str) -> Option<String> {
    let start = block.key.offset() + text[block.key.offset()..].find('\n')? + 1;
    let old_lines = block.value.str().lines().count();
    let written: Vec<&str> = text[start..]
        .split_inclusive('\n')
        .take(old_lines)
        .collect();
    let first = written.iter().find(|line| !line.trim().is_empty())?;
    let padding = &first[..first.len() - first.trim_start().len()];
    let newline = if first.ends_with("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let mut lines = String::new();
    for line in new.lines() {
        let padding = if line.is_empty() { "" } else { padding };
        lines += &format!("{padding}{line}{newline}");
    }
    let length: usize = written.iter().map(|line| line.len()).sum();
    Some([&text[..start], &lines, &text[start + length..]].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(text: &str, path: &str, value: FieldValue) -> Option<String> {
        let path: Vec<String> = path.split('.').map(String::from).collect();
        apply(text, 0, &path, &value)
    }

    #[test]
    fn a_text_is_written_in_the_style_that_is_there() {
        let table = [
            ("", "a.b", Some("a:\n  b: \"1\"\n")),
            ("# Kept.", "a.b", Some("# Kept.\na:\n  b: \"1\"\n")),
            (
                "z: 0 # Kept.\n",
                "a.b",
                Some("z: 0 # Kept.\na:\n  b: \"1\"\n"),
            ),
            (
                "a: {} # Kept.\nz: 0\n",
                "a.b",
                Some("a: # Kept.\n  b: \"1\"\nz: 0\n"),
            ),
            (
                "a: ~\r\nz: 0\r\n",
                "a.b",
                Some("a:\r\n  b: \"1\"\r\nz: 0\r\n"),
            ),
            (
                "a:\n    z: 0\n",
                "a.b.c",
                Some("a:\n    b:\n        c: \"1\"\n    z: 0\n"),
            ),
            ("a: {z: 0}", "a.b.c", Some("a: {b: {c: \"1\"}, z: 0}")),
            (
                "{\"z\": 0}",
                "a.b",
                Some("{\"a\": {\"b\": \"1\"}, \"z\": 0}"),
            ),
            ("a:\n  b: '0'\n", "a.b", Some("a:\n  b: '1'\n")),
            (
                "a:\n- y: 0\n  z: 0\n- y: 1\n",
                "a.0.b.c",
                Some("a:\n- y: 0\n  z: 0\n  b:\n    c: \"1\"\n- y: 1\n"),
            ),
            ("a: [{z: 0}]", "a.0.b", Some("a: [{b: \"1\", z: 0}]")),
            (
                "a: |\n  # Kept.\n\n  b:\n    z: 0\nz: 0\n",
                "a.b.c",
                Some("a: |\n  # Kept.\n\n  b:\n    c: \"1\"\n    z: 0\nz: 0\n"),
            ),
            ("a: &shared\n  z: 0\nother: *shared\n", "a.b", None),
            ("a: [0]", "a.b", None),
            ("a: \"z: 0\"", "a.b", None),
        ];
        for (text, path, wanted) in table {
            let edited = set(text, path, FieldValue::Text("1".into()));
            assert_eq!(edited.as_deref(), wanted, "{text}");
        }
    }

    #[test]
    fn an_option_joins_the_others_or_replaces_its_opposite() {
        let table = [
            ("z: 0\n", "z: 0\na:\n  - On=true\n"),
            (
                "a:\n- Other=true # Kept.\nz: 0\n",
                "a:\n- Other=true # Kept.\n- On=true\nz: 0\n",
            ),
            ("a: [Other=true]", "a: [Other=true, \"On=true\"]"),
            ("a:\n  - On=false\n", "a:\n  - On=true\n"),
        ];
        for (text, wanted) in table {
            let edited = set(text, "a", FieldValue::Option("On=true"));
            assert_eq!(edited.as_deref(), Some(wanted), "{text}");
        }
    }
}
