//! An application controller that stops itself, and whose successor needs something that is not there yet.
//!
//! It is a stall if that comes in a later step, and a race if nothing waits for it.

use crate::argo::{ArgoInstall, Version, install};
use crate::checks::grade::When;
use crate::checks::{Finding, Mention, Rule};
use crate::confidence::Confidence;
use crate::facts::Fact;
use crate::knowledge::schema::ArgoProgram;
use crate::kube::Key;
use crate::sync::{Cause, MemberNeed, ScheduledUnit, Stall};
use crate::world::{Supply, Way, World};

pub const STALL_EFFECT: &str = "The sync stops the running application controller, and the new one cannot start. No \
     controller is left to apply the rest of the sync, or a fix.";

pub const RACE_EFFECT: &str = "This is a race, not a certain deadlock. The sync stops the running application controller \
     before the new one starts. If what the new one needs is then late or never created, no \
     controller is left to finish the sync or to apply a fix. The risk ends once that resource \
     is in the cluster.";

/// For someone who has not said what is live.
pub const RACE_ADVICE: &str = "If it is there already, tell wavelint with --from or --from-git.";

pub fn is_lockout(unit: ScheduledUnit, stall: &Stall) -> bool {
    matches!(stall.cause, Cause::Late(_)) && stops_controller(unit, stall.victim())
}

/// Where several members lack the same thing, the finding must be about the controller among them.
pub fn make_controller_the_victim(unit: ScheduledUnit, stall: &mut Stall) {
    let topic = stall.victim().need.fact.topic();
    let mut others = stall.others.iter_mut();
    if let Some(controller) =
        others.find(|waiter| waiter.need.fact.topic() == topic && stops_controller(unit, **waiter))
    {
        std::mem::swap(controller, &mut stall.chain[0]);
    }
}

fn stops_controller(unit: ScheduledUnit, MemberNeed { member, need }: MemberNeed) -> bool {
    need.confidence == Confidence::Certain
        && unit.interrupts(member, ArgoProgram::ApplicationController)
}

/// A commit that moves upstream's manifests to a release with the redis Secret brings the same race. The simulation
/// finds it only if both revisions were read, but their versions are enough to tell.
pub fn check_upgrade(world: &World) -> Vec<Finding> {
    let mut findings = Vec::new();
    for install in &world.stand_ins.argo_installs {
        let before = world.environment.stand_ins_before.same_as(install);
        let is_simulated = install.is_read && before.is_none_or(|old| old.is_read);
        let syncs_itself = install.cluster.is_empty() && !world.argo.is_managed_from_outside();
        let secret = install.key("", "Secret", "argocd-redis");
        // If the install was read, its own Redis is what makes the Secret.
        let comes_in_time = world.live.has(&secret)
            || match world.supply(Fact::Exists(secret)) {
                Supply::Unit(_, Way::Made(_)) => !install.is_read,
                other => other.is_known(),
            };
        if install.has_unordered_redis
            && syncs_itself
            && !is_simulated
            && !comes_in_time
            && let Some(old) = before
                .map_or(world.argo.live_version(), |old| old.version)
                .filter(|old| !old.has_redis_secret())
            && let Some(new) = install.version.filter(|new| new.has_redis_secret())
        {
            findings.push(describe_upgrade(install, secret, old, new));
        }
    }
    findings
}

fn describe_upgrade(install: &ArgoInstall, secret: Key, old: Version, new: Version) -> Finding {
    let controller = install.key("apps", "StatefulSet", install::CONTROLLER);
    let subject = install
        .owner
        .as_ref()
        .map_or(controller, |owner| owner.written);
    let name = install
        .owner
        .as_ref()
        .map_or(install.unit.clone(), |owner| owner.written.to_string());
    let message = format!(
        "{name} upgrades Argo CD from {old} to {new}, whose application controller needs the \
         new {secret}"
    );
    let mention = Mention::at_version(install, subject, format!("was {old}"));
    Finding::new(Rule::ControllerLockout, mention, message)
        .confidence(Confidence::Likely)
        .when(When::OnUpdate)
        .effect(
            "Redis creates that Secret in the same sync wave that stops the running \
             controller. If Redis is late or fails, no controller is left to finish the sync \
             or to apply a fix.",
        )
        .help(
            "Run `wavelint fetch` for both revisions, then lint again with `--fix`, \
             which moves Redis to an earlier wave. Or create the Secret, with the key \
             `auth`, before you sync.",
        )
        .related([controller, secret].map(Mention::absent))
}
