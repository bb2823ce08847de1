//! Who needs what, and who provides it: the members of a sync, the order of its steps, and the graph between them.

mod link;
mod member_set;
mod members;
mod schedule;
mod vertices;

pub use link::Scope;
pub use link::{blocking_policies, link};
pub use member_set::{Member, MemberId, MemberSet};
pub use members::Members;
pub use schedule::{Awaits, Schedule, Step, StepId, kind_rank};
pub use vertices::{Edge, Graph, LinkedNeed, Vertex, VertexId};
