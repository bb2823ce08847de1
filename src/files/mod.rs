//! The one way to read the user's files: a [`Snapshot`] of the work tree, the git index or a revision, with edits laid
//! on top.

mod content;
mod disk;
mod links;
mod listing;
mod manifests;
mod namer;
mod placeholders;
mod reads;
mod revision;
mod snapshot;
mod tree;

pub use content::{Content, FileKind};
pub use disk::real_location;
pub use links::escaping_link;
pub use listing::Gap;
pub use manifests::{
    FileContent, SKIP_MARK, STANDARD_INPUT_NAME, may_hold_applications, objects_in,
    objects_of_build, parse_objects, read_found, read_named,
};
pub use namer::Namer;
pub use namer::working_folder;
pub use reads::Reads;
pub use revision::Revision;
pub use snapshot::{Parsing, Reach, Snapshot, Target};
pub use tree::{FoundPath, LEAVES_REPOSITORY, Tree};
