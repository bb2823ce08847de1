//! Entry points for the targets in `fuzz/`. They exist only in a fuzzing build.

use std::sync::Arc;

use crate::checks::Place;
use crate::fix::{Change, Removal, edit};
use crate::kube::{Resource, objects_of};
use crate::yaml::{self, Schemas, SourceText};

fn decode(bytes: &[u8]) -> Option<Arc<SourceText>> {
    SourceText::decode(String::new(), None, bytes.into())
        .ok()
        .map(Arc::new)
}

/// Decoding, splitting and parsing. Skipping schemas must not change which objects there are, or where.
pub fn read(bytes: &[u8]) {
    let Some(source) = decode(bytes) else { return };
    assert_eq!(source.encoding.encode(source.text()), bytes);
    let [skipped, full] = [Schemas::Skip, Schemas::Keep].map(|schemas| {
        let documents = yaml::parse(&source, schemas).ok()?;
        documents
            .iter()
            .flat_map(|document| document.secret_ranges())
            .for_each(|range| _ = &source.text()[range.clone()]);
        let objects = documents.iter().flat_map(objects_of).flatten();
        Some(
            objects
                .map(|it| {
                    (
                        it.written.to_string(),
                        it.at("metadata").to_json(),
                        source.position(it.name_offset()),
                    )
                })
                .collect::<Vec<_>>(),
        )
    });
    // A syntax error inside a skipped schema goes unseen, so only one direction holds.
    assert!(full.is_none() || skipped == full);
}

/// A script that can also run itself as a mounted file.
pub fn shell(script: &str) {
    struct Mounted<'s>(&'s str);
    impl crate::shell::Container for Mounted<'_> {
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
    let calls = crate::shell::calls(
        vec!["sh".into(), "-c".into(), script.into()],
        &Mounted(script),
    );
    assert!(calls.iter().all(|call| !call.words.is_empty()));
}

/// An edit is refused, or leaves the same objects, each with its new wave.
pub fn edit(bytes: &[u8]) {
    let Some(source) = decode(bytes) else { return };
    edit::with_component(&source, "waves");
    let objects = |source: &Arc<SourceText>| {
        let lists: Result<Vec<_>, _> = yaml::parse(source, Schemas::Skip)?
            .iter()
            .map(objects_of)
            .collect();
        lists.map(|lists| lists.concat())
    };
    let Ok(before) = objects(&source) else { return };
    let change = |object: &crate::kube::Object| Change {
        resource: Resource {
            key: object.written,
            object: object.clone(),
        },
        set: [("wave".into(), "1".into())].into(),
        remove: Vec::from_iter(object.at("metadata.labels").entry("wave").map(|_| Removal {
            place: Place::Labels,
            key: "wave".into(),
            successor: "wave".into(),
        })),
    };
    let changes: Vec<_> = before.iter().map(change).collect();
    let (text, refused) = edit::apply(&source, &changes.iter().collect::<Vec<_>>());
    let after =
        objects(&Arc::new(SourceText::from_text("", text))).expect("the edited text parses");
    assert!(
        before
            .iter()
            .map(|it| it.written)
            .eq(after.iter().map(|it| it.written))
    );
    assert!(!refused.is_empty() || after.iter().all(|it| it.annotations().get("wave").is("1")));
}
