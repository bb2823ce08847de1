//! What helm is told of the cluster. Argo CD passes its version and every API that it serves.

use std::collections::BTreeSet;
use std::path::Path;

use foldhash::HashSet;
use memchr::memmem;

use crate::argo::WantedCapabilities;
use crate::kube::Object;
use crate::render::materials::Materials;
use crate::render::unread::Unread;

/// Renders with the flags that tell helm of the cluster.
///
/// A chart that tests for an API of the repository's is also rendered without it, as on the first sync. What it gives
/// only with the API is marked, since that cannot come too early.
pub fn render_with(
    wanted: &WantedCapabilities,
    materials: &Materials,
    render: impl Fn(&[String]) -> Result<Vec<Object>, Unread>,
) -> Result<Vec<Object>, Unread> {
    let context = materials.context;
    let setup = &context.setup;
    let version = wanted
        .kube_version
        .as_ref()
        .filter(|version| !version.is_empty())
        .unwrap_or(&setup.kube_version);
    let mut flags = vec![format!("--kube-version={version}")];
    let api_flag = |api: &String| format!("--api-versions={api}");
    if wanted.is_untold || !wanted.api_versions.is_empty() {
        flags.extend(wanted.api_versions.iter().map(api_flag));
        return render(&flags);
    }
    let Some(asked) = apis_asked_about(materials) else {
        return render(&flags);
    };
    flags.extend(
        setup
            .given_apis
            .iter()
            .chain(&setup.provided_among(&asked))
            .map(api_flag),
    );
    let first_sync = render(&flags);
    let installed = context.installed_among(&asked);
    if installed.is_empty() {
        return first_sync;
    }
    flags.extend(installed.iter().map(api_flag));
    let mut objects = render(&flags)?;
    if let Ok(at_first) = first_sync {
        let unconditional: HashSet<_> = at_first.iter().map(|object| object.written).collect();
        for object in &mut objects {
            object.awaits_its_api = !unconditional.contains(&object.written);
        }
    }
    Ok(objects)
}

/// The APIs that stand in the values, or in a template that tests for one. None if no template does.
///
/// Only these are passed on, so that a new CRD does not make every chart of the repository render anew.
fn apis_asked_about(materials: &Materials) -> Option<BTreeSet<String>> {
    let mut asked = BTreeSet::new();
    let mut has_test = false;
    let mut values = Vec::new();
    let files = materials.unpacked();
    for (place, bytes) in &files {
        if memmem::find(bytes, b".APIVersions").is_some() {
            has_test = true;
            asked.extend(apis_in(bytes));
        } else if may_hold_values(place) {
            values.push(bytes);
        }
    }
    has_test.then(|| {
        asked
            .into_iter()
            .chain(values.into_iter().flat_map(|bytes| apis_in(bytes)))
            .collect()
    })
}

fn may_hold_values(place: &Path) -> bool {
    place.starts_with("values")
        || place
            .file_name()
            .is_some_and(|name| name.to_string_lossy().starts_with("values"))
}

/// Each word such as `monitoring.coreos.com/v1` or `cert-manager.io/v1/Issuer`.
fn apis_in(text: &[u8]) -> impl Iterator<Item = String> {
    let words = text.split(|byte| !byte.is_ascii_alphanumeric() && !b"./-".contains(byte));
    words.filter_map(|word| {
        let word = std::str::from_utf8(word).ok()?;
        let (group, rest) = word.split_once("/v")?;
        let is_api = group.contains('.')
            && !group.contains('/')
            && rest.starts_with(|next: char| next.is_ascii_digit());
        is_api.then(|| word.into())
    })
}
