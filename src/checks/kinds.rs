//! Custom kinds that Argo CD refuses before the first step, and CRDs that it cannot apply.

use indexmap::IndexMap;

use super::{Finding, Mention, ScheduledUnit, Severity, rule};
use crate::argo::annotation;
use crate::kube::{Key, Resource, objects_of};
use crate::yaml;

/// The most that an object's annotations may hold; client-side apply copies the whole object into one.
const ANNOTATION_LIMIT: usize = 256 * 1024;

pub fn check(view: ScheduledUnit) -> Vec<Finding> {
    let scene = view.scene;
    let mut by_kind: IndexMap<Key, Vec<usize>> = IndexMap::new();
    for (member, own) in scene.own().filter(|(member, own)| {
        own.resource.key.group.contains('.') && !scene.skips_dry_run(*member)
    }) {
        by_kind
            .entry(own.resource.key.of_kind())
            .or_default()
            .push(member);
    }
    let mut by_installer: IndexMap<_, Vec<usize>> = IndexMap::new();
    for (kind, members) in by_kind {
        if let Some(installer) = installer(view, &kind, members[0]) {
            by_installer.entry(installer).or_default().extend(members);
        }
    }
    by_installer
        .into_iter()
        .map(|((installer, severity), members)| describe(view, installer, severity, &members))
        .collect()
}

/// The member of this very sync without which the kind is not served.
fn installer(view: ScheduledUnit, kind: &Key, user: usize) -> Option<(usize, Severity)> {
    let (scene, world) = (view.scene, view.scene.world);
    let definitions: Vec<_> = scene.catalog.definitions(kind).map(|crd| crd.id).collect();
    if world.is_given_kind(kind) || definitions.iter().any(|&crd| scene.is_own(crd)) {
        return None;
    }
    let is_before =
        |installer: usize| view.schedule.step_of(installer) < view.schedule.step_of(user);
    let exact = definitions.first().copied().or(scene
        .catalog
        .makings(kind)
        .next()
        .map(|making| making.maker.id));
    // A package's kinds are in no manifest. Its name is one sign of them, and an earlier wave another.
    let by_name = scene
        .catalog
        .installers(kind)
        .next()
        .map(|making| making.maker.id);
    let mut packages = scene
        .catalog
        .package_installers(kind)
        .map(|making| making.maker.id);
    let sure = exact.or(by_name.filter(|&package| is_before(package)));
    let installer = sure.or(by_name).or_else(|| {
        packages.find(|&package| may_install(view, package, kind) && is_before(package))
    })?;
    if world.units.len() > 1 && world.all().definitions(kind).count() > definitions.len() {
        return None;
    }
    let is_live = world
        .live
        .definitions(kind)
        .chain(world.live.of_kind(kind))
        .next()
        .is_some()
        || world.live.get(&scene.key(installer)).is_some();
    Some((
        installer,
        if is_live {
            Severity::Note
        } else if sure.is_some() {
            Severity::Error
        } else {
            Severity::Warning
        },
    ))
}

/// Whether a package whose name does not fit the kind may still be there for it.
fn may_install(view: ScheduledUnit, package: usize, kind: &Key) -> bool {
    let scene = view.scene;
    let mut widespread = scene
        .world
        .knowledge
        .files()
        .flat_map(|file| &file.built_in.widespread);
    let is_there_for = |other: &Key| {
        scene
            .catalog
            .installers(other)
            .any(|making| making.maker.id == package)
    };
    scene.is_own(package)
        && !widespread.any(|group| kind.group == group.as_str())
        && !scene.own().any(|(_, own)| is_there_for(&own.resource.key))
}

fn describe(
    view: ScheduledUnit,
    installer: usize,
    severity: Severity,
    members: &[usize],
) -> Finding {
    let (resource, source) = (
        view.resource(members[0]),
        view.scene.key(view.scene.members[installer].task),
    );
    let subject = Mention::at(
        resource,
        resource.at("kind").offset(),
        "not a known kind when the sync starts",
    );
    let likely = if severity == Severity::Warning {
        " probably"
    } else {
        ""
    };
    let message = format!(
        "{} is of a kind that{likely} only {source}, of the same sync, installs",
        resource.key
    );
    let rebuild = if severity == Severity::Note {
        "Only on a rebuild, since --from shows it live. "
    } else {
        ""
    };
    Finding::new(rule::KIND_NOT_SERVED, severity, subject, message)
        .effect(format!("{rebuild}Argo CD validates every kind before the first wave, so each attempt fails with nothing applied. Waves and retries do not help."))
        .help(format!("Add `{}: SkipDryRunOnMissingResource=true` to it, and keep it in a later wave than {source}.", annotation::OPTIONS))
        .with([view.providing(installer, &resource.key.of_kind())])
        .with(members[1..].iter().map(|&member| Mention::whole(view.resource(member), "")))
}

pub fn check_sizes(view: ScheduledUnit) -> Vec<Finding> {
    let (scene, Some(owner)) = (view.scene, &view.scene.unit.owner) else {
        return Vec::new();
    };
    let is_client_side = |member: &&crate::graph::Member| {
        let options = member.directives.options.within(scene.unit.options());
        member.resource.key.is_crd()
            && options.server_side != Some(true)
            && options.replace != Some(true)
    };
    let crds = scene
        .own()
        .map(|(_, member)| member)
        .filter(is_client_side)
        .map(|member| member.resource);
    let large: Vec<_> = crds
        .filter_map(|crd| Some((crd, json_size(crd).filter(|&size| size > ANNOTATION_LIMIT)?)))
        .collect();
    let Some(&(first, size)) = large.first() else {
        return Vec::new();
    };
    let subject = Mention::whole(
        first,
        format!("{} KiB as JSON; the limit is 256 KiB", size / 1024),
    );
    let finding = Finding::new(
        rule::CRD_TOO_LARGE,
        Severity::Error,
        subject,
        format!("{} is too large for client-side apply", first.key),
    )
    .effect("The apply fails with `metadata.annotations: Too long`, on every attempt.")
    .help(format!(
        "Add `ServerSideApply=true` to the syncOptions of {}.",
        owner.written
    ))
    .with([Mention::object(
        owner,
        owner.name_offset(),
        "has no ServerSideApply=true",
    )])
    .with(large[1..].iter().map(|(crd, _)| Mention::whole(crd, "")));
    vec![finding]
}

/// None for a CRD whose text is too short to matter.
fn json_size(crd: &Resource) -> Option<usize> {
    let document = yaml::in_full(
        Some(&crd.document).filter(|document| document.text().len() > ANNOTATION_LIMIT * 3 / 4)?,
    )
    .ok()?;
    let whole = objects_of(&document)
        .ok()?
        .into_iter()
        .find(|object| object.written == crd.written)?;
    Some(whole.root().to_json().to_string().len())
}
