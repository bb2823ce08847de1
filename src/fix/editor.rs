//! Turns a change into the smallest splices of a document's text, in the style that is already there.

use std::ops::Range;

use serde_json::Value;

use super::{Change, Removal};
use crate::checks::Place;
use crate::yaml::{Document, Node};

type Splice = (Range<usize>, String);

/// None if two splices overlap.
pub fn spliced(text: &str, mut splices: Vec<Splice>) -> Option<String> {
    splices.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for (range, new) in splices {
        result.extend([text.get(done..range.start)?, &new]);
        done = range.end;
    }
    Some(result + text.get(done..)?)
}

/// Collects splices. It is given offsets in the source, and keeps them relative to the document.
pub struct Editor<'e> {
    document: &'e Document,
    text: &'e str,
    splices: Vec<Splice>,
}

impl<'e> Editor<'e> {
    pub fn new(document: &'e Document) -> Self {
        Self {
            document,
            text: &document.source.text()[..document.range().end],
            splices: Vec::new(),
        }
    }

    /// The document's new text.
    pub fn finish(self) -> Option<String> {
        spliced(self.document.text(), self.splices)
    }

    /// Adds `entry` to the `components` of a kustomization.
    pub fn add_component(&mut self, entry: &str) -> Option<()> {
        let (document, root) = (self.document, self.document.root());
        match root.entry("components") {
            Some((_, list)) if self.starts_with(list, '[') => {
                let at = list
                    .items()
                    .last()
                    .map_or(Some(list.offset() + 1), |last| self.scalar_end(last))?;
                self.splice(
                    at..at,
                    format!("{}{entry}", if list.is_empty() { "" } else { ", " }),
                );
            }
            Some((key, list)) => {
                let indent = list
                    .items()
                    .next()
                    .map_or(self.column(key), |item| self.indent_of(item.offset()));
                self.insert_lines(
                    self.line_end(list.items().last().unwrap_or(key).offset()),
                    indent,
                    &[format!("- {entry}")],
                );
            }
            None => {
                let indent = root
                    .get("resources")
                    .items()
                    .next()
                    .map_or(0, |item| self.indent_of(item.offset()));
                let end = self.line_end(
                    document.range().start + document.text().trim_end().len().saturating_sub(1),
                );
                self.insert_lines(
                    end,
                    0,
                    &[
                        "components:".into(),
                        format!("{}- {entry}", " ".repeat(indent)),
                    ],
                );
            }
        }
        Some(())
    }

    pub fn change(&mut self, change: &Change) -> Option<()> {
        let (root, mut set) = (change.resource.root(), change.set.clone());
        let (metadata_key, metadata) = root.entry("metadata")?;
        let own = metadata
            .pairs()
            .filter(|(key, _)| key.is("annotations"))
            .last();
        let own = own.filter(|(_, map)| {
            !metadata.is_shared() && map.index() == metadata.get("annotations").index()
        });
        for Removal {
            place,
            key,
            successor,
        } in &change.remove
        {
            let path = place.path();
            let (parent, name) = path.rsplit_once('.')?;
            let (map_key, map) = root.at(parent).entry(name)?;
            let (key, value) = map.entry(key)?;
            if *place == Place::Annotations {
                self.splice(key.offset()..self.scalar_end(key)?, self.key(successor));
                self.splice(
                    value.offset()..self.scalar_end(value)?,
                    quoted(&set.remove(successor)?),
                );
            } else {
                self.remove(map_key, map, key, value)?;
            }
        }
        let Some((key, annotations)) = own else {
            // What is inherited is written out, so that the original stays as its other users know it.
            let inherited = metadata
                .get("annotations")
                .entries()
                .map(|(key, value)| (key.str().into(), value.str().into()));
            let all: std::collections::BTreeMap<String, String> = inherited.chain(set).collect();
            let entries: Vec<_> = all
                .iter()
                .map(|(key, value)| format!("{}: {}", self.key(key), quoted(value)))
                .collect();
            return self.add(root, metadata_key, metadata, Some("annotations"), &entries);
        };
        let mut added = Vec::new();
        for (name, value) in &set {
            match annotations
                .pairs()
                .filter(|(key, _)| key.is(name))
                .last()
                .filter(|(_, old)| !annotations.is_shared() && old.exists())
            {
                Some((key, old)) if old.is_shared() => self.splice(
                    self.scalar_end(key)?..self.alias_end(key)?,
                    format!(": {}", quoted(value)),
                ),
                Some((_, old)) => self.splice(
                    old.offset()..self.scalar_end(old)?,
                    self.quoted_like(old, value),
                ),
                None => added.push(format!("{}: {}", self.key(name), quoted(value))),
            }
        }
        if added.is_empty() {
            Some(())
        } else {
            self.add(metadata, key, annotations, None, &added)
        }
    }

    /// Adds `entries` to `map`, the value of `key` in `parent`; with a `wrapper`, as a new map under that key.
    fn add(
        &mut self,
        parent: Node,
        key: Node,
        map: Node,
        wrapper: Option<&str>,
        entries: &[String],
    ) -> Option<()> {
        let inline = wrapper.map_or_else(
            || entries.join(", "),
            |name| format!("{}: {{{}}}", self.key(name), entries.join(", ")),
        );
        let (outer, after_key) = (self.column(key), self.scalar_end(key)?);
        let first = map
            .pairs()
            .next()
            .map(|(first, _)| first)
            .filter(|_| !map.is_shared());
        let step = first
            .and_then(|first| self.column(first).checked_sub(outer))
            .filter(|step| (1..=8).contains(step))
            .unwrap_or(2);
        let nested = |entry: &String| {
            format!(
                "{}{entry}",
                " ".repeat(if wrapper.is_some() { step } else { 0 })
            )
        };
        let lines: Vec<_> = wrapper
            .map(|name| format!("{name}:"))
            .into_iter()
            .chain(entries.iter().map(nested))
            .collect();
        let colon = after_key + self.text[after_key..].find(':')? + 1;
        if map.is_shared() && self.starts_with(parent, '{') {
            self.splice(colon..colon, " {<<:".into());
            self.splice(
                self.alias_end(key)?..self.alias_end(key)?,
                format!(", {inline}}}"),
            );
        } else if map.is_shared() {
            // The shared map moves under a merge key, and the new entries go beside that.
            let end = self.block_end(key);
            let moved = self.text[colon..end]
                .trim_end()
                .replace('\n', "\n  ")
                .replace("\n  \n", "\n\n");
            self.splice(
                colon..colon + self.text[colon..end].trim_end().len(),
                format!("{}{}<<:{moved}", self.newline(), " ".repeat(outer + 2)),
            );
            self.insert_lines(end, outer + 2, &lines);
        } else if self.starts_with(map, '{') {
            let start = map.offset() + 1;
            let gap = first.map_or("", |first| &self.text[start..first.offset().max(start)]);
            let spacing = if gap.contains('\n') {
                format!("{}{}", self.newline(), gap.rsplit('\n').next()?)
            } else {
                gap.into()
            };
            self.splice(
                start..start,
                format!(
                    "{spacing}{inline}{}",
                    if first.is_none() {
                        ""
                    } else if spacing.is_empty() {
                        ", "
                    } else {
                        ","
                    }
                ),
            );
        } else if map.is_null() && self.starts_with(parent, '{') {
            self.splice(map.offset()..self.scalar_end(map)?, format!("{{{inline}}}"));
        } else {
            if map.is_null() && map.offset() > key.offset() {
                self.splice(colon..self.scalar_end(map)?, String::new());
            }
            // For kubectl a merge overrides the keys written before it.
            let has_merge = map.pairs().any(|(key, _)| key.is("<<"));
            self.insert_lines(
                if has_merge {
                    self.block_end(key)
                } else {
                    self.line_end(key.offset())
                },
                outer + step,
                &lines,
            );
        }
        Some(())
    }

    fn remove(&mut self, map_key: Node, map: Node, key: Node, value: Node) -> Option<()> {
        let (start, end) = (key.offset(), self.scalar_end(value)?);
        if self.starts_with(map, '{') {
            let following = self.text[end..]
                .trim_start()
                .strip_prefix(',')
                .map(|rest| self.text.len() - rest.trim_start().len());
            let preceding = self.text[..start]
                .trim_end()
                .strip_suffix(',')
                .map_or(start, str::len);
            self.splice(
                following.map_or(preceding..end, |next| start..next),
                String::new(),
            );
        } else if let Some(comment) = self.text[end..self.line_end(end)].find('#') {
            self.splice(start..end + comment, String::new());
        } else {
            let is_only = map.pairs().count() == 1
                && self.text[map_key.offset()..start].trim_end().ends_with(':')
                && !self.text[map_key.offset()..start].contains('#');
            self.splice(
                self.line_start(if is_only { map_key.offset() } else { start })..self.line_end(end),
                String::new(),
            );
        }
        Some(())
    }

    fn splice(&mut self, range: Range<usize>, text: String) {
        let start = self.document.range().start;
        self.splices.push((
            range.start.saturating_sub(start)..range.end.saturating_sub(start),
            text,
        ));
    }

    /// `at` is the start of a line, or the end of a text with no final line end.
    fn insert_lines(&mut self, at: usize, indent: usize, lines: &[String]) {
        let (newline, is_at_line_start) = (self.newline(), self.text[..at].ends_with('\n'));
        let line = |line: &String| {
            if is_at_line_start {
                format!("{:indent$}{line}{newline}", "")
            } else {
                format!("{newline}{:indent$}{line}", "")
            }
        };
        self.splice(at..at, lines.iter().map(line).collect());
    }

    fn newline(&self) -> &'static str {
        if self
            .document
            .text()
            .split('\n')
            .next()
            .is_some_and(|line| line.ends_with('\r'))
        {
            "\r\n"
        } else {
            "\n"
        }
    }

    fn starts_with(&self, node: Node, bracket: char) -> bool {
        (node.is_map() || node.is_list()) && self.text[node.offset()..].starts_with(bracket)
    }

    fn line_start(&self, offset: usize) -> usize {
        self.text[..offset]
            .rfind('\n')
            .map_or(0, |at| at + 1)
            .max(self.document.range().start)
    }

    fn line_end(&self, offset: usize) -> usize {
        memchr::memchr(b'\n', &self.text.as_bytes()[offset..])
            .map_or(self.text.len(), |at| offset + at + 1)
    }

    /// Bounded, since a format width must be.
    fn column(&self, node: Node) -> usize {
        self.document
            .source
            .position(node.offset())
            .1
            .saturating_sub(1)
            .min(1000)
    }

    fn indent_of(&self, offset: usize) -> usize {
        self.text[self.line_start(offset)..]
            .bytes()
            .take(1000)
            .take_while(|&byte| byte == b' ')
            .count()
    }

    /// The end of the last line of the value of `key`.
    fn block_end(&self, key: Node) -> usize {
        let (mut end, mut line, column) = (
            self.line_end(key.offset()),
            self.line_end(key.offset()),
            self.column(key),
        );
        while line < self.text.len() {
            let next = self.line_end(line);
            match self.text[line..next].trim() {
                _ if self.indent_of(line) > column && !self.text[line..next].trim().is_empty() => {
                    end = next
                }
                content if content.is_empty() || content.starts_with('#') => {}
                _ => break,
            }
            line = next;
        }
        end
    }

    /// None for a scalar that is spread over lines.
    fn scalar_end(&self, node: Node) -> Option<usize> {
        let (start, rest) = (node.offset(), &self.text[node.offset()..]);
        let length = match rest.chars().next()? {
            quote @ ('"' | '\'') => rest[1..].find(quote)? + 2,
            _ if node.is_null() => rest
                .find(|c: char| !c.is_ascii_alphabetic() && c != '~')
                .unwrap_or(rest.len()),
            _ => Some(node.str())
                .filter(|text| rest.starts_with(text))?
                .len(),
        };
        Some(start + length)
    }

    /// The end of the `*alias` that is the value of `key`.
    fn alias_end(&self, key: Node) -> Option<usize> {
        let name = self.text[self.scalar_end(key)?..]
            .trim_start_matches([':', ' '])
            .strip_prefix('*')?;
        Some(
            self.text.len()
                - name
                    .trim_start_matches(|c: char| !c.is_whitespace() && !",}".contains(c))
                    .len(),
        )
    }

    fn key(&self, name: &str) -> String {
        let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "./-_".contains(c));
        if is_plain && !self.document.text().trim_start().starts_with('{') {
            name.into()
        } else {
            quoted(name)
        }
    }

    fn quoted_like(&self, old: Node, value: &str) -> String {
        if self.text[old.offset()..].starts_with('\'') && !value.contains('\'') {
            format!("'{value}'")
        } else {
            quoted(value)
        }
    }
}

fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}
