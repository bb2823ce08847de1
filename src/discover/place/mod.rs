//! The last stage: gives objects their cluster and namespace, drops duplicates, and ties the units together.

mod argo_install;
mod clusters;
mod environments;
mod family;
mod namespaces;
mod previous;
mod stand_ins;

use foldhash::HashSet;
use rayon::prelude::*;

use super::discovery::{Discovery, OutlinedUnit, UnplacedUnit};
use super::inventory::{Extent, Inventory, Skipped, SkippedArgo};
use crate::argo::{Standing, Unit};
use crate::knowledge::Knowledge;
use crate::kube::{Key, Name, Object, Resource};
use crate::render::{Context, SkipReason};
use crate::yaml::{InputError, Node};
use namespaces::Scopes;

pub use stand_ins::of as stand_ins;

/// `previous` is what the cluster already has.
pub fn place(
    mut discovery: Discovery,
    mut previous: Discovery,
    context: &Context,
    knowledge: &Knowledge,
) -> Inventory {
    clusters::unify(&mut discovery, &mut previous, context);
    discovery.inventory.environments = environments::of(&discovery, &previous, context, knowledge);
    let Discovery {
        mut units,
        mut inventory,
        outlined,
        ..
    } = discovery;
    inventory.skipped_argo = skipped_argo(&outlined, &inventory);
    let remote_uses = outlined.iter().flat_map(|unit| &unit.outline.remotes);
    inventory.remotes = remote_uses.map(|used| used.remote.clone()).collect();
    let mut before = previous.units;
    inventory.notices.extend(previous::assume_unchanged(
        &units,
        &mut before,
        &previous.outlined,
    ));

    let scopes = Scopes::new(knowledge, units.iter().chain(&before));
    let counterparts = previous::counterparts(&units, &before);

    let given_namespace = context.options.namespace.as_deref().map(Name::new);
    for (unit, counterpart) in units.iter_mut().zip(&counterparts) {
        let old = counterpart.map(|position| &mut before[position]);
        unit.namespace = unit.namespace.or(given_namespace);
        if unit.namespace.is_none() {
            let old_objects = old.as_ref().map_or(&[][..], |old| &old.objects);
            unit.namespace = scopes.evident_namespace(&unit.objects, old_objects);
        }
        if let Some(old) = old {
            old.namespace = old.namespace.or(unit.namespace);
        }
    }
    let faults: Vec<_> = units
        .par_iter_mut()
        .map(|unit| drop_malformed(unit, knowledge))
        .collect();
    for (unit, errors) in units.iter().zip(faults) {
        if unit.standing == Standing::Unsynced {
            let skip = |error: &InputError| {
                Skipped::new(
                    unit.name.clone(),
                    SkipReason::Broken,
                    error.to_string(),
                    Extent::PartOfUnit,
                )
            };
            inventory.skipped.extend(errors.first().map(skip));
            inventory
                .notices
                .extend(errors.iter().map(|error| format!("skipped {error}")));
        } else {
            inventory.errors.extend(errors);
        }
    }
    let only_namespace = previous::only_synced(&units).and_then(|only| units[only].namespace);
    for old in &mut before {
        old.namespace = old.namespace.or(given_namespace).or(only_namespace);
    }

    let old_units: Vec<Unit> = before
        .into_par_iter()
        .map(|unit| place_unit(unit, &scopes, context))
        .collect();
    let place = |(unit, earlier)| Unit {
        earlier,
        ..place_unit(unit, &scopes, context)
    };
    inventory
        .units
        .raw
        .par_extend(units.into_par_iter().zip(counterparts).map(place));
    family::link_children(&mut inventory.units);
    family::mark_shadowed(&mut inventory.units);

    previous::make_live(old_units, &mut inventory.environments);
    let mut told = HashSet::default();
    inventory
        .notices
        .retain(|notice| told.insert(notice.clone()));
    inventory.errors.sort();
    inventory.errors.dedup();
    inventory
}

fn skipped_argo(outlined: &[OutlinedUnit], inventory: &Inventory) -> Vec<SkippedArgo> {
    let mut skipped = Vec::new();
    for unit in outlined {
        let mut installs = inventory
            .environments
            .iter()
            .flat_map(|environment| &environment.stand_ins.argo_installs);
        let is_remote = installs
            .any(|install| install.unit == unit.name && install.has_controller && !install.is_read);
        if let Some(reason) = unit.skip
            && (is_remote || unit.outline.hides_argo)
        {
            skipped.push(SkippedArgo {
                unit: unit.name.clone(),
                reason,
                is_synced: unit.owner.is_some() && unit.cluster.is_empty(),
            });
        }
    }
    skipped
}

/// Takes out the objects whose needs cannot be read, and says what is wrong with each.
fn drop_malformed(unit: &mut UnplacedUnit, knowledge: &Knowledge) -> Vec<InputError> {
    let faults = crate::parallel::map(&unit.objects, |object| {
        check_object(object, knowledge).err()
    });
    let mut fault_of_next = faults.iter();
    unit.objects
        .retain(|_| fault_of_next.next().is_some_and(Option::is_none));
    let errors: Vec<InputError> = faults.into_iter().flatten().collect();
    unit.is_partial |= !errors.is_empty();
    errors
}

/// What [`place`] would find wrong with the objects.
pub fn faults(objects: &[Object], knowledge: &Knowledge) -> Vec<InputError> {
    objects
        .iter()
        .filter_map(|object| check_object(object, knowledge).err())
        .collect()
}

fn check_object(object: &Object, knowledge: &Knowledge) -> Result<(), InputError> {
    if let Some(meant) = knowledge.meant_kind(&object.written) {
        let cause = format!(
            "there is no kind `{}`; did you mean `{meant}`?",
            object.written.kind
        );
        return Err(object.error_at(object.at("kind"), cause));
    }
    // Text that is pasted from a web page may be indented with these, which moves its fields elsewhere.
    const NO_BREAK_SPACE: char = '\u{a0}';
    if object.document.text().contains(NO_BREAK_SPACE)
        && let Some((key, _)) = object
            .document
            .nodes()
            .flat_map(Node::pairs)
            .find(|(key, _)| key.str().starts_with(NO_BREAK_SPACE))
    {
        let cause = format!(
            "{}: a no-break space is used in place of a space; replace it with a normal space",
            object.written
        );
        return Err(object.error_at(key, cause));
    }
    Ok(())
}

fn place_unit(unit: UnplacedUnit, scopes: &Scopes, context: &Context) -> Unit {
    let cluster = unit.cluster;
    let destination = unit.namespace.unwrap_or_default();
    let place = |object: Object| {
        let namespace = scopes.namespace_of(&object.written, destination);
        let key = Key {
            cluster,
            namespace,
            ..object.written
        };
        Resource { key, object }
    };
    // Reversed, the copy that counts comes first among its equals.
    let mut resources: Vec<Resource> = unit.objects.into_iter().rev().map(place).collect();
    resources.sort_by_cached_key(|resource| resource.key);
    let mut shadowed = Vec::new();
    resources.dedup_by(|copy, kept| {
        let is_duplicate = copy.key == kept.key && !copy.has_generated_name();
        if is_duplicate {
            shadowed.push(copy.clone());
        }
        is_duplicate
    });
    Unit {
        stable_name: match unit.kind.owner() {
            Some(_) => unit.name.clone(),
            None => context.files.namer.in_repository(&unit.name),
        },
        name: unit.name,
        kind: unit.kind,
        storage: unit.storage,
        charts: unit.charts,
        files: unit.files,
        remotes: unit.remotes,
        environment: unit.environment,
        cluster,
        namespace: destination,
        resources: resources.into(),
        shadowed,
        children: Vec::new(),
        is_partial: unit.is_partial,
        has_untouched_gaps: false,
        file_in: unit.file_in,
        standing: unit.standing,
        is_guessed: unit.made_up.is_some(),
        has_assumed_values: unit.has_assumed_values,
        earlier: None,
    }
}
