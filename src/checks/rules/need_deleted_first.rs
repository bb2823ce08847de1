//! A PostDelete hook that needs something which is deleted before it runs.

use crate::argo::annotation;
use crate::changes::is_spared;
use crate::checks::grade::When;
use crate::checks::{Finding, Mention, Rule};
use crate::confidence::Confidence;
use crate::facts::{Fact, Need, wanted};
use crate::graph::{Member, Members};
use crate::kube::rbac;
use crate::sync::ScheduledUnit;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let members = unit.members;
    let hooks = members.annotated().iter().filter(|member| {
        member.directives.is_post_delete && members.version.has_post_delete_hooks()
    });
    let mut findings = Vec::new();
    for hook in hooks {
        let mut needs = hook.facts.needs();
        if let Some((need, provider)) =
            needs.find_map(|need| Some((need, deleted_provider(members, hook, need)?)))
        {
            findings.push(describe(members, hook, need, provider));
        }
    }
    findings
}

/// The member that meets the need, if it goes with the Application and no hook brings it back.
fn deleted_provider<'m>(
    members: &'m Members,
    hook: &Member,
    need: &Need,
) -> Option<&'m Member<'m>> {
    let application = members.unit.kind.owner();
    let is_gone = |member: &Member| {
        !member.directives.is_post_delete
            && !is_spared(member.resource, application, members.version)
    };
    let object = need.fact.object()?;
    if let Fact::Permitted(account, _) = need.fact {
        let mut bindings = members.written().iter().filter(|member| {
            rbac::is_binding(&member.key())
                && rbac::subjects(member.resource).any(|subject| subject == account)
        });
        let first = bindings.next()?;
        return (is_gone(first) && bindings.all(is_gone)).then_some(first);
    }
    let provider = &members[members.find(&object)?];
    let is_required = need.confidence == Confidence::Certain
        && provider.id != hook.id
        && !members.world.given.has(&object);
    (is_required && is_gone(provider)).then_some(provider)
}

fn describe(members: &Members, hook: &Member, need: &Need, provider: &Member) -> Finding {
    let is_cascading = members
        .unit
        .kind
        .owner()
        .is_some_and(crate::changes::cascades);
    let subject = Mention::at_offset(hook.resource, need.offset(), wanted(need));
    let message = format!(
        "{} is a PostDelete hook and {}, but {} is deleted before it runs",
        hook.key(),
        wanted(need),
        provider.key()
    );
    Finding::new(Rule::NeedDeletedFirst, subject, message)
        .when(if is_cascading {
            When::Always
        } else {
            When::Later
        })
        .effect(
            "When the Application is deleted with its resources, the hook cannot finish, and the \
             Application stays in deletion.",
        )
        .help(format!(
            "Give the hook its own copy that is also a PostDelete hook, or keep the resource \
             with `{}: Delete=false`.",
            annotation::OPTIONS
        ))
        .related([Mention::whole(
            provider.resource,
            "deleted with the Application",
        )])
}
