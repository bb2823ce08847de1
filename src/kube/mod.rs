//! Typed views of Kubernetes objects.

pub mod crd;
mod difference;
mod key;
mod name;
pub mod network;
mod object;
pub mod pod;
pub mod pod_security;
mod quantity;
pub mod quota;
pub mod rbac;
mod redaction;
mod selector;
pub mod webhook;

pub use difference::{FieldDifference, Segment, differences};
pub use key::{Key, KindKey};
pub use name::Name;
pub use object::{ORIGIN_ANNOTATION, Object, Origin, Resource, Spot, objects_of};
pub use quantity::quantity;
pub use redaction::{HIDDEN, Redaction, secret_data};
pub use selector::{Labels, Selector, expression_matches};
