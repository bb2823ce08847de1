//! A document that makes references, and the changes that its copy gets.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::references::{ChartEntry, Reference};
use crate::kube::Spot;
use crate::render::layout::Home;
use crate::yaml::{Document, InputError};

/// A kustomization or the configuration of a plugin.
#[derive(Clone, Copy)]
pub struct Referrer<'a> {
    pub document: &'a Arc<Document>,
    /// The kustomization's folder that its paths start at, and where that is.
    pub folder: &'a Path,
    pub home: &'a Arc<Home>,
}

impl Referrer<'_> {
    pub fn place(self) -> PathBuf {
        self.home.place_of(self.folder)
    }

    /// The line of the user's that leads to the field at a JSON pointer.
    pub fn spot(self, pointer: &str) -> Spot {
        let own = || Spot {
            document: self.document.clone(),
            offset: self.offset(pointer),
            origin: None,
        };
        self.home.anchor.clone().unwrap_or_else(own)
    }

    pub fn error(self, pointer: &str, cause: impl std::fmt::Display) -> InputError {
        self.document.source.error_at(self.offset(pointer), cause)
    }

    /// What an Application has added is not in the document, and gets the offset of the nearest thing that is.
    fn offset(self, pointer: &str) -> usize {
        let mut node = self.document.root();
        for step in pointer.split('/').skip(1) {
            let item = step.parse().ok().and_then(|index| node.items().nth(index));
            let next = item.unwrap_or(node.get(step));
            if !next.exists() {
                break;
            }
            node = next;
        }
        node.offset()
    }
}

/// The fields are named by JSON pointers.
#[derive(Default)]
pub struct Edits {
    new_values: Vec<(String, Value)>,
    /// Each is a field at the top, and the position of an item in it if it is a list.
    left_out: BTreeSet<(String, Option<usize>)>,
}

impl Edits {
    pub fn replace(&mut self, reference: &Reference, text: &str) {
        self.new_values.push((
            reference.pointer.clone(),
            format!("{}{text}", reference.prefix).into(),
        ));
    }

    /// Makes an entry stand for the folder `name` in its chart home.
    pub fn make_local(&mut self, chart: &ChartEntry, name: String) {
        for (pointer, value) in
            chart
                .pointers()
                .into_iter()
                .zip([name, String::new(), String::new()])
        {
            self.new_values.push((pointer, value.into()));
        }
    }

    /// Leaves out the whole entry that the field is in, since half of a chart or a generator would mislead.
    pub fn leave_out(&mut self, pointer: &str) {
        self.left_out.insert(entry_of(pointer));
    }

    pub fn leaves_out(&self, pointer: &str) -> bool {
        self.left_out.contains(&entry_of(pointer))
    }

    pub fn leaves_out_anything(&self) -> bool {
        !self.left_out.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        self.new_values.is_empty() && self.left_out.is_empty()
    }

    pub fn apply(self, content: &mut Value) {
        for (pointer, value) in self.new_values {
            if let Some(field) = content.pointer_mut(&pointer) {
                *field = value;
            }
        }
        for (field, position) in self.left_out.into_iter().rev() {
            match (content.get_mut(field), position) {
                (Some(Value::Array(items)), Some(position)) if position < items.len() => {
                    drop(items.remove(position))
                }
                (Some(other), _) => *other = Value::Null,
                (None, _) => {}
            }
        }
    }
}

fn entry_of(pointer: &str) -> (String, Option<usize>) {
    let mut steps = pointer.split('/').skip(1);
    (
        steps.next().unwrap_or("").into(),
        steps.next().and_then(|step| step.parse().ok()),
    )
}
