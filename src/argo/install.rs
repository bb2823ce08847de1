//! Recognises the parts of Argo CD's own install, where no more is known of an object than its manifest.

use memchr::memmem;

use super::version::Version;
use crate::kube::Object;
use crate::kube::pod::split_image;
use crate::yaml::Node;

pub const PART_OF_LABEL: &str = "app.kubernetes.io/part-of";

/// The program, and what upstream calls its workload.
pub const CONTROLLER: &str = "argocd-application-controller";

/// The ConfigMap with the command-line settings of its programs.
pub const PARAMETERS: &str = "argocd-cmd-params-cm";

/// Where upstream's instructions put Argo CD.
pub const USUAL_NAMESPACE: &str = "argocd";

/// The last part of the names under which Argo CD's own releases are published. Mirrors keep it.
const IMAGES: [&str; 3] = ["argocd", "argo-cd", "argocd-applicationset"];

/// Whether the part of a workload's name before its component is what upstream's manifests or chart make it.
pub fn is_release_name(prefix: &str) -> bool {
    prefix.ends_with("argo-cd") || prefix.split('-').any(|word| word == "argocd")
}

/// Whether the object belongs to an install of Argo CD. For redis, which runs no program of Argo CD's, only this tells.
pub fn is_labelled_as_argo(object: &Object) -> bool {
    object.labels().get(PART_OF_LABEL) == Some("argocd")
}

pub fn controller_container(workload: &Object) -> Option<Node<'_>> {
    if workload.written.group != "apps" {
        return None;
    }
    workload
        .at("spec.template.spec.containers")
        .items()
        .find(|container| {
            let mut words = container
                .get("command")
                .texts()
                .chain(container.get("args").texts());
            words.any(|text| text.split([' ', '/']).any(|word| word == CONTROLLER))
        })
}

pub fn controller_version(workload: &Object) -> Option<Version> {
    image_version(controller_container(workload)?)
}

/// The release that a container runs. An image that was rebuilt under another name has version numbers of its own.
pub fn image_version(container: Node) -> Option<Version> {
    let (repository, tag) = split_image(container.get("image").str());
    let name = repository.rsplit('/').next()?;
    tag.filter(|_| IMAGES.contains(&name))?.parse().ok()
}

/// Whether a file that was not parsed has what the controller's manifest has, and a mere patch of it does not.
pub fn may_hold_controller(bytes: &[u8]) -> bool {
    [CONTROLLER, "image:", "selector:"]
        .iter()
        .all(|word| memmem::find(bytes, word.as_bytes()).is_some())
}
