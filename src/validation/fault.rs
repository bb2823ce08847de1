//! One reason for which the API server refuses an object, or drops a part of it.

use crate::yaml::Node;

pub struct Fault<'d> {
    /// Such as `spec.ports[0].name`.
    pub path: String,
    /// The value, or the map that lacks it.
    pub node: Node<'d>,
    pub problem: Problem<'d>,
    /// The live object has the same value there.
    pub is_unchanged: bool,
}

/// Each text is worded to follow the field's name. None holds the value, which may be a secret.
pub enum Problem<'d> {
    Type(String),
    Value(String),
    /// A flag of the API server can allow it.
    Unusual(String),
    /// The value may be newer than the table.
    UnlistedValue(String),
    /// A patch of an object that is there already need not have it, and a webhook may add it.
    Missing(String),
    Unknown {
        hint: Option<Hint>,
        may_be_newer: bool,
    },
    /// The node repeats the key of an earlier item of its list.
    Repeated {
        first: Node<'d>,
        key: String,
        /// If not, only server-side apply refuses it.
        is_always_refused: bool,
        /// Client-side apply cannot make a patch for a new pair with other items between them.
        breaks_patch: bool,
    },
    /// A rule of the CRD, with its message.
    Rule(String),
    /// A rule of the CRD that compares with the live value.
    Transition {
        message: String,
        old: Node<'d>,
    },
}

/// What the author of an unknown field probably meant.
pub enum Hint {
    Spelt(String),
    LevelUp,
    /// It belongs in this field beside it.
    Below(String),
}

impl<'d> Fault<'d> {
    pub fn new(path: impl Into<String>, node: Node<'d>, problem: Problem<'d>) -> Self {
        Self {
            path: path.into(),
            node,
            problem,
            is_unchanged: false,
        }
    }
}
