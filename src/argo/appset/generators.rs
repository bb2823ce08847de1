//! Runs the generators that need no service: list, git, clusters, matrix and merge.

use std::cell::Cell;

use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::git::{self, GitFiles};
use super::obstacle::{Expanded, Obstacle};
use super::parameters::{Parameters, Style};
use crate::argo::SetFault;
use crate::argo::cluster::{Cluster, Clusters, LOCAL_NAME, LOCAL_SERVER, SECRET_TYPE_LABEL};
use crate::go_template::normalized_name;
use crate::kube::{Labels, Selector};
use crate::yaml::{self, Node, Schemas, json_of};

/// A matrix is not expanded beyond this many Applications.
const MAX_APPLICATIONS: usize = 20_000;

pub struct GeneratorRunner<'r> {
    pub repository: &'r dyn GitFiles,
    pub clusters: &'r Clusters,
    pub style: &'r Style,
    /// The local cluster has been yielded without a Secret, so labels that it may have are missing.
    pub has_assumed_cluster: Cell<bool>,
}

impl<'r> GeneratorRunner<'r> {
    pub fn new(repository: &'r dyn GitFiles, clusters: &'r Clusters, style: &'r Style) -> Self {
        Self {
            repository,
            clusters,
            style,
            has_assumed_cluster: Cell::new(false),
        }
    }
    /// The parameters of each Application that `generator` gives. One item may hold several, and Argo CD runs them all.
    pub fn generate(&self, generator: Node) -> Expanded<Vec<Parameters>> {
        if kinds_in(generator).next().is_none() {
            return Err(Obstacle::Unknown("a generator is empty".into()));
        }
        let mut results = Vec::new();
        for (kind, settings) in kinds_in(generator) {
            results.extend(match kind.str() {
                "list" => self.list(settings)?,
                "git" => {
                    let found = git::generate(settings, self.repository, self.style)?;
                    self.with_values(found, settings)?
                }
                "clusters" => self.clusters(settings)?,
                "matrix" => self.matrix(settings)?,
                "merge" => self.merge(settings)?,
                other => {
                    return Err(Obstacle::Unknown(format!(
                        "its `{other}` generator needs access to a cluster or an external service"
                    )));
                }
            });
        }
        let selector = Selector::of(generator.get("selector"));
        results.retain(|parameters| selector.is_empty() || parameters.is_selected_by(&selector));
        Ok(results)
    }

    fn list(&self, settings: Node) -> Expanded<Vec<Parameters>> {
        let invalid =
            || Obstacle::malformed("the elements of a list generator are not a list of maps");
        let elements = settings.get("elements").items().map(Node::to_json);
        let mut results = git::maps_in(elements.collect()).ok_or_else(invalid)?;
        if !self.style.is_go() {
            for parameters in &mut results {
                flatten_element(parameters)?;
            }
        }
        match json_of(settings.get("elementsYaml").str()) {
            Some(Value::Null) => {}
            Some(list @ Value::Array(_)) => results.extend(git::maps_in(list).ok_or_else(invalid)?),
            _ => return Err(invalid()),
        }
        Ok(results)
    }

    /// Only a generator without a selector yields the local cluster if that has no Secret.
    fn clusters(&self, settings: Node) -> Expanded<Vec<Parameters>> {
        let selector = Selector::of(settings.get("selector"));
        let mut results = Vec::new();
        for cluster in &self.clusters.known {
            let mut cluster = cluster.clone();
            let labels = &mut cluster.labels;
            labels.insert(SECRET_TYPE_LABEL.into(), "cluster".into());
            let pairs = labels
                .iter()
                .map(|(key, value)| (key.as_str(), value.as_str()));
            if selector.matches(&Labels(pairs.collect())) {
                results.push(self.describe(&cluster));
            }
        }
        let mut results = self.with_values(results, settings)?;
        if selector.is_empty() && !self.clusters.known.iter().any(Cluster::is_local) {
            let local = Cluster {
                name: LOCAL_NAME.into(),
                server: LOCAL_SERVER.into(),
                ..Cluster::default()
            };
            let mut assumed = self.describe(&local);
            assumed.is_assumed = true;
            self.has_assumed_cluster.set(true);
            match self.with_values(vec![assumed], settings) {
                Err(_) if self.clusters.is_complete => {}
                described => results.extend(described?),
            }
        }
        if !settings.get("flatList").is_true() {
            return Ok(results);
        }
        let is_assumed = results.iter().any(|parameters| parameters.is_assumed);
        let all = results.into_iter().map(|parameters| parameters.values);
        let values = Map::from_iter([("clusters".into(), all.collect())]);
        Ok(vec![Parameters { values, is_assumed }])
    }

    fn describe(&self, cluster: &Cluster) -> Parameters {
        let mut parameters = Parameters::default();
        let mut add =
            |path: &[&str], value: &str| self.style.add(&mut parameters, path, value.into());
        add(&["name"], &cluster.name);
        add(&["nameNormalized"], &normalized_name(&cluster.name));
        add(&["server"], &cluster.server);
        add(&["project"], &cluster.project);
        for (map, entries) in [
            ("labels", &cluster.labels),
            ("annotations", &cluster.annotations),
        ] {
            for (key, value) in entries {
                add(&["metadata", map, key], value);
            }
        }
        parameters
    }

    /// Adds the generator's `values`, which may use the other parameters but not each other.
    fn with_values(
        &self,
        mut results: Vec<Parameters>,
        settings: Node,
    ) -> Expanded<Vec<Parameters>> {
        if settings.get("values").is_empty() {
            return Ok(results);
        }
        for parameters in &mut results {
            let others = Value::Object(parameters.values.clone());
            if self.style.is_go() {
                parameters.values.remove("values");
            }
            for (key, value) in settings.get("values").entries() {
                let filled = self.style.fill(value.str(), &others)?.into();
                self.style.add(parameters, &["values", key.str()], filled);
            }
        }
        Ok(results)
    }

    /// Every combination of the results of two generators.
    fn matrix(&self, settings: Node) -> Expanded<Vec<Parameters>> {
        let generators = children(settings)?;
        let [first, second] = generators[..] else {
            return Err(Obstacle::malformed(
                "a matrix generator needs exactly two child generators",
            ));
        };
        let mut results = Vec::new();
        for outer in self.generate(first)? {
            for mut inner in self.generate_with(second, &outer)? {
                for (key, value) in &inner.values {
                    let differs = outer.values.get(key).is_some_and(|other| other != value);
                    if differs && !self.style.is_go() {
                        return Err(Obstacle::Refused(SetFault::MatrixClash(key.clone()), None));
                    }
                }
                inner.merge(&outer);
                results.push(inner);
            }
            if results.len() > MAX_APPLICATIONS {
                return Err(Obstacle::Unknown(format!(
                    "it generates more than {MAX_APPLICATIONS} Applications"
                )));
            }
        }
        Ok(results)
    }

    /// Runs the second generator of a matrix, whose settings may use the `outer` parameters of the first.
    fn generate_with(&self, generator: Node, outer: &Parameters) -> Expanded<Vec<Parameters>> {
        let outer = Value::Object(outer.values.clone());
        let mut written = generator.to_json();
        // `values` may read the generator's own parameters too. Then they are left for it to fill.
        let mut own_values = Vec::new();
        for pointer in ["/git/values", "/clusters/values"] {
            if let Some(values) = written.pointer_mut(pointer) {
                own_values.push((
                    pointer,
                    std::mem::replace(values, Value::Object(Default::default())),
                ));
            }
        }
        let mut filled = self.style.fill_all(&written, &outer)?;
        for (pointer, mut values) in own_values {
            for (_, value) in values.as_object_mut().into_iter().flatten() {
                if let Some(text) = value.as_str()
                    && let Some(filled) = self.style.fill_if_complete(text, &outer)
                {
                    *value = filled.into();
                }
            }
            if let Some(place) = filled.pointer_mut(pointer) {
                *place = values;
            }
        }
        let documents = yaml::parse_text(filled.to_string(), Schemas::Keep)
            .map_err(|error| Obstacle::Unknown(error.cause))?;
        documents
            .first()
            .map_or(Ok(Vec::new()), |document| self.generate(document.root()))
    }

    /// The results of the first generator, each updated by the later results that agree with it on the merge keys.
    fn merge(&self, settings: Node) -> Expanded<Vec<Parameters>> {
        let merge_keys: Vec<_> = settings.get("mergeKeys").texts().collect();
        let generators = children(settings)?;
        if merge_keys.is_empty() || generators.len() < 2 {
            return Err(Obstacle::malformed(
                "a merge generator needs `mergeKeys` and at least two child generators",
            ));
        }
        let mut results = by_keys(self.generate(generators[0])?, &merge_keys)?;
        for &generator in &generators[1..] {
            let updates = self.generate(generator)?;
            if updates.is_empty()
                && generator.get("clusters").exists()
                && !self.clusters.is_complete
            {
                return Err(Obstacle::UnknownClusters);
            }
            for (key, update) in by_keys(updates, &merge_keys)? {
                if let Some(parameters) = results.get_mut(&key) {
                    parameters.merge(&update);
                }
            }
        }
        Ok(results.into_values().collect())
    }
}

/// Without `goTemplate` an element holds only strings, and a map of strings under `values`.
fn flatten_element(element: &mut Parameters) -> Expanded<()> {
    for (key, value) in &element.values {
        let is_valid = match (key.as_str(), value) {
            ("values", Value::Object(entries)) => entries.values().all(Value::is_string),
            _ => key != "values" && value.is_string(),
        };
        if !is_valid {
            let fault = SetFault::NotAString(key.clone());
            return Err(Obstacle::Refused(fault, Some(key.clone())));
        }
    }
    element.values = element.flattened();
    Ok(())
}

/// A merge key is one name, so with `goTemplate` it cannot reach into a map.
fn by_keys(
    results: Vec<Parameters>,
    merge_keys: &[&str],
) -> Expanded<IndexMap<String, Parameters>> {
    let mut keyed = IndexMap::new();
    for parameters in results {
        let value_of = |&key: &&str| parameters.values.get(key).cloned();
        let values: Value = merge_keys.iter().map(value_of).collect();
        if keyed.insert(values.to_string(), parameters).is_some() {
            let culprit = Some("mergeKeys".into());
            return Err(Obstacle::Refused(SetFault::DuplicateMergeKey, culprit));
        }
    }
    Ok(keyed)
}

fn kinds_in(generator: Node<'_>) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
    generator
        .entries()
        .filter(|(key, settings)| !key.is("selector") && settings.is_map())
}

fn children(settings: Node<'_>) -> Expanded<Vec<Node<'_>>> {
    let generators: Vec<_> = settings.get("generators").items().collect();
    if generators.iter().any(|&child| kinds_in(child).count() > 1) {
        return Err(Obstacle::malformed(
            "one child of a matrix or a merge holds more than one generator",
        ));
    }
    Ok(generators)
}
