//! Entry points for the targets in `fuzz/`. They exist only in a fuzzing build.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::argo::url::{self, Url};
use crate::argo::{Plugin, Version, constraint};
use crate::go_template::Engine;
use crate::knowledge::api::{CrdSchemas, Schema};
use crate::kube::{Selector, quantity};
use crate::validation::{self, Dialect};
use crate::{globs, opaque};

use crate::checks::Place;
use crate::fix::{Change, Removal, edit};
use crate::kube::{Object, Resource, objects_of};
use crate::shell::{self, Container};
use crate::yaml::{self, InputError, Schemas, SourceText};

/// The key of the annotation that is set, and of the label that is removed.
const EDITED_KEY: &str = "wave";

fn decode(bytes: &[u8]) -> Option<Arc<SourceText>> {
    let source = SourceText::decode(String::new(), None, bytes).ok()?;
    Some(Arc::new(source))
}

/// Checks decoding, splitting and parsing. Skipping schemas must not change which objects there are, or where.
pub fn read(bytes: &[u8]) {
    let Some(source) = decode(bytes) else { return };
    assert_eq!(source.encoding.encode(source.text()), bytes);
    let without_schemas = summarize_objects(&source, Schemas::Skip);
    let with_schemas = summarize_objects(&source, Schemas::Keep);
    // A syntax error inside a skipped schema goes unseen, so only the full parse may fail alone.
    if with_schemas.is_some() {
        assert!(without_schemas == with_schemas);
    }
}

/// What must be the same about an object whether or not schemas are skipped.
#[derive(PartialEq)]
struct ObjectSummary {
    key: String,
    metadata: Value,
    name_position: (usize, usize),
}

/// Leaves out the metadata, since an annotation may hold Secret values.
impl std::fmt::Debug for ObjectSummary {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ObjectSummary")
            .field("key", &self.key)
            .field("name_position", &self.name_position)
            .finish_non_exhaustive()
    }
}

/// Summarizes the valid objects of `source`, and checks that each secret range can be sliced from it.
fn summarize_objects(source: &Arc<SourceText>, schemas: Schemas) -> Option<Vec<ObjectSummary>> {
    let mut summaries = Vec::new();
    for document in yaml::parse(source, schemas).ok()? {
        for range in document.secret_ranges() {
            assert!(source.text().get(range.clone()).is_some());
        }
        for object in objects_of(&document).unwrap_or_default() {
            summaries.push(ObjectSummary {
                key: object.written.to_string(),
                metadata: object.at("metadata").to_json(),
                name_position: source.position(object.name_offset()),
            });
        }
    }
    Some(summaries)
}

/// Checks that reading a script ends, even if it runs itself, and that every call names a program.
pub fn shell(script: &str) {
    let command = vec!["sh".into(), "-c".into(), script.into()];
    let calls = shell::calls(command, &ScriptEverywhere(script));
    assert!(calls.iter().all(|call| !call.words.is_empty()));
}

/// Checks that each reader of a short text ends without a panic.
pub fn text(text: &str) {
    let url = Url::parse(text);
    url.host();
    url.shown();
    url.query_value("ref");
    url::join("https://example.com/charts/index.yaml", text);
    constraint::newest_fitting(["1.2.3", "v2.0.0-rc.1", text].into_iter(), text);
    text.parse::<Version>().ok();
    quantity(text);
    Selector::parse(text);
    validation::is_schedule(text);
    opaque::without_placeholders(text);
    globs::folder_before_wildcards(text);
    use globs::Dialect::{Directory, DoubleStar, GitPathspec, GoPath, Repository};
    for dialect in [GoPath, GitPathspec, Directory, DoubleStar, Repository] {
        globs::matches(text, dialect, "apps/shop/values.yaml");
    }
    Plugin::mapped("plugin", text).unknown_helm_flag();
    let parameters = json!({"name": "shop", "list": [1, "a"], "map": {"key": {"number": 2.5}}});
    Engine::new(std::iter::empty())
        .render(text, &parameters)
        .ok();
}

/// Validates each object against its built-in schema and against each CRD, with the first object as its live copy.
pub fn validate(bytes: &[u8]) {
    let Some(Ok(objects)) = decode(bytes).map(|source| all_objects(&source)) else {
        return;
    };
    let schemas = CrdSchemas::default();
    let of_crds: Vec<_> = objects
        .iter()
        .filter_map(|crd| schemas.get(crd, "v1"))
        .collect();
    for object in &objects {
        let old = objects[0].root();
        if let Some(schema) = Schema::built_in(object) {
            validation::faults(object, old, schema, Dialect::Go);
        }
        for schema in &of_crds {
            validation::faults(object, old, schema, Dialect::Crd);
        }
    }
}

/// A container in which every absolute path holds the same script, and every one-letter variable is set.
#[derive(Debug)]
struct ScriptEverywhere<'s>(&'s str);

impl Container for ScriptEverywhere<'_> {
    fn variable(&self, name: &str) -> Option<String> {
        (name.len() == 1).then(|| "a b".into())
    }

    fn file(&self, path: &str) -> Option<&str> {
        path.starts_with('/').then_some(self.0)
    }

    fn is_wrapper(&self, program: &str) -> bool {
        program == "env"
    }
}

/// Checks that an edit is refused, or else leaves the same objects, each with its new wave.
pub fn edit(bytes: &[u8]) {
    let Some(source) = decode(bytes) else { return };
    edit::with_component(&source, "waves");

    let Ok(before) = all_objects(&source) else {
        return;
    };
    let changes: Vec<Change> = before.iter().map(wave_change).collect();
    let change_references: Vec<&Change> = changes.iter().collect();
    let (text, refused) = edit::apply(&source, &change_references);

    let edited_source = Arc::new(SourceText::from_text("", text));
    let after = all_objects(&edited_source).expect("the edited text parses");
    assert_eq!(before.len(), after.len());
    for (old, new) in before.iter().zip(&after) {
        assert!(old.written == new.written);
        if refused.is_empty() {
            assert!(new.annotations().get(EDITED_KEY).is("1"));
        }
    }
}

fn all_objects(source: &Arc<SourceText>) -> Result<Vec<Object>, InputError> {
    let mut objects = Vec::new();
    for document in yaml::parse(source, Schemas::Skip)? {
        objects.extend(objects_of(&document)?);
    }
    Ok(objects)
}

/// A change that sets the annotation, and removes a label with the same key if the object has one.
fn wave_change(object: &Object) -> Change {
    let mut remove = Vec::new();
    if object.at("metadata.labels").entry(EDITED_KEY).is_some() {
        remove.push(Removal {
            place: Place::Labels,
            key: EDITED_KEY.into(),
            successor: EDITED_KEY.into(),
        });
    }
    Change {
        resource: Resource {
            key: object.written,
            object: object.clone(),
        },
        set: [(EDITED_KEY.into(), "1".into())].into(),
        remove,
    }
}
