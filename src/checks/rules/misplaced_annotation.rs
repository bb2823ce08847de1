//! One of Argo CD's annotations, written as a label or on a pod template.

use crate::argo::annotation;
use crate::checks::{Finding, Mention, Place, Repair, Rule};
use crate::graph::Member;
use crate::sync::ScheduledUnit;
use crate::yaml::Node;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for member in unit.members.annotated() {
        let mut reported = Vec::new();
        for (place, map) in wrong_places(member) {
            for (key, value) in map
                .pairs()
                .filter(|(key, _)| annotation::ALL.contains(&key.str()))
            {
                // Kustomize's commonAnnotations and many charts write both places, which is harmless.
                let is_also_right = member.resource.annotations().get(key.str()).exists();
                if !is_also_right && !reported.contains(&key.str()) {
                    reported.push(key.str());
                    findings.push(describe(member, place, key, value));
                }
            }
        }
    }
    findings
}

/// The maps of the member that Argo CD does not read its annotations from.
fn wrong_places<'w>(member: &Member<'w>) -> Vec<(Place, Node<'w>)> {
    let mut places = vec![(Place::Labels, member.resource.at("metadata.labels"))];
    let Some(pod) = member.facts.kind.pod_path.filter(|path| !path.is_empty()) else {
        return places;
    };
    // A CronJob has a Job template around its pod's.
    let job = pod.strip_suffix(".spec.template");
    for template in job.into_iter().chain([pod]) {
        let metadata = member.resource.at(template).get("metadata");
        places.push((Place::PodAnnotations(template), metadata.get("annotations")));
        places.push((Place::PodLabels(template), metadata.get("labels")));
    }
    places
}

fn describe(member: &Member, place: Place, key: Node, value: Node) -> Finding {
    let whereabouts = match place {
        Place::PodAnnotations(_) => "on a template inside it",
        Place::PodLabels(_) => "as a label of its pods",
        Place::Labels | Place::Annotations => "as a label",
    };
    let mut repair = Repair::set(member, key.str(), value.str());
    // A selector may depend on a pod's label, so that one stays.
    if !matches!(place, Place::PodLabels(_)) {
        repair = repair.replacing(place, key.str());
    }
    let subject = Mention::at(member.resource, key, "ignored here");
    let message = format!("{} has `{}` {whereabouts}", member.key(), key.str());
    Finding::new(Rule::MisplacedAnnotation, subject, message)
        .effect("Argo CD reads it only from the resource's own metadata.annotations.")
        .help("Move it there.")
        .repairs([repair])
}
