//! One resource in two Applications, as seen in their units or evident from their specs.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use crate::argo::UnitId;
use crate::argo::application::{Application, is_application};
use crate::checks::grade::Impact;
use crate::checks::{Finding, Mention, Rule};
use crate::confidence::Confidence;
use crate::facts::Entry;
use crate::kube::{Key, Object, Resource};
use crate::text::listed;
use crate::world::World;

const TAKE_TURNS: &str = "Each sync takes the resource over from the other Application, which goes OutOfSync and \
     may prune it.";
const HELP: &str = "Keep it in one Application, or give each its own namespace or name.";

/// The two copies of one resource.
struct Shared<'w> {
    first: &'w Resource,
    second: &'w Resource,
}

pub fn check(world: &World) -> Vec<Finding> {
    let mut parents: HashMap<UnitId, UnitId> = HashMap::default();
    for (id, unit) in world.own_units() {
        parents.extend(unit.children.iter().map(|child| (child.unit, id)));
    }
    let root =
        |unit: UnitId| std::iter::successors(Some(unit), |unit| parents.get(unit).copied()).last();

    let mut findings = Vec::new();
    for ((first, second), shared) in shared_by_pair(world) {
        findings.extend(describe(
            world,
            [first, second],
            shared,
            root(first) == root(second),
        ));
    }
    findings.extend(twins(world));
    findings
}

/// What each pair of Applications has in common. Of three copies, both later ones are paired with the first.
fn shared_by_pair<'w>(world: &World<'w>) -> IndexMap<(UnitId, UnitId), Vec<Shared<'w>>> {
    let is_tracked = |entry: &Entry<UnitId>| {
        world.units[entry.id].application().is_some()
            && !entry.facts.directives.is_hook
            && !entry.key().is_crd()
    };
    let mut first_copies: HashMap<Key, Entry<UnitId>> = HashMap::default();
    let mut by_pair: IndexMap<_, Vec<Shared>> = IndexMap::new();
    for entry in world.entries().filter(is_tracked) {
        let first = *first_copies.entry(entry.key()).or_insert(entry);
        if first.id != entry.id {
            by_pair
                .entry((first.id, entry.id))
                .or_default()
                .push(Shared {
                    first: first.resource,
                    second: entry.resource,
                });
        }
    }
    by_pair
}

fn describe(
    world: &World,
    units: [UnitId; 2],
    mut shared: Vec<Shared>,
    has_one_root: bool,
) -> Option<Finding> {
    let first = world.units[units[0]].kind.owner()?;
    let second = world.units[units[1]].kind.owner()?;
    shared.sort_by_key(|copies| copies.first.key.is_namespace());
    let (main, others) = shared.split_first()?;
    let is_fatal = units
        .iter()
        .any(|&unit| world.units[unit].options().fail_on_shared);
    let impact = if is_fatal {
        Impact::StopsSync
    } else if main.first.key.is_namespace() {
        Impact::Harmless
    } else {
        Impact::NeverSettles
    };
    // Separate trees are often the same stack for separate clusters.
    let confidence = if has_one_root {
        Confidence::Certain
    } else {
        Confidence::Possible
    };
    let keys = listed(shared.iter().map(|copies| copies.first.key), 2);
    let message = if first.written.name == second.written.name {
        format!(
            "two different Applications named {} both manage {keys}",
            first.written.name
        )
    } else {
        format!(
            "{} and {} both manage {keys}",
            first.written, second.written
        )
    };
    let subject = Mention::whole(main.second, format!("in {}", second.written));
    let listed_owner =
        |owner: &Object| Mention::object(owner, owner.name_offset(), "").only_listed();
    let finding = Finding::new(Rule::SharedResource, subject, message)
        .impact(impact)
        .confidence(confidence)
        .effect(if is_fatal {
            "With FailOnSharedResource, whichever Application syncs second fails."
        } else {
            TAKE_TURNS
        })
        .help(HELP)
        .related([Mention::whole(main.first, format!("in {}", first.written))])
        .related([first, second].map(listed_owner))
        .related(others.iter().map(|copies| Mention::listed(copies.second)));
    Some(finding)
}

/// Applications of one unit whose sources were not read, but are the same and go to the same place.
fn twins(world: &World) -> Vec<Finding> {
    let owners = world.own_units().filter_map(|(_, unit)| unit.kind.owner());
    let read: HashSet<_> = owners.map(|owner| owner.written.name).collect();
    let mut first_with_spec = HashMap::default();
    let mut findings = Vec::new();
    for Entry {
        id: unit, resource, ..
    } in world.entries()
    {
        if !is_application(&resource.key) || read.contains(&resource.key.name) {
            continue;
        }
        let application = Application::of(resource);
        let sources = application.sources();
        if sources.is_empty()
            || sources
                .iter()
                .any(|source| source.may_depend_on_application_name())
        {
            continue;
        }
        let texts: Vec<String> = sources
            .iter()
            .map(|source| source.node.to_json().to_string())
            .collect();
        let spec = (unit, texts, application.cluster(), application.namespace());
        let first = *first_with_spec.entry(spec).or_insert(resource);
        if first.key != resource.key {
            let subject = Mention::at(
                resource,
                sources[0].node,
                format!("the same as in {}", first.key),
            );
            let message = format!(
                "{} and {} sync the same source to the same destination",
                first.key, resource.key
            );
            let finding = Finding::new(Rule::SharedResource, subject, message)
                .effect(TAKE_TURNS)
                .help(HELP)
                .related([Mention::listed(first)]);
            findings.push(finding);
        }
    }
    findings
}
