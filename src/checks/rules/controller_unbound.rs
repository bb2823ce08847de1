//! An application controller whose role is bound to another account than the one that it runs as.

use crate::checks::{Finding, Mention, Rule};
use crate::graph::Member;
use crate::knowledge::schema::ArgoProgram;
use crate::kube::{Key, rbac};
use crate::sync::ScheduledUnit;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let members = unit.members.own();
    let controllers = members.filter(|member| {
        member.facts.runs(ArgoProgram::ApplicationController) && member.facts.starts_pods()
    });
    controllers
        .filter_map(|controller| check_controller(unit, controller))
        .collect()
}

fn check_controller(unit: ScheduledUnit, controller: &Member) -> Option<Finding> {
    let world = unit.world;
    let pod = controller.entry().pod()?;
    let account = pod.account(&controller.key());
    if account.namespace.is_empty() || unit.members.unit.is_partial {
        return None;
    }
    // Another binding of the same kind may have taken its place.
    let is_bound_by = |kind| {
        let mut bindings = world.all.bindings_covering(&account);
        bindings
            .any(|binding| binding.key().kind == kind || binding.key().kind == "ClusterRoleBinding")
    };
    let is_unbound = !is_bound_by("RoleBinding".into());
    let mut bindings = unit
        .members
        .own()
        .filter(|member| rbac::is_binding(&member.key()) && !is_bound_by(member.key().kind));
    let (binding, named) = bindings.find_map(|binding| {
        Some((
            binding,
            meant_for(binding, &account, controller, is_unbound)?,
        ))
    })?;

    let subject = Mention::at(
        binding.resource,
        binding.resource.at("subjects"),
        format!("binds {}/{}", named.namespace, named.name),
    );
    let message = format!(
        "{} binds the ServiceAccount {}/{}, but {} runs as {}/{}",
        binding.key(),
        named.namespace,
        named.name,
        controller.key(),
        account.namespace,
        account.name
    );
    let finding = Finding::new(Rule::ControllerUnbound, subject, message)
        .effect(
            "Unless something outside the repository binds the controller's ServiceAccount, \
             the controller loses its permissions and can sync nothing, not even a fix.",
        )
        .help(
            "Put the controller's ServiceAccount in the binding's `subjects`. Argo CD's \
             install manifests hard-code the namespace `argocd`; kustomize's `namespace` \
             field corrects that.",
        )
        .related([Mention::at(
            controller.resource,
            pod.account_field(),
            "runs as this ServiceAccount",
        )]);
    Some(finding)
}

/// The account that a binding names, if its own name or its role's shows that it is meant for the controller.
fn meant_for(
    binding: &Member,
    account: &Key,
    controller: &Member,
    is_unbound: bool,
) -> Option<Key> {
    let is_named_after_it = [binding.key().name, rbac::role_of(binding.resource).name]
        .iter()
        .any(|name| *name == account.name || *name == controller.key().name);
    // A controller with no binding at all cannot be a namespaced install beside another Argo CD.
    rbac::subjects(binding.resource).find(|named| {
        named != account && (is_named_after_it || (is_unbound && named.name == account.name))
    })
}
