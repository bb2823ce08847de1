//! Annotations that the values give a chart which was not read, judged as those of a resource would be.

use crate::argo::AnnotationsInValues;
use crate::checks::finding::{Finding, Mention};
use crate::checks::rule::Rule;
use crate::confidence::Confidence;
use crate::text::clipped;
use crate::world::World;

/// What a rule finds wrong with one map of annotations.
pub struct Fault {
    /// Worded to follow "has".
    pub what: String,
    pub effect: &'static str,
    pub help: String,
}

/// One finding for each Application and fault, since values often repeat an annotation for many resources.
pub fn findings(
    world: &World,
    rule: Rule,
    fault_of: impl Fn(&AnnotationsInValues) -> Option<Fault>,
) -> Vec<Finding> {
    let mut faults: Vec<_> = world
        .stand_ins
        .annotations
        .iter()
        .filter_map(|map| Some((map, fault_of(map)?)))
        .collect();
    faults.dedup_by(|(later, again), (earlier, fault)| {
        later.owner.is_copy_of(&earlier.owner) && again.what == fault.what
    });
    let describe = |(map, fault): (&AnnotationsInValues, Fault)| {
        let subject = Mention::object(
            &map.owner,
            map.owner.name_offset(),
            "gives the chart these values",
        );
        let message = format!(
            "`{}` in the values of {} has {}",
            clipped(&map.path, 100),
            map.source,
            fault.what
        );
        Finding::new(rule, subject, message)
            .confidence(Confidence::Likely)
            .effect(fault.effect)
            .help(fault.help)
    };
    faults.into_iter().map(describe).collect()
}
