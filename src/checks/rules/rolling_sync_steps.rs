//! A RollingSync whose steps do not select its Applications as its author meant.

use crate::argo::application::is_set;
use crate::argo::rolling::{is_manual_gate, steps, steps_selecting};
use crate::checks::grade::Impact;
use crate::checks::{Finding, Mention, Rule};
use crate::graph::{Member, MemberId, Members};
use crate::kube::{Key, Resource};
use crate::sync::ScheduledUnit;
use crate::text::{listed, nearest, suggestion};
use crate::yaml::Node;

const STEPS: &str = "spec.strategy.rollingSync.steps";
const OPERATORS: [&str; 2] = ["In", "NotIn"];

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for member in unit.members.own().filter(|member| is_set(&member.key())) {
        let set = member.resource;
        let steps = steps(set);
        if steps.is_empty() {
            findings.extend(check_strategy_type(set));
            continue;
        }
        let faults = check_expressions(set, &steps);
        // What faulty expressions select is not worth a second finding.
        if faults.is_empty() {
            findings.extend(check_selection(unit.members, member, &steps));
        }
        findings.extend(faults);
        findings.extend(steps.iter().filter_map(|&step| check_max_update(set, step)));
    }
    findings
}

/// The start of a finding that points at `field`.
fn finding(set: &Resource, field: Node, label: &str, fault: &str) -> Finding {
    let message = format!("{} {fault}", set.key);
    Finding::new(
        Rule::RollingSyncSteps,
        Mention::at(set, field, label),
        message,
    )
}

/// For a set that has no steps in force.
fn check_strategy_type(set: &Resource) -> Option<Finding> {
    let strategy = set.at("spec.strategy.type");
    let (fault, help) = match strategy.str() {
        "RollingSync" => ("is a RollingSync with no steps", "Add rollingSync.steps."),
        "AllAtOnce" => return None,
        other if nearest(other, ["RollingSync"]).is_some() || !set.at(STEPS).is_empty() => (
            "has steps, but its strategy type is not `RollingSync`",
            "Write `type: RollingSync`, exactly so.",
        ),
        _ => return None,
    };
    let finding = finding(set, strategy, "no rolling sync takes place", fault);
    Some(
        finding
            .effect("Its Applications are not synced in steps.")
            .help(help),
    )
}

fn check_max_update(set: &Resource, step: Node) -> Option<Finding> {
    if !is_manual_gate(step) {
        return None;
    }
    let finding = finding(
        set,
        step.get("maxUpdate"),
        "needs a manual sync",
        "has a step with maxUpdate 0",
    )
    .impact(Impact::Harmless)
    .effect("That step and all later ones wait until someone syncs its Applications manually.")
    .help("Raise maxUpdate, unless you intend that.");
    Some(finding)
}

fn check_expressions(set: &Resource, steps: &[Node]) -> Vec<Finding> {
    let labels = label_keys(set);
    let mut reported_keys = Vec::new();
    let mut findings = Vec::new();
    for expression in steps
        .iter()
        .flat_map(|step| step.get("matchExpressions").items())
    {
        let operator = expression.get("operator");
        let key = expression.get("key");
        let is_unset = labels
            .as_ref()
            .is_some_and(|labels| !labels.contains(&key.str()));
        if !OPERATORS.contains(&operator.str()) {
            findings.push(unknown_operator(set, operator));
        } else if is_unset && !reported_keys.contains(&key.str()) {
            reported_keys.push(key.str());
            findings.push(unset_label(set, key));
        }
    }
    if let Some((key, _)) = steps.iter().find_map(|step| step.entry("matchLabels")) {
        let finding = finding(
            set,
            key,
            "a step has no such field",
            "has a step with `matchLabels`",
        )
        .effect("A step without expressions selects every Application.")
        .help("Write it as `matchExpressions`.");
        findings.push(finding);
    }
    findings
}

/// The keys of the labels that the set gives its Applications. None where they may get others too.
fn label_keys(set: &Resource) -> Option<Vec<&str>> {
    let labels = set.at("spec.template.metadata.labels").entries();
    let keys: Vec<&str> = labels.map(|(key, _)| key.str()).collect();
    let mut generators = set.at("spec.generators").items().flat_map(Node::entries);
    let may_have_more = set.at("spec.templatePatch").exists()
        || keys.iter().any(|key| key.contains("{{"))
        || generators.any(|(_, body)| body.at("template.metadata.labels").exists());
    (!may_have_more).then_some(keys)
}

fn unknown_operator(set: &Resource, operator: Node) -> Finding {
    let fault = format!(
        "has the unknown operator `{}`{}",
        operator.str(),
        suggestion(operator.str(), OPERATORS)
    );
    finding(set, operator, "only In and NotIn exist", &fault)
        .effect(
            "Such a step selects no Application that has the label, and every one that lacks it.",
        )
        .help("Write `In` or `NotIn`.")
}

fn unset_label(set: &Resource, key: Node) -> Finding {
    let fault = format!(
        "selects by the label `{}`, which its template does not set",
        key.str()
    );
    finding(set, key, "no Application has this label", &fault)
        .effect("Steps see only the generated Application's labels, not those of a cluster or of the ApplicationSet.")
        .help("Set it under spec.template.metadata.labels.")
}

/// Finds the generated Applications that no step selects, or that several do.
fn check_selection(members: &Members, set: &Member, steps: &[Node]) -> Vec<Finding> {
    let mut in_none = Vec::new();
    let mut in_several = Vec::new();
    for application in generated(members, set) {
        let labels = application.labels();
        if labels
            .0
            .iter()
            .any(|(key, value)| key.contains("{{") || value.contains("{{"))
        {
            continue;
        }
        let selecting = steps_selecting(steps, &labels);
        // A last step with no expressions is the usual way to say "all the rest".
        let selective = selecting
            .iter()
            .filter(|&&step| !steps[step].get("matchExpressions").is_empty());
        if selecting.is_empty() {
            in_none.push(application.key);
        } else if selective.count() > 1 {
            in_several.push(application.key);
        }
    }
    let mut findings = Vec::new();
    if !in_none.is_empty() {
        let finding = selection_finding(set.resource, in_none, "no step")
            .effect(
                "RollingSync turns automated sync off, so an Application that is in no step is \
                 never synced.",
            )
            .help("Add the Application's label value to a step.");
        findings.push(finding);
    }
    if !in_several.is_empty() {
        let finding = selection_finding(set.resource, in_several, "several steps")
            .effect(
                "An Application is synced in the first step that selects it, which may be \
                 earlier than you intend.",
            )
            .help("Change the steps' expressions so that they do not overlap.");
        findings.push(finding);
    }
    findings
}

fn generated<'w>(members: &Members<'w>, set: &Member) -> impl Iterator<Item = &'w Resource> {
    let mut children = members.unit.children.iter();
    let child = children.find(|child| MemberId::of_own(child.resource) == set.id);
    let unit = child.map(|child| &members.world.units[child.unit]);
    unit.into_iter().flat_map(|unit| &unit.resources)
}

fn selection_finding(set: &Resource, applications: Vec<Key>, steps: &str) -> Finding {
    let fault = format!("selects {} in {steps}", listed(&applications, 3));
    finding(set, set.at(STEPS), "these steps", &fault)
        .related(applications.into_iter().map(Mention::absent))
}
