//! When Argo CD deletes an object that has left Git, and when it takes others along.

use super::set_policy::ControllerPolicy;
use crate::argo::application::written_options;
use crate::argo::{Directives, Prune, Unit, Version, annotation, values};
use crate::kube::{Object, Resource};
use crate::yaml::Node;

const RESOURCES_FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";

/// Whether a sync of the unit prunes a live object that has left it.
pub fn prunes(unit: &Unit, old: &Resource, version: Version) -> Option<Trigger> {
    let own = Directives::of(old.annotations()).options;
    match (
        own.in_force(own, unit.options(), version).prune,
        unit.application(),
    ) {
        (Some(Prune::No), _) => None,
        (_, Some(application)) if !application.may_prune() => None,
        (Some(Prune::Confirm), _) if version.has_prune_confirmation() => {
            Some(Trigger::Confirmation)
        }
        (_, Some(application)) if application.is_automated() => Some(Trigger::Automatic),
        (_, Some(_)) => Some(Trigger::SyncByHand),
        (_, None) => Some(Trigger::Unknown),
    }
}

/// No automated sync starts that would prune all that an Application has, unless `allowEmpty` is set.
pub fn refuses_to_empty(unit: &Unit) -> bool {
    let is_empty = unit
        .resources
        .iter()
        .all(|resource| Directives::of(resource.annotations()).is_hook);
    is_empty
        && !unit.is_partial
        && unit.application().is_some_and(|application| {
            application.is_automated() && application.may_prune() && !application.allows_empty()
        })
}

/// Whether the Application's resources are deleted with it, however it is deleted.
pub fn cascades(application: &Object) -> bool {
    names_resources_finalizer(application.at("metadata.finalizers"))
}

/// The same for an Application of the `holder`. An ApplicationSet adds the finalizer to those that have none at all.
pub fn has_finalizer(application: &Object, holder: Option<&Unit>) -> bool {
    cascades(application)
        || (application.at("metadata.finalizers").is_empty()
            && holder
                .and_then(Unit::application_set)
                .is_some_and(adds_finalizer))
}

/// The same for the Applications of a set that could not be expanded.
pub fn generates_finalizers(set: &Object) -> bool {
    let written = set.at("spec.template.metadata.finalizers");
    names_resources_finalizer(written) || (written.is_empty() && adds_finalizer(set))
}

fn adds_finalizer(set: &Object) -> bool {
    !set.at("spec.syncPolicy.preserveResourcesOnDeletion")
        .is_true()
}

fn names_resources_finalizer(finalizers: Node) -> bool {
    finalizers
        .texts()
        .any(|finalizer| finalizer.starts_with(RESOURCES_FINALIZER))
}

/// Kubernetes deletes what an ApplicationSet owns. Its policy prevents that only if the controller gets to act first.
pub fn takes_its_applications(
    set: &Object,
    holder: Option<&Unit>,
    policy: &ControllerPolicy,
) -> bool {
    let options = holder
        .and_then(|unit| unit.kind.owner())
        .map(written_options)
        .unwrap_or_default();
    let has = |option: &str| options.iter().any(|written| written.is(option));
    let is_disowned =
        has("PrunePropagationPolicy=background") && cascades(set) && !policy.lets_delete(set);
    !is_disowned && !has("PrunePropagationPolicy=orphan")
}

/// The object's own `Delete` option, or else that of its Application.
fn delete_option<'o>(
    object: &'o Object,
    application: Option<&'o Object>,
    version: Version,
) -> Option<&'o str> {
    let own = values(object.annotations().get(annotation::OPTIONS).str());
    let inherited = application
        .filter(|_| version.inherits_prune_option())
        .map(written_options)
        .unwrap_or_default();
    own.chain(inherited.into_iter().map(Node::str))
        .find_map(|option| option.strip_prefix("Delete="))
}

/// Whether the object stays when its Application is deleted.
pub fn is_spared(object: &Object, application: Option<&Object>, version: Version) -> bool {
    object.written.is_crd()
        || delete_option(object, application, version) == Some("false")
        || object
            .annotations()
            .get("helm.sh/resource-policy")
            .is("keep")
}

pub fn needs_confirmation(object: &Object, application: &Object, version: Version) -> bool {
    version.has_prune_confirmation()
        && delete_option(object, Some(application), version) == Some("confirm")
}

/// What has to happen for a deletion to be carried out. The surest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trigger {
    Automatic,
    /// No Application is known, and so neither is whether it prunes.
    Unknown,
    SyncByHand,
    Confirmation,
}
