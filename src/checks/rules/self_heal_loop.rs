//! A resource that the cluster changes or removes, and that self-heal then puts back without end.

use crate::argo::application::{Application, covers};
use crate::checks::finding::{Finding, Mention};
use crate::checks::rule::Rule;
use crate::graph::Member;
use crate::knowledge::schema::Drift;
use crate::knowledge::template::ObjectScope;
use crate::sync::ScheduledUnit;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let Some(application) = unit
        .members
        .unit
        .application()
        .filter(|own| own.heals_itself())
    else {
        return Vec::new();
    };
    let resources = unit
        .members
        .own()
        .filter(|member| !member.directives.is_hook);
    resources
        .filter_map(|member| check_member(unit, application, member))
        .collect()
}

fn check_member(unit: ScheduledUnit, application: Application, member: &Member) -> Option<Finding> {
    let root = member.resource.root();
    let applies = |drift: &&Drift| {
        drift
            .since
            .is_none_or(|since| since <= unit.members.version)
            && drift.when.holds(&ObjectScope::of(root))
            && !(drift.is_default && unit.members.has_server_diff())
    };
    let drift = member
        .facts
        .kind
        .entries()
        .flat_map(|entry| &entry.drifts)
        .find(applies)?;
    let field = drift.when.path.text.rsplit('.').next()?;
    let words = [field, "managedFieldsManagers"];
    let is_ignored = application.ignore_rules(&member.key()).any(|rule| {
        covers(rule, &drift.when.path.text)
            || words
                .iter()
                .any(|word| rule.to_json().to_string().contains(word))
    }) || unit
        .world
        .argo
        .settings
        .as_ref()
        .is_some_and(|settings| settings.ignores_differences_in(&member.key(), &words));
    if is_ignored && !drift.removes {
        return None;
    }
    let subject = Mention::at(
        member.resource,
        drift.when.path.select(root).into_iter().next()?,
        "set in Git",
    );
    Some(
        Finding::new(
            Rule::SelfHealLoop,
            subject,
            format!("{} {}", member.key(), drift.problem),
        )
        .effect("The Application is then out of sync, so self-heal applies it again, without end.")
        .help(&drift.advice),
    )
}
