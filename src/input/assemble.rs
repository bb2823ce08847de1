//! Turns drafts into units: gives objects their namespace, drops duplicates, and ties Applications to their units.

use foldhash::{HashMap, HashSet};

use super::discover::identity;
use super::{Found, Inventory, Options, UnplacedUnit};
use crate::argo::{Layout, Unit};
use crate::knowledge::Knowledge;
use crate::kube::{Key, Name, Object, Resource, check_shape, rbac};
use crate::yaml::InputError;

pub fn inventory(
    found: Found,
    mut before: Vec<UnplacedUnit>,
    options: &Options,
    knowledge: &Knowledge,
) -> Inventory {
    let Found {
        mut drafts,
        mut inventory,
    } = found;
    let definitions = drafts
        .iter()
        .chain(&before)
        .flat_map(|draft| &draft.objects)
        .filter(|object| object.written.is_crd());
    let global = definitions.filter(|crd| crd.at("spec.scope").is("Cluster"));
    let placer = Placer {
        knowledge,
        global_kinds: global
            .map(|crd| {
                (
                    crd.at("spec.group").str().into(),
                    crd.at("spec.names.kind").str().into(),
                )
            })
            .collect(),
    };

    let real = |drafts: &[UnplacedUnit]| {
        (0..drafts.len())
            .filter(|&n| drafts[n].layout != Layout::Generated)
            .collect::<Vec<_>>()
    };
    let by_name: HashMap<String, usize> = before
        .iter()
        .enumerate()
        .map(|(n, draft)| (draft.name.clone(), n))
        .collect();
    let counterparts: Vec<Option<usize>> = match (&real(&drafts)[..], &real(&before)[..]) {
        (&[new], &[old]) => (0..drafts.len())
            .map(|n| (n == new).then_some(old))
            .collect(),
        _ => drafts
            .iter()
            .map(|draft| by_name.get(&draft.name).copied())
            .collect(),
    };
    let given = options.namespace.as_deref().map(Name::new);
    for (draft, old) in drafts.iter_mut().zip(&counterparts) {
        let live = old.map_or(&[][..], |old| &before[old].objects);
        draft.namespace = draft
            .namespace
            .or(given)
            .or_else(|| placer.evident_namespace(&draft.objects, live));
        if let Some(old) = *old {
            before[old].namespace = before[old].namespace.or(draft.namespace);
        }
        inventory.errors.extend(drop_malformed(draft, knowledge));
    }

    let fallback = given.or(Some(&drafts)
        .filter(|drafts| real(drafts).len() == 1)
        .and_then(|drafts| drafts[0].namespace));
    let old_units: Vec<Unit> = before
        .into_iter()
        .map(|draft| {
            placer.unit(UnplacedUnit {
                namespace: draft.namespace.or(fallback),
                ..draft
            })
        })
        .collect();
    inventory.units = drafts.into_iter().map(|draft| placer.unit(draft)).collect();
    for (unit, old) in inventory.units.iter_mut().zip(counterparts) {
        let Some(old) = old.map(|old| &old_units[old].resources) else {
            continue;
        };
        // Anything else is a picture of the cluster at large, of which this unit prunes nothing.
        let is_kept = |old: &Resource| Resource::find(&unit.resources, &old.key).is_some();
        let is_same_program = |old: &Resource| {
            unit.resources
                .iter()
                .take(50)
                .any(|new| new.key.name == old.key.name || is_argo(new) && is_argo(old))
        };
        if !old.iter().any(|it| it.is_dumped())
            && (old.iter().any(is_kept)
                || old.iter().take(50).any(is_same_program)
                || unit.owner.is_some())
        {
            unit.previous = old.iter().map(|resource| resource.key).collect();
        }
    }
    inventory.live = old_units
        .into_iter()
        .flat_map(|unit| unit.resources)
        .collect();
    inventory.live.sort_by_key(|resource| resource.key);
    inventory.live.dedup_by_key(|resource| resource.key);
    link_children(&mut inventory.units);
    inventory.errors.sort();
    inventory.errors.dedup();
    inventory
}

fn is_argo(resource: &Resource) -> bool {
    resource.key.name.ends_with("application-controller")
}

fn drop_malformed(draft: &mut UnplacedUnit, knowledge: &Knowledge) -> Vec<InputError> {
    let check = |object: &Object| match knowledge.meant_kind(&object.written) {
        Some(meant) => Some(object.error_at(
            object.at("kind"),
            format!(
                "there is no kind `{}`; did you mean `{meant}`?",
                object.written.kind
            ),
        )),
        None => check_shape(object, knowledge.kind(&object.written).pod_path).err(),
    };
    let verdicts = crate::parallel::map(&draft.objects, check);
    let mut verdict = verdicts.iter();
    draft
        .objects
        .retain(|_| verdict.next().is_some_and(Option::is_none));
    let errors: Vec<_> = verdicts.into_iter().flatten().collect();
    draft.is_partial |= !errors.is_empty();
    errors
}

struct Placer<'p> {
    knowledge: &'p Knowledge,
    /// The group and kind of each cluster-scoped CRD in view.
    global_kinds: HashSet<(Name, Name)>,
}

impl Placer<'_> {
    fn is_namespaced(&self, key: &Key) -> bool {
        !self.knowledge.kind(key).is_cluster_scoped
            && !self.global_kinds.contains(&(key.group, key.kind))
    }

    /// The destination that a unit was evidently written for, where nothing says what it is.
    fn evident_namespace(&self, objects: &[Object], live: &[Object]) -> Option<Name> {
        let unplaced = objects
            .iter()
            .map(|object| object.written)
            .filter(|key| key.namespace.is_empty() && self.is_namespaced(key));
        let unplaced: HashSet<Key> = unplaced.collect();
        if unplaced.is_empty() {
            return only_namespace(objects.iter().map(|object| object.written));
        }
        let bindings = objects
            .iter()
            .filter(|object| rbac::is_binding(&object.written));
        let subjects = bindings.flat_map(|object| {
            rbac::subjects(&Resource {
                key: object.written,
                object: object.clone(),
            })
            .collect::<Vec<_>>()
        });
        let backends = objects.iter().flat_map(|object| {
            let of_webhooks = object
                .at("webhooks")
                .items()
                .map(|webhook| webhook.at("clientConfig.service"));
            let named = of_webhooks
                .chain([object.at("spec.service")])
                .filter(|service| service.get("namespace").exists());
            named.map(|it| {
                Key::default()
                    .sibling("", "Service", it.get("name").str())
                    .in_namespace(it.get("namespace").text())
            })
        });
        let is_evidence = |key: &Key| unplaced.contains(&key.in_namespace(Some("")));
        let of_same_object = live
            .iter()
            .map(|object| object.written)
            .chain(subjects)
            .chain(backends)
            .filter(is_evidence);
        let placed = objects
            .iter()
            .map(|object| object.written)
            .filter(|key| key.namespace != "kube-system" && self.is_namespaced(key));
        only_namespace(of_same_object).or_else(|| only_namespace(placed))
    }

    fn unit(&self, draft: UnplacedUnit) -> Unit {
        let UnplacedUnit {
            name,
            owner,
            layout,
            cluster,
            namespace,
            objects,
            is_partial,
        } = draft;
        let destination = namespace.unwrap_or_default();
        let place = |object: Object| {
            let namespace = match object.written.namespace {
                _ if !self.is_namespaced(&object.written) => Name::default(),
                written => {
                    if written.is_empty() {
                        destination
                    } else {
                        written
                    }
                }
            };
            Resource {
                key: Key {
                    cluster,
                    namespace,
                    ..object.written
                },
                object,
            }
        };
        let mut resources: Vec<Resource> = objects.into_iter().map(place).collect();
        // Reversed, the copy that counts comes first among its equals.
        resources.reverse();
        resources.sort_by_cached_key(|resource| resource.key);
        let mut shadowed = Vec::new();
        resources.dedup_by(|copy, kept| {
            let is_duplicate = copy.key == kept.key && !copy.has_generated_name();
            shadowed.extend(is_duplicate.then(|| copy.clone()));
            is_duplicate
        });
        Unit {
            name,
            owner,
            layout,
            cluster,
            namespace: destination,
            resources,
            shadowed,
            children: Vec::new(),
            is_partial,
            previous: Vec::new(),
        }
    }
}

fn only_namespace(keys: impl Iterator<Item = Key>) -> Option<Name> {
    let mut namespaces = keys
        .map(|key| key.namespace)
        .filter(|name| !name.is_empty());
    namespaces
        .next()
        .filter(|&first| namespaces.all(|name| name == first))
}

/// Gives each unit at most one parent, and none that is below it: a root that includes itself is ordinary.
fn link_children(units: &mut [Unit]) {
    let by_identity: HashMap<_, usize> = units
        .iter()
        .enumerate()
        .filter_map(|(n, unit)| Some((identity(unit.owner.as_ref()?)?, n)))
        .collect();
    let mut parents: Vec<Option<usize>> = vec![None; units.len()];
    let mut order: Vec<usize> = (0..units.len())
        .filter(|_| !by_identity.is_empty())
        .collect();
    order.sort_by_key(|&n| units[n].owner.is_none());
    for parent in order {
        for resource in 0..units[parent].resources.len() {
            let Some(&child) =
                identity(&units[parent].resources[resource]).and_then(|id| by_identity.get(&id))
            else {
                continue;
            };
            if parents[child].is_none()
                && std::iter::successors(Some(parent), |&unit| parents[unit])
                    .all(|above| above != child)
            {
                parents[child] = Some(parent);
                units[parent].children.push((resource, child));
            }
        }
    }
}
