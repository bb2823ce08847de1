//! The Applications that take part in a rebuild, and which of them holds which.

use foldhash::{HashMap, HashSet};
use typed_index_collections::TiVec;

use super::app::{App, AppId, AppKind, Stage};
use super::skips::Skips;
use crate::argo::application::{Application, is_application_or_set, is_set};
use crate::argo::{Unit, UnitId, UnitKind, rolling};
use crate::confidence::Confidence;
use crate::graph::{Member, MemberId, MemberSet};
use crate::kube::Name;
use crate::world::World;

/// The apps, tied to the members of the graph that spans them.
pub struct AppTree<'w> {
    pub members: &'w MemberSet<'w>,
    pub apps: TiVec<AppId, App>,
    of_units: HashMap<UnitId, AppId>,
    /// The app that each Application or ApplicationSet among the members defines.
    defined: HashMap<MemberId, AppId>,
    definitions: HashMap<AppId, MemberId>,
    first_members: HashMap<UnitId, MemberId>,
    /// The units that give one of their Applications a wave.
    with_waves: HashSet<UnitId>,
}

/// The units that someone applies by hand, and that bring all others along.
///
/// Where there are Applications, they say what is synced. Otherwise every unit is taken to be.
pub fn roots(world: &World) -> Vec<UnitId> {
    let children = world.own_units().flat_map(|(_, unit)| &unit.children);
    let children: HashSet<UnitId> = children.map(|child| child.unit).collect();
    let has_applications = world.own_units().any(|(_, unit)| involves_argo(unit));
    let tops = world.own_units().filter(|(id, _)| !children.contains(id));
    tops.filter(|(_, unit)| !has_applications || involves_argo(unit))
        .map(|(id, _)| id)
        .collect()
}

fn involves_argo(unit: &Unit) -> bool {
    let mut resources = unit.resources.iter();
    unit.kind.owner().is_some() || resources.any(|resource| is_application_or_set(&resource.key))
}

impl<'w> AppTree<'w> {
    pub fn of(members: &'w MemberSet<'w>, roots: &[UnitId], skips: &Skips) -> Self {
        let world = members.world;
        let mut tree = Self {
            members,
            apps: TiVec::new(),
            of_units: HashMap::default(),
            defined: HashMap::default(),
            definitions: HashMap::default(),
            first_members: HashMap::default(),
            with_waves: HashSet::default(),
        };
        for member in members.iter() {
            tree.first_members.entry(member.unit).or_insert(member.id);
            if member.directives.wave != 0 && is_application_or_set(&member.key()) {
                tree.with_waves.insert(member.unit);
            }
        }
        for &root in roots {
            tree.add_unit(root, None);
        }
        let owners = world.own_units().filter_map(|(_, unit)| unit.kind.owner());
        let read: HashSet<(Name, Name)> = owners
            .filter(|owner| !skips.has_whole(&owner.written))
            .map(|owner| (owner.written.kind, owner.written.name))
            .collect();
        // The list grows while it is walked, so that parents come before their children.
        let mut position = 0;
        while position < tree.apps.len() {
            tree.add_children(AppId::from(position), &read);
            position += 1;
        }
        for (id, unit) in world.own_units() {
            if !tree.of_units.contains_key(&id) && !unit.resources.is_empty() {
                let app = tree.add_unit(id, None);
                tree.apps[app].stage = Stage::Unsynced;
            }
        }
        for app in &mut tree.apps {
            app.skip = skips.reason_for(app);
        }
        tree
    }

    fn add_unit(&mut self, id: UnitId, definition: Option<&Member>) -> AppId {
        let unit = &self.members.world.units[id];
        let kind = match unit.kind {
            UnitKind::Application(_) => AppKind::Application,
            UnitKind::ApplicationSet(_) => AppKind::ApplicationSet,
            UnitKind::Unclaimed => AppKind::Manifests,
        };
        let app = App {
            key: unit.kind.owner().map(|owner| owner.written),
            unit: Some(id),
            cluster: unit.cluster,
            is_manual: unit.application().is_some_and(|own| !own.is_automated()),
            ..App::new(unit.name.clone(), kind)
        };
        let app = self.add(app, definition);
        self.of_units.insert(id, app);
        app
    }

    fn add_unread(&mut self, definition: &Member) {
        let key = definition.key();
        let mut app = App::new(key.to_string(), AppKind::ApplicationSet);
        app.key = Some(key);
        if !is_set(&key) {
            let application = Application::of(definition.resource);
            app.name = key.name.to_string();
            app.kind = AppKind::Application;
            let environment = self.members.world.environment;
            app.cluster = environment.cluster_named(application.cluster());
            app.is_manual = !application.is_automated();
        }
        self.add(app, Some(definition));
    }

    fn add(&mut self, mut app: App, definition: Option<&Member>) -> AppId {
        let id = self.apps.next_key();
        if let Some(member) = definition {
            let parent = self.holder(member.id);
            app.parent = Some(parent);
            app.health_check = self.members.health_check(member.id);
            let above = &self.apps[parent];
            if above.kind == AppKind::ApplicationSet {
                self.place_generated(&mut app, member, &above.stage);
            } else {
                let uses_waves = self.with_waves.contains(&member.unit);
                app.stage = above
                    .stage
                    .then(uses_waves.then_some(member.directives.wave));
            }
            self.defined.insert(member.id, id);
            self.definitions.insert(id, member.id);
        }
        self.apps.push(app);
        id
    }

    /// An Application starts together with its ApplicationSet, unless a RollingSync takes over its syncs.
    fn place_generated(&self, app: &mut App, definition: &Member, of_set: &Stage) {
        let steps = self.members.world.argo.rolling_steps(definition.unit);
        let selecting = rolling::steps_selecting(&steps, &definition.resource.labels());
        if let Some(&position) = selecting.first() {
            app.stage = of_set.then(Some(position as i64 + 1));
            app.health_check = Some(Confidence::Certain);
            app.is_manual = rolling::is_manual_gate(steps[position]);
            return;
        }
        app.stage = match of_set {
            Stage::ByHand => of_set.then(None),
            _ => of_set.clone(),
        };
        app.health_check = None;
        app.is_manual |= !steps.is_empty();
    }

    /// `read` has the kind and name of each Application and ApplicationSet of which all definitions were read.
    fn add_children(&mut self, parent: AppId, read: &HashSet<(Name, Name)>) {
        let members = self.members;
        let Some(id) = self.apps[parent].unit else {
            return;
        };
        let unit = &members.world.units[id];
        let children = unit.children.iter();
        let children: HashMap<_, _> = children.map(|child| (child.resource, child.unit)).collect();
        for (resource, object) in unit.resources.iter_enumerated() {
            let member = &members[self.member(id, MemberId::of_own(resource))];
            if !is_application_or_set(&object.key) || !member.is_applied() {
                continue;
            }
            match children.get(&resource) {
                Some(&child) if !self.of_units.contains_key(&child) => {
                    self.add_unit(child, Some(member));
                }
                // A second copy, or a root that includes itself.
                _ if read.contains(&(object.key.kind, object.key.name)) => {}
                _ => self.add_unread(member),
            }
        }
    }

    /// Whether a rebuild applies the unit.
    pub fn syncs(&self, unit: UnitId) -> bool {
        self.app_of(unit)
            .is_some_and(|app| self.apps[app].takes_part())
    }

    pub fn app_of(&self, unit: UnitId) -> Option<AppId> {
        self.of_units.get(&unit).copied()
    }

    /// The member of the whole graph that stands for one of a unit's own members.
    pub fn member(&self, unit: UnitId, own: MemberId) -> MemberId {
        MemberId::from(usize::from(self.first_members[&unit]) + usize::from(own))
    }

    /// The app that applies the member.
    pub fn holder(&self, member: MemberId) -> AppId {
        self.of_units[&self.members[member].unit]
    }

    /// The app that the member defines.
    pub fn defined_by(&self, member: MemberId) -> Option<AppId> {
        self.defined.get(&member).copied()
    }

    /// The Application or ApplicationSet that must be applied before the app starts. None for a root.
    pub fn definition(&self, app: AppId) -> Option<MemberId> {
        self.definitions.get(&app).copied()
    }

    /// The app whose needs and products the member's are. Those of an Application stem from its unread sources.
    pub fn owner(&self, member: MemberId) -> AppId {
        self.defined_by(member).unwrap_or(self.holder(member))
    }

    /// Whether `ancestor` creates the app, directly or through others.
    pub fn is_below(&self, app: AppId, ancestor: AppId) -> bool {
        let mut above = std::iter::successors(self.apps[app].parent, |&id| self.apps[id].parent);
        above.any(|id| id == ancestor)
    }

    /// An Application that shares its name with a different one, which one Argo CD cannot have.
    pub fn name_clash(&self) -> Option<AppId> {
        let mut seen = HashSet::default();
        let mut synced = self
            .apps
            .iter_enumerated()
            .filter(|(_, app)| app.takes_part());
        let (id, _) = synced.find(|(_, app)| app.key.is_some_and(|key| !seen.insert(key)))?;
        Some(id)
    }
}
