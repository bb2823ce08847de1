//! Gives the units of one cluster the same name for it, whether their destinations say `name` or `server`.

use foldhash::HashMap;

use crate::discover::discovery::Discovery;
use crate::kube::Name;
use crate::render::Context;

/// The first spelling counts, so nothing changes in a repository that has only one.
pub fn unify(now: &mut Discovery, before: &mut Discovery, context: &Context) {
    let mut spellings: HashMap<Name, Name> =
        HashMap::from_iter([(Name::default(), Name::default())]);
    for discovery in [now, before] {
        let units = discovery
            .units
            .iter_mut()
            .map(|unit| (unit.environment, &mut unit.cluster));
        let outlined = discovery
            .outlined
            .iter_mut()
            .map(|unit| (unit.environment, &mut unit.cluster));
        let mut known = HashMap::default();
        for (environment, cluster) in units.chain(outlined) {
            let clusters = known.entry(environment).or_insert_with(|| {
                discovery
                    .learnt
                    .clusters(&context.options.declared, environment)
            });
            *cluster = *spellings
                .entry(clusters.identify(*cluster))
                .or_insert(*cluster);
        }
    }
}
