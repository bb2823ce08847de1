//! Reads each source once for each state of its inputs, so that another pass, the base revision and the trial of a fix
//! rebuild only what differs.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::context::{Asked, Context};
use super::reading::{Builder, Reading};
use super::sources::ResolvedSource;
use super::tools::Renderer;
use crate::files::Reads;
use crate::memo::locked;

pub struct SourceReader {
    pub renderer: Arc<Renderer>,
    known: Mutex<HashMap<ResolvedSource, Vec<Arc<KnownReading>>>>,
}

/// A reading, with all that it was worked out from.
struct KnownReading {
    reading: Reading,
    reads: Reads,
    asked: Asked,
    has_values: bool,
}

impl SourceReader {
    pub fn new(renderer: Arc<Renderer>) -> Self {
        Self {
            renderer,
            known: Mutex::default(),
        }
    }

    /// A reader that starts with what this one knows, and keeps what it learns to itself.
    pub fn fork(&self) -> Self {
        Self {
            renderer: self.renderer.clone(),
            known: Mutex::new(locked(&self.known).clone()),
        }
    }

    pub fn read(&self, source: &ResolvedSource, context: &Context) -> Reading {
        let builder = |context| Builder {
            context,
            renderer: &self.renderer,
        };
        // The user may name a pipe, or a file in no repository, so such a read is not noted.
        if matches!(source, ResolvedSource::Named(_)) {
            return builder(context).read(source);
        }
        let earlier = locked(&self.known).get(source).cloned().unwrap_or_default();
        let still_holds = |known: &&Arc<KnownReading>| {
            known.has_values == context.surveys_values
                && known.reads.hold_in(&context.files)
                && context.repeat(&known.asked)
        };
        if let Some(known) = earlier.iter().find(still_holds) {
            return known.reading.clone();
        }

        let ((mut reading, asked), reads) = Reads::during(&context.files, |files| {
            let context = &context.with_files(files);
            (
                Builder {
                    context,
                    renderer: &self.renderer,
                }
                .read(source),
                context.asked(),
            )
        });
        reading.traits.files = reads.files();
        context.repeat(&asked);
        let known = KnownReading {
            reading: reading.clone(),
            reads,
            asked,
            has_values: context.surveys_values,
        };
        locked(&self.known)
            .entry(source.clone())
            .or_default()
            .push(Arc::new(known));
        reading
    }
}
