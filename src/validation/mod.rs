//! What the API server makes of one object, given the schema of its kind: what it refuses, and what it stores.

mod bounds;
mod expressions;
mod fault;
mod formats;
mod relations;
mod schedule;
mod stored;
mod walk;

use crate::knowledge::api::{Format, Schema};
use crate::kube::Object;
use crate::yaml::Node;
use walk::Walk;

pub use fault::{Fault, Hint, Problem};
pub use formats::is_data_key;
pub use schedule::is_valid as is_schedule;
pub use stored::{Comparison, Difference};

/// Whose rules decide what an empty value means, and whether the schema is the cluster's own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// One of Kubernetes' own kinds, from the table. An empty value is a missing one.
    Go,
    /// One of Argo CD's kinds, from the table.
    KnownCrd,
    Crd,
}

/// `old` is the live object, or an absent node.
pub fn faults<'d>(
    object: &'d Object,
    old: Node<'d>,
    schema: &Schema,
    dialect: Dialect,
) -> Vec<Fault<'d>> {
    let mut walk = Walk::new(dialect);
    walk.value(object.root(), old, schema);
    if dialect == Dialect::Go {
        walk.faults.extend(relations::faults(object));
    }
    let name = object.at("metadata.name");
    let problem = match schema.name_length.filter(|&most| name.str().len() > most) {
        Some(most) => Some(format!("must have at most {most} characters")),
        None => formats::mismatch(schema.name.unwrap_or(Format::Subdomain), name),
    };
    walk.faults
        .extend(problem.map(|text| Fault::new("metadata.name", name, Problem::Value(text))));
    walk.faults
}

/// The faults in a part of a custom resource that has one of Kubernetes' own types, such as its metadata.
pub fn faults_of_part<'d>(object: &'d Object, path: &'d str, type_name: &str) -> Vec<Fault<'d>> {
    let mut walk = Walk::new(Dialect::Go).starting_at(path);
    let node = object.at(path);
    walk.value(
        node,
        node.absent(),
        Schema::named(type_name).unwrap_or(Schema::any()),
    );
    walk.faults
}
