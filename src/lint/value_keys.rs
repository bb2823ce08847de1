//! Finds out which key of a chart's values annotates which object, by rendering with a marker in each key.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use foldhash::HashMap;

use super::Pipeline;
use crate::argo::{ChartValues, Unit, UnitId};
use crate::discover::Inventory;
use crate::fix::{self, FieldValue, UnitFix, ValueKeys};
use crate::kube::{Key, Resource};
use crate::yaml::Field;

const MARKER: &str = "wavelint.invalid/marker-";

/// A chart's schema may refuse a marker. They are then tried in halves, but not for ever.
const MAX_RENDERS: usize = 24;

/// For the units of these fixes that have a chart.
pub fn find(pipeline: &Pipeline, inventory: &Inventory, fixes: &[UnitFix]) -> ValueKeys {
    let mut keys = ValueKeys::default();
    let is_rendered = |fix: &&UnitFix| {
        fix.changes
            .iter()
            .any(|change| change.resource.origin.is_some())
    };
    let units: Vec<UnitId> = fixes
        .iter()
        .filter(is_rendered)
        .map(|fix| fix.unit)
        .collect();
    if units.is_empty() || pipeline.loader.context.options.rendering.is_none() {
        return keys;
    }
    let mut loader = pipeline.loader.clone();
    loader.context.surveys_values = true;
    let Ok(surveyed) = loader.load(&pipeline.paths, None, &pipeline.knowledge) else {
        return keys;
    };
    for id in units {
        let unit = &inventory.units[id];
        let charts = same_unit(&surveyed, unit).map_or(&[][..], |unit| &unit.charts);
        let fields: Vec<Field> = charts.iter().flat_map(fields_of).collect();
        let mut probe = Probe {
            pipeline,
            unit,
            renders_left: MAX_RENDERS,
            reached: Vec::new(),
        };
        probe.try_all(&fields);
        if !charts.is_empty() {
            keys.insert(id, narrowest(probe.reached, unit));
        }
    }
    keys
}

fn same_unit<'i>(inventory: &'i Inventory, unit: &Unit) -> Option<&'i Unit> {
    let mut units = inventory.units.iter();
    units.find(|other| {
        other.name == unit.name
            && other.environment == unit.environment
            && other.cluster == unit.cluster
    })
}

fn fields_of(chart: &ChartValues) -> Vec<Field> {
    let place = chart.place.as_ref().or(chart.last_resort.as_ref());
    place
        .into_iter()
        .flat_map(|place| chart.keys.iter().map(|key| place.join(key)))
        .collect()
}

/// For each object the key that annotates the fewest others. One that annotates most of them orders nothing.
fn narrowest(mut reached: Vec<(Field, Vec<Key>)>, unit: &Unit) -> HashMap<Key, Field> {
    reached.retain(|(_, objects)| objects.len() == 1 || objects.len() * 2 <= unit.resources.len());
    reached.sort_by_key(|(_, objects)| objects.len());
    let mut fields = HashMap::default();
    for (field, objects) in reached {
        for object in objects {
            fields.entry(object).or_insert_with(|| field.clone());
        }
    }
    fields
}

struct Probe<'a> {
    pipeline: &'a Pipeline,
    unit: &'a Unit,
    renders_left: usize,
    /// Each key with the objects that got its marker.
    reached: Vec<(Field, Vec<Key>)>,
}

impl Probe<'_> {
    fn try_all(&mut self, fields: &[Field]) {
        if fields.is_empty() || self.renders_left == 0 {
            return;
        }
        self.renders_left -= 1;
        let marked = self.read_with_markers(fields);
        let Some(unit) = marked
            .as_ref()
            .and_then(|marked| same_unit(marked, self.unit))
            .filter(|unit| unit.is_partial == self.unit.is_partial)
        else {
            if fields.len() > 1 {
                let (first, second) = fields.split_at(fields.len() / 2);
                self.try_all(first);
                self.try_all(second);
            }
            return;
        };
        for (position, field) in fields.iter().enumerate() {
            let marker = format!("{MARKER}{position}");
            let objects: Vec<&Resource> = unit
                .resources
                .iter()
                .filter(|resource| resource.annotations().get(&marker).exists())
                .collect();
            // A chart may use a key in place of another, or have defaults for it that the user has switched off.
            let is_otherwise_unchanged = |marked: &&Resource| {
                self.unit
                    .find(&marked.key)
                    .is_some_and(|old| own_annotations(old) == own_annotations(marked))
            };
            if objects.iter().all(is_otherwise_unchanged) {
                self.reached.push((
                    field.clone(),
                    objects.iter().map(|resource| resource.key).collect(),
                ));
            }
        }
    }

    /// Nothing is written. A key that cannot be edited gets no marker, and so reaches nothing.
    fn read_with_markers(&self, fields: &[Field]) -> Option<Inventory> {
        let mut texts: BTreeMap<PathBuf, String> = BTreeMap::new();
        for (position, field) in fields.iter().enumerate() {
            if !texts.contains_key(&field.file) {
                let written = fix::text_at(&field.file, self.pipeline.files()).ok()?;
                texts.insert(
                    field.file.clone(),
                    written
                        .map(|source| source.text().into())
                        .unwrap_or_default(),
                );
            }
            let text = texts.get_mut(&field.file)?;
            let marker = field.join(&[format!("{MARKER}{position}")]);
            if let Some(marked) = fix::with_field(text, &marker, &FieldValue::Text("set".into())) {
                *text = marked;
            }
        }
        let files = texts
            .into_iter()
            .map(|(file, text)| (file, text.into_bytes()));
        self.pipeline
            .with_edits(files)
            .load(&self.pipeline.paths, None, &self.pipeline.knowledge)
            .ok()
    }
}

/// Only their names, since a checksum among them may differ in each render.
fn own_annotations(resource: &Resource) -> BTreeSet<&str> {
    let names = resource.annotations().entries().map(|(name, _)| name.str());
    names.filter(|name| !name.starts_with(MARKER)).collect()
}
