//! A health check of the user's that stops with an error, or fails a resource before it has a status.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::checks::finding::{Finding, Mention};
use crate::checks::grade::Impact;
use crate::checks::rule::Rule;
use crate::graph::Member;
use crate::lua;
use crate::sync::ScheduledUnit;
use crate::world::World;
use crate::world::health::{Behaviour, HealthCheck, OPEN_LIBS_KEY};

const EFFECT: &str =
    "Each Application with such a resource gets a ComparisonError, and its sync fails.";

/// A call of a library that a script gets only with `useOpenLibs`, before any comment.
static LIBRARY_CALL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:-?[^-])*?(?:^|[^\w.])(string|math)\.\w+\s*\(").expect("the pattern is valid")
});

pub fn check(world: &World) -> Vec<Finding> {
    let checks = world
        .argo
        .settings
        .iter()
        .flat_map(|settings| settings.health_checks());
    checks
        .filter_map(|check| check_script(world, check))
        .collect()
}

fn check_script(world: &World, check: &HealthCheck) -> Option<Finding> {
    let library = check
        .script
        .lines()
        .enumerate()
        .find_map(|(position, line)| {
            Some((position + 1, LIBRARY_CALL.captures(line)?.get(1)?.as_str()))
        });
    let (problem, help) = if let Some(line) =
        lua::syntax_error(&check.script).filter(|_| !crate::opaque::is_opaque(&check.script))
    {
        (
            format!("has a syntax error in its line {line}"),
            "Correct the script.".into(),
        )
    } else {
        let (line, name) = library.filter(|_| !check.has_open_libs)?;
        let key = format!("{OPEN_LIBS_KEY}{}", check.kinds.replacen('/', "_", 1));
        (
            format!(
                "calls the `{name}` library in its line {line}, which Argo CD does not load for it"
            ),
            format!("Do without it, or set `{key}: \"true\"`."),
        )
    };
    let subject = match check.place {
        Some((holder, offset)) => Mention::at_offset(holder, offset, "here"),
        None => {
            let install = world.stand_ins.unread_argo().next()?;
            Mention::at_version(
                install,
                install.key("", "ConfigMap", "argocd-cm"),
                "its settings have the check".into(),
            )
        }
    };
    Some(
        Finding::new(
            Rule::BrokenHealthCheck,
            subject,
            format!("the health check for {} {problem}", check.kinds),
        )
        .effect(EFFECT)
        .help(help),
    )
}

/// Only a sync that waits for the resource looks at it so early.
pub fn check_gates(unit: ScheduledUnit) -> Vec<Finding> {
    let check_member = |member: &Member| {
        let (problem, effect) = match unit.world.argo.custom_health(member.resource)? {
            Behaviour::CrashesAtFirst => ("stops with an error", "the operation ends in an error"),
            Behaviour::FailsAtFirst => ("answers Degraded", "the attempt fails"),
            _ => return None,
        };
        let message = format!(
            "the health check for {} {problem} while it has no status",
            member.key()
        );
        let finding = Finding::new(
            Rule::BrokenHealthCheck,
            Mention::whole(member.resource, "the sync waits for it"),
            message,
        )
        .effect(format!(
            "If Argo CD looks at it before its controller does, {effect}."
        ))
        .help("Have the script answer Progressing if `obj.status` is nil.");
        // A retry gets past it.
        let is_retried = unit
            .members
            .unit
            .application()
            .is_none_or(|own| !own.never_retries());
        unit.is_gate(member.id).then(|| {
            if is_retried {
                finding.impact(Impact::HealsItself)
            } else {
                finding
            }
        })
    };
    unit.members.own().filter_map(check_member).collect()
}
