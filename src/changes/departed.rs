//! What is deleted of the earlier units that have no counterpart now.

use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::deletion::{self, Trigger};
use super::removal::{Cascade, Fate, Removal, Sides};
use crate::argo::application::is_application_or_set;
use crate::argo::{Standing, Unit, UnitId};

/// The earlier units that no Application claimed, and that have no counterpart now.
#[derive(Default)]
pub struct Departed<'w> {
    /// The files that were units of their own, each under a unit of the same folder that prunes what they held.
    files: HashMap<UnitId, Vec<&'w Unit>>,
    folders: Vec<&'w Unit>,
}

impl<'w> Departed<'w> {
    pub fn of(sides: Sides<'_, 'w>) -> Self {
        let mut departed = Self::default();
        let mut staying = HashSet::default();
        let mut heirs = HashMap::default();
        for (id, unit) in sides.facts.own_units() {
            staying.extend(unit.earlier);
            if let Some(folder) = &unit.file_in {
                heirs.entry(folder).or_insert(id);
            }
        }
        let environment = sides.facts.environment;
        for (position, old) in environment.earlier_units.iter().enumerate() {
            if staying.contains(&position)
                || !old.is_in(environment.name)
                || old.kind.owner().is_some()
            {
                continue;
            }
            match old.file_in.as_ref().and_then(|folder| heirs.get(folder)) {
                Some(&heir) if environment.commit.is_some() => {
                    departed.files.entry(heir).or_default().push(old)
                }
                _ => departed.folders.push(old),
            }
        }
        departed
    }

    /// With its last file a folder is no unit any more, so another one answers for the Applications that it had.
    pub fn remove_applications_of_folders(&self, cascade: &mut Cascade<'_, 'w>) {
        let sides = cascade.sides;
        let Some((unit, _)) = sides
            .facts
            .own_units()
            .min_by_key(|(_, unit)| unit.standing != Standing::Synced)
        else {
            return;
        };
        for &folder in &self.folders {
            for old in folder
                .resources
                .iter()
                .filter(|old| is_application_or_set(&old.key) && !sides.all.has(&old.key))
            {
                let removal = Removal {
                    unit,
                    source: old.key,
                    parent: None,
                    holder: Some(folder),
                    fate: Fate::Deleted,
                    trigger: Trigger::Unknown,
                };
                cascade.remove(old, removal);
            }
        }
    }

    pub fn files_left_to(&self, heir: UnitId) -> impl Iterator<Item = &'w Unit> {
        self.files.get(&heir).into_iter().flatten().copied()
    }
}

/// An Application that syncs its own manifest prunes itself when that goes, as long as the rest of its source is there.
pub fn remove_own_applications(cascade: &mut Cascade) {
    let sides = cascade.sides;
    for earlier in sides
        .facts
        .environment
        .own_earlier_units()
        .filter(|unit| unit.application().is_some())
    {
        let Some(old) = earlier
            .resources
            .iter()
            .find(|old| earlier.is_defined_by(old) && !sides.all.has(&old.key))
        else {
            continue;
        };
        let files: HashSet<&Path> = earlier.all_files().collect();
        let mut heirs = sides
            .facts
            .own_units()
            .filter(|(_, unit)| unit.all_files().any(|file| files.contains(file)));
        if let Some((unit, _)) = heirs.next()
            && let Some(trigger) = deletion::prunes(earlier, old, sides.earlier_version)
            && !sides.facts.units[unit].may_hide_resources()
        {
            let removal = Removal {
                unit,
                source: old.key,
                parent: None,
                holder: Some(earlier),
                fate: Fate::Deleted,
                trigger,
            };
            cascade.remove(old, removal);
        }
    }
}
