//! When Argo CD deletes an object that has left Git, and when it takes others along.

use crate::argo::application::written_options;
use crate::argo::{Prune, Unit, Version, annotation};
use crate::facts::ResourceFacts;
use crate::kube::Object;

const RESOURCES_FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";

/// Whether a live object that has left the unit is deleted.
pub fn is_deleted_by(unit: &Unit, old: &ResourceFacts, version: Version) -> bool {
    if let Some(set) = unit.application_set() {
        return !matches!(
            set.at("spec.syncPolicy.applicationsSync").str(),
            "create-only" | "create-update"
        );
    }
    let own = old.directives.options;
    let options = own.in_force(own, unit.options(), version);
    let may_prune = unit
        .application()
        .is_none_or(|application| application.may_prune());
    may_prune && options.prune != Some(Prune::No)
}

/// Whether the Application's resources are deleted with it, however it is deleted.
pub fn cascades(application: &Object) -> bool {
    let mut finalizers = application.at("metadata.finalizers").texts();
    finalizers.any(|finalizer| finalizer.starts_with(RESOURCES_FINALIZER))
}

/// Whether the ApplicationSet gives its Applications the finalizer by which they cascade.
pub fn adds_finalizer(set: &Object) -> bool {
    !set.at("spec.syncPolicy.preserveResourcesOnDeletion")
        .is_true()
}

/// Whether the object stays when its Application is deleted.
pub fn is_spared(object: &Object, application: Option<&Object>, version: Version) -> bool {
    let annotations = object.annotations();
    let own = annotations.get(annotation::OPTIONS).str();
    let is_inherited = version.inherits_prune_option()
        && !own.contains("Delete=")
        && application.is_some_and(|application| {
            written_options(application)
                .iter()
                .any(|option| option.is("Delete=false"))
        });
    object.written.is_crd()
        || own.contains("Delete=false")
        || is_inherited
        || annotations.get("helm.sh/resource-policy").is("keep")
}
