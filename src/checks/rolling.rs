//! RollingSync strategies that do not roll.

use super::{Finding, Mention, ScheduledUnit, Severity, rule};
use crate::argo::application::is_set;
use crate::argo::rolling::{steps, steps_selecting};
use crate::knowledge::schema::ArgoProgram;
use crate::kube::Resource;
use crate::text::{listed, nearest, suggestion};
use crate::yaml::Node;

const SWITCH: &str = "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_PROGRESSIVE_SYNCS";

pub fn check(view: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (member, own) in view
        .scene
        .own()
        .filter(|(_, own)| is_set(&own.resource.key))
    {
        let set = own.resource;
        if steps(set).is_empty() {
            findings.extend(inert_strategy(set));
            continue;
        }
        findings.extend(disabled(view, set));
        let faults = faulty_expressions(set);
        if faults.is_empty() {
            findings.extend(membership(view, member));
        }
        findings.extend(faults);
        for limit in steps(set)
            .into_iter()
            .map(|step| step.get("maxUpdate"))
            .filter(|limit| limit.int() == Some(0) || limit.is("0%"))
        {
            let finding = finding(
                set,
                limit,
                "a manual gate",
                "has a step with maxUpdate 0".into(),
            );
            findings.push(Finding {
                severity: Severity::Note,
                ..finding
                    .effect("That step and all later ones wait until someone syncs it.")
                    .help("Raise it, unless that is meant.")
            });
        }
    }
    findings
}

/// The ApplicationSet controller, if it is in view and surely runs without progressive syncs.
pub fn disabling_controller<'w>(view: ScheduledUnit<'_, 'w>) -> Option<&'w Resource> {
    let world = view.scene.world;
    let controllers = world.running(ArgoProgram::ApplicationsetController, view.scene.index);
    let is_off = |entry: &crate::graph::Entry<'w>| {
        world
            .component_environment(*entry, entry.id)
            .and_then(|it| it.switch("--enable-progressive-syncs", SWITCH))
            == Some(false)
    };
    controllers
        .first()
        .filter(|_| controllers.iter().all(is_off))
        .map(|entry| entry.resource)
}

fn finding(set: &Resource, at: Node, label: &str, fault: String) -> Finding {
    Finding::new(
        rule::ROLLING_SYNC_STEPS,
        Severity::Warning,
        Mention::at(set, at.offset(), label),
        format!("{} {fault}", set.key),
    )
}

fn disabled(view: ScheduledUnit, set: &Resource) -> Option<Finding> {
    let controller = Mention::whole(
        disabling_controller(view)?,
        "runs without progressive syncs",
    );
    let finding = finding(
        set,
        set.at("spec.strategy.type"),
        "ignored",
        "asks for a RollingSync, which is not enabled".into(),
    )
    .effect("The steps are silently ignored, and the template's own sync policy applies to all Applications at once.")
    .help("Set `applicationsetcontroller.enable.progressive.syncs: \"true\"` in argocd-cmd-params-cm.");
    Some(Finding {
        rule: rule::ROLLING_SYNC_DISABLED,
        ..finding.with([controller])
    })
}

fn inert_strategy(set: &Resource) -> Option<Finding> {
    let kind = set.at("spec.strategy.type");
    let (fault, help) = match kind.str() {
        "RollingSync" => ("is a RollingSync with no steps", "Add rollingSync.steps."),
        "AllAtOnce" => return None,
        other
            if nearest(other, ["RollingSync"]).is_some()
                || !set.at("spec.strategy.rollingSync.steps").is_empty() =>
        {
            (
                "has steps, but its strategy type is not `RollingSync`",
                "Write `type: RollingSync`, exactly so.",
            )
        }
        _ => return None,
    };
    Some(
        finding(set, kind, "nothing rolls", fault.into())
            .effect("Its Applications are not synced in steps.")
            .help(help),
    )
}

fn faulty_expressions(set: &Resource) -> Vec<Finding> {
    let labels: Vec<&str> = set
        .at("spec.template.metadata.labels")
        .entries()
        .map(|(key, _)| key.str())
        .collect();
    let has_more_labels = set.at("spec.templatePatch").exists()
        || labels.iter().any(|key| key.contains("{{"))
        || set
            .at("spec.generators")
            .items()
            .flat_map(Node::entries)
            .any(|(_, body)| body.at("template.metadata.labels").exists());
    let mut reported = Vec::new();
    let check = |expression: Node<'_>| {
        let (operator, key) = (expression.get("operator"), expression.get("key"));
        if !matches!(operator.str(), "In" | "NotIn") {
            let finding = finding(
                set,
                operator,
                "only In and NotIn exist",
                format!(
                    "has the unknown operator `{}`{}",
                    operator.str(),
                    suggestion(operator.str(), ["In", "NotIn"])
                ),
            );
            return Some(
                finding
                    .effect("Such a step selects no Application that has the label, and every one that lacks it.")
                    .help("Write `In` or `NotIn`."),
            );
        }
        (!has_more_labels
            && !labels.contains(&key.str())
            && !reported.contains(&key.str().to_string()))
        .then_some(())?;
        reported.push(key.str().to_string());
        let finding = finding(
            set,
            key,
            "no Application has this label",
            format!(
                "selects by the label `{}`, which its template does not set",
                key.str()
            ),
        );
        Some(finding.effect("Steps see only the generated Application's labels, not those of a cluster or of the ApplicationSet.").help("Set it under spec.template.metadata.labels."))
    };
    let by_labels = steps(set)
        .into_iter()
        .find_map(|step| step.entry("matchLabels"))
        .map(|(key, _)| {
            finding(
                set,
                key,
                "a step has no such field",
                "has a step with `matchLabels`".into(),
            )
            .effect("A step without expressions selects every Application.")
            .help("Write it as `matchExpressions`.")
        });
    steps(set)
        .into_iter()
        .flat_map(|step| step.get("matchExpressions").items())
        .filter_map(check)
        .chain(by_labels)
        .collect()
}

fn membership(view: ScheduledUnit, member: usize) -> Vec<Finding> {
    let (scene, set) = (view.scene, view.resource(member));
    let steps = steps(set);
    let generated = scene
        .unit
        .children
        .iter()
        .filter(|(holder, _)| *holder == member)
        .flat_map(|(_, unit)| &scene.world.units[*unit].resources);
    let is_known = |application: &&Resource| {
        application
            .labels()
            .0
            .iter()
            .all(|(key, value)| !key.contains("{{") && !value.contains("{{"))
    };
    // A last step with no expressions is the usual way to say "all the rest".
    let selective = |selecting: &[usize]| {
        selecting
            .iter()
            .filter(|&&n| !steps[n].get("matchExpressions").is_empty())
            .count()
    };
    let (mut in_none, mut in_several) = (Vec::new(), Vec::new());
    for application in generated.filter(is_known) {
        match &steps_selecting(&steps, &application.labels())[..] {
            [] => in_none.push(application.key),
            selecting if selective(selecting) > 1 => in_several.push(application.key),
            _ => {}
        }
    }
    let faults = [
        (
            in_none,
            "no step",
            "RollingSync turns automated sync off, so it is never synced.",
            "Add its label's value to a step.",
        ),
        (
            in_several,
            "several steps",
            "It is synced in the first of them, which may be earlier than meant.",
            "Make the steps' expressions exclude one another.",
        ),
    ];
    let describe = |(keys, count, effect, help): (Vec<_>, &str, &str, &str)| {
        let finding = finding(
            set,
            set.at("spec.strategy.rollingSync.steps"),
            "these steps",
            format!("selects {} in {count}", listed(&keys, 3)),
        );
        finding
            .effect(effect)
            .help(help)
            .with(keys.into_iter().map(Mention::bare))
    };
    faults
        .into_iter()
        .filter(|(keys, ..)| !keys.is_empty())
        .map(describe)
        .collect()
}
