//! Expands an ApplicationSet as far as that is possible offline.

mod generators;
mod git;
mod made_up;
mod obstacle;
mod parameters;
mod template;
#[cfg(test)]
mod tests;

use foldhash::HashSet;

use super::{Clusters, Fault, Refusal, SetFault};
use crate::kube::{Name, Object, Origin};
use crate::memo::Lazy;
use crate::yaml::Node;
use generators::GeneratorRunner;
use parameters::Style;

pub use git::GitFiles;
pub use obstacle::Obstacle;
pub use template::{merge_patch, overlay};

pub struct Generated {
    pub application: Object,
    /// It is for the local cluster, of which no Secret is in the input.
    pub is_assumed: bool,
}

#[derive(Default)]
pub struct Expansion {
    pub applications: Vec<Generated>,
    /// Those for made-up clusters, where the real ones are not known.
    pub guesses: Vec<Object>,
    pub refusals: Vec<Refusal>,
    /// The first reason why Applications are missing.
    pub gap: Option<Obstacle>,
    names: HashSet<Name>,
}

pub fn expand(set: &Object, repository: &dyn GitFiles, clusters: &Clusters) -> Expansion {
    let style = Style::of(set);
    let mut expansion = Expansion::default();
    for generator in set.at("spec.generators").items() {
        let known = expansion.applications.len();
        expansion.add_generator(
            set,
            generator,
            &GeneratorRunner::new(repository, clusters, &style),
        );
        if expansion.gap == Some(Obstacle::UnknownClusters)
            && expansion.applications.len() == known
            && !clusters.is_complete
        {
            expansion
                .guesses
                .extend(guesses(set, generator, repository, &style));
        }
    }
    for generator in with_nested(set.at("spec")) {
        for rule in generator.at("git.directories").items() {
            let pattern = rule.get("path");
            if git::is_futile(pattern.str()) {
                let fault = SetFault::FutilePattern(pattern.str().into());
                expansion.refuse(set, pattern.offset(), fault);
            }
        }
    }
    expansion
}

/// What a generator gives for one made-up cluster, or for those whose names the repository's files suggest.
fn guesses(set: &Object, generator: Node, repository: &dyn GitFiles, style: &Style) -> Vec<Object> {
    let nested = ["matrix", "merge"]
        .into_iter()
        .flat_map(|kind| with_nested(generator.get(kind)));
    let Some(settings) = std::iter::once(generator)
        .chain(nested)
        .map(|generator| generator.get("clusters"))
        .find(|settings| settings.exists())
    else {
        return Vec::new();
    };
    let cluster = |name: Option<&str>| made_up::cluster(set, settings.get("selector"), name);
    let generate = |known| {
        let mut expansion = Expansion::default();
        expansion.add_generator(
            set,
            generator,
            &GeneratorRunner::new(
                repository,
                &Clusters {
                    known,
                    is_complete: true,
                },
                style,
            ),
        );
        expansion
            .applications
            .into_iter()
            .filter(|generated| !generated.is_assumed)
            .map(|generated| generated.application)
            .collect::<Vec<_>>()
    };
    let first = generate(vec![cluster(None)]);
    let names = first
        .first()
        .map(|application| {
            made_up::names_in_repository(application, &cluster(None).name, repository)
        })
        .unwrap_or_default();
    if names.is_empty() {
        first
    } else {
        generate(names.iter().map(|name| cluster(Some(name))).collect())
    }
}

impl Expansion {
    fn add_generator(&mut self, set: &Object, generator: Node, runner: &GeneratorRunner) {
        let results = match runner.generate(generator) {
            Ok(results) => results,
            Err(obstacle) if runner.has_assumed_cluster.get() => {
                return self.note(set, obstacle.for_assumed_cluster());
            }
            Err(obstacle) => return self.note(set, obstacle),
        };
        if results.is_empty() && !runner.clusters.is_complete && has_cluster_generator(generator) {
            return self.note(set, Obstacle::UnknownClusters);
        }
        let template = template::for_generator(set, generator);
        let origin = Lazy::from(Origin::Generator(set.spot()));
        for parameters in results {
            match template::render(set, &template, runner.style, &parameters) {
                Ok(application) if !self.names.insert(application.written.name) => {
                    let fault = SetFault::DuplicateName(application.written.name.to_string());
                    self.refuse(set, set.at("spec.template.metadata.name").offset(), fault);
                }
                Ok(mut application) if !(parameters.is_assumed && reads_metadata(&application)) => {
                    application.origin = Some(origin.clone());
                    self.applications.push(Generated {
                        application,
                        is_assumed: parameters.is_assumed,
                    });
                }
                Ok(_) => self.note_for_assumed(set, Obstacle::UnknownClusters, runner),
                Err(obstacle) if parameters.is_assumed => {
                    self.note_for_assumed(set, obstacle.for_assumed_cluster(), runner)
                }
                Err(obstacle) => self.note(set, obstacle),
            }
        }
    }

    /// A user who lists the clusters and leaves the local one out does not mean a set that needs labels for it.
    fn note_for_assumed(&mut self, set: &Object, obstacle: Obstacle, runner: &GeneratorRunner) {
        if obstacle != Obstacle::UnknownClusters || !runner.clusters.is_complete {
            self.note(set, obstacle);
        }
    }

    fn note(&mut self, set: &Object, obstacle: Obstacle) {
        if let Obstacle::Refused(fault, culprit) = &obstacle {
            let place = culprit
                .as_deref()
                .and_then(|text| offset_of(text, set.at("spec")));
            let offset = place.unwrap_or(set.at("spec.generators").offset());
            self.refuse(set, offset, fault.clone());
        }
        self.gap.get_or_insert(obstacle);
    }

    /// One fault at one place is told once, however many Applications meet it.
    fn refuse(&mut self, set: &Object, offset: usize, fault: SetFault) {
        if self.refusals.iter().all(|earlier| earlier.offset != offset) {
            self.refusals.push(Refusal {
                owner: set.clone(),
                offset,
                fault: Fault::Set(fault),
            });
        }
    }
}

/// Whether a label or an annotation of its cluster was wanted, and not there.
fn reads_metadata(application: &Object) -> bool {
    let text = application.document.text();
    text.contains("<no value>") || parameters::tags(text).any(|tag| tag.starts_with("metadata."))
}

/// Where a key or a string below `node` is the text, or has it as a tag.
fn offset_of(text: &str, node: Node) -> Option<usize> {
    if node.is(text) || parameters::tags(node.str()).any(|tag| tag == text) {
        return Some(node.offset());
    }
    let mut below = node
        .entries()
        .flat_map(|(key, value)| [key, value])
        .chain(node.items());
    below.find_map(|inner| offset_of(text, inner))
}

/// The generators of a set's `spec`, or of a matrix or a merge, with those that they hold.
fn with_nested(settings: Node) -> Vec<Node> {
    let mut all = Vec::new();
    for generator in settings.get("generators").items() {
        all.push(generator);
        all.extend(with_nested(generator.get("matrix")));
        all.extend(with_nested(generator.get("merge")));
    }
    all
}

pub fn reads_clusters(set: &Object) -> bool {
    set.at("spec.generators").items().any(has_cluster_generator)
}

fn has_cluster_generator(generator: Node) -> bool {
    let holds_one = |kind| {
        generator
            .get(kind)
            .get("generators")
            .items()
            .any(has_cluster_generator)
    };
    generator.get("clusters").exists() || holds_one("matrix") || holds_one("merge")
}

/// The address and the pattern of each rule of each git generator.
pub fn git_patterns(set: &Object) -> Vec<(&str, &str)> {
    let mut patterns = Vec::new();
    for generator in with_nested(set.at("spec")) {
        let git = generator.get("git");
        let directories = git.get("directories").items();
        for rule in directories.chain(git.get("files").items()) {
            patterns.push((git.get("repoURL").str(), rule.get("path").str()));
        }
    }
    patterns
}
