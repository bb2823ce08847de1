//! Expands an ApplicationSet as far as that is possible offline.

mod generators;
mod parameters;

use std::sync::Arc;

use serde_json::Value;

use crate::kube::{Object, Origin, objects_of};
use crate::yaml::{self, Node, Schemas};
use generators::GeneratorRunner;
use parameters::{Parameters, has_template_action, substitute};

/// The fields that decide what an Application is and what it syncs, as JSON pointers.
const DECISIVE_FIELDS: [&str; 4] = [
    "/metadata/name",
    "/spec/source",
    "/spec/sources",
    "/spec/destination",
];

/// What a git generator sees. Paths are relative to the repository's root.
///
/// Both methods return `None` if `url` is that of another repository.
pub trait GitFiles {
    /// The paths of the directories that match `pattern`.
    fn directories(&self, url: &str, revision: &str, pattern: &str) -> Option<Vec<String>>;
    /// The path and parsed content of each file that matches `pattern`.
    fn files(&self, url: &str, revision: &str, pattern: &str) -> Option<Vec<(String, Value)>>;
}

/// The Applications that `set` generates, or why they cannot be known.
pub fn expand(set: &Object, repository: &dyn GitFiles) -> Result<Vec<Object>, String> {
    if set.at("spec.templatePatch").filled().is_some() {
        return Err("it has a templatePatch".into());
    }
    let runner = GeneratorRunner::new(set, repository);
    let origin = Arc::new(Origin::Generator(set.site()));
    let mut applications = Vec::new();
    for generator in set.at("spec.generators").items() {
        let template = template_for(set, generator);
        for parameters in runner.generate(generator)? {
            let mut application = render_application(set, &template, &parameters)?;
            application.origin = Some(origin.clone());
            applications.push(application);
        }
    }
    Ok(applications)
}

/// The address and the pattern of each rule of each git generator, in a set's `spec` or a matrix or merge.
pub fn git_patterns<'d>(settings: Node<'d>) -> Vec<(&'d str, &'d str)> {
    let mut patterns = Vec::new();
    for generator in settings.get("generators").items() {
        let git = generator.get("git");
        for rule in git
            .get("directories")
            .items()
            .chain(git.get("files").items())
        {
            patterns.push((git.get("repoURL").str(), rule.get("path").str()));
        }
        patterns.extend(git_patterns(generator.get("matrix")));
        patterns.extend(git_patterns(generator.get("merge")));
    }
    patterns
}

/// The set's template, with the generator's own template laid over it.
fn template_for(set: &Object, generator: Node) -> Value {
    let mut template = set.at("spec.template").to_json();
    for (_, settings) in generator.entries() {
        overlay(&mut template, settings.get("template").to_json());
    }
    template
}

/// The Application that `template` gives for one set of parameters.
fn render_application(
    set: &Object,
    template: &Value,
    parameters: &Parameters,
) -> Result<Object, String> {
    let mut application = substitute(template, parameters);
    if !application["metadata"].is_object() {
        return Err("its template has no metadata".into());
    }
    application["apiVersion"] = "argoproj.io/v1alpha1".into();
    application["kind"] = "Application".into();
    application["metadata"]["namespace"] = set.written.namespace.as_str().into();
    for field in DECISIVE_FIELDS {
        if application.pointer(field).is_some_and(has_template_action) {
            return Err("its template does more than substitute values".into());
        }
    }
    to_object(&application).ok_or_else(|| "its template gives no valid Application".into())
}

fn to_object(value: &Value) -> Option<Object> {
    let documents = yaml::parse_text(value.to_string(), Schemas::Keep).ok()?;
    let mut objects = objects_of(documents.first()?).ok()?;
    objects.pop()
}

/// Lays `top` over `base`, merging maps key by key. A null or an empty string leaves the base as it is.
pub fn overlay(base: &mut Value, top: Value) {
    match (base, top) {
        (_, Value::Null) => {}
        (_, Value::String(text)) if text.is_empty() => {}
        (Value::Object(base_fields), Value::Object(top_fields)) => {
            for (key, value) in top_fields {
                let base_value = base_fields.entry(key).or_insert(Value::Null);
                overlay(base_value, value);
            }
        }
        (base, top) => *base = top,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The repository `here`, with two directories of apps and two files of settings.
    #[derive(Debug)]
    struct SampleRepository;

    impl GitFiles for SampleRepository {
        fn directories(&self, url: &str, _: &str, pattern: &str) -> Option<Vec<String>> {
            if url != "here" {
                return None;
            }
            let mut paths = vec!["apps/web".to_string(), "apps/My_DB".to_string()];
            paths.retain(|path| crate::text::wildcard(pattern, path));
            Some(paths)
        }

        fn files(&self, url: &str, _: &str, pattern: &str) -> Option<Vec<(String, Value)>> {
            if url != "here" {
                return None;
            }
            let mut files = vec![
                ("env/dev.json".to_string(), json!({"env": {"id": 7}})),
                ("all.json".to_string(), json!([{"id": "a"}, {"id": "b"}])),
            ];
            files.retain(|(path, _)| crate::text::wildcard(pattern, path));
            Some(files)
        }
    }

    /// The names of the Applications that a set with this `spec` generates, or the error.
    fn expand_spec(spec: &str) -> String {
        let text = format!(
            "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata:\n  name: set\nspec: {{{spec}}}"
        );
        let documents = yaml::parse_text(text, Schemas::Keep).unwrap();
        let set = objects_of(&documents[0]).unwrap().remove(0);
        let applications = match expand(&set, &SampleRepository) {
            Ok(applications) => applications,
            Err(reason) => return reason,
        };
        let names = applications.iter().map(|it| it.written.name.as_str());
        names.collect::<Vec<_>>().join(" ")
    }

    /// Expands a set that has one generator, and a template with nothing but `name`.
    fn expand_generator(generator: &str, name: &str) -> String {
        let template = json!({"metadata": {"name": name}});
        expand_spec(&format!(
            "generators: [{{{generator}}}], template: {template}"
        ))
    }

    #[test]
    fn a_list_gives_one_application_for_each_selected_element() {
        for (input, expected) in [
            ("list: {elements: [{id: a}, {id: 2}]}", "a 2"),
            ("list: {elements: []}", ""),
            (
                "selector: {matchLabels: {id: b}}, list: {elements: [{id: a}, {id: b}]}",
                "b",
            ),
            (
                "list: {elements: [{id: a}], template: {metadata: {name: 'own-{{id}}'}}}",
                "own-a",
            ),
        ] {
            assert_eq!(expand_generator(input, "{{id}}"), expected, "{input}");
        }
    }

    #[test]
    fn git_describes_each_matching_path() {
        let apps = "directories: [{path: 'apps/*'}]";
        let not_web = "directories: [{path: apps/web, exclude: true}, {path: 'apps/*'}]";
        let prefixed = "directories: [{path: apps/web}], pathParamPrefix: app";
        let with_values = "directories: [{path: apps/web}], values: {id: 'x-{{path[1]}}'}";
        let one_file = "files: [{path: 'env/*'}]";
        let list_file = "files: [{path: all.json}]";
        for ((settings, name), expected) in [
            ((apps, "{{path}}"), "apps/My_DB apps/web"),
            ((apps, "{{path.basenameNormalized}}"), "my-db web"),
            ((not_web, "{{path[0]}}-{{path.basename}}"), "apps-My_DB"),
            ((prefixed, "{{app.path.basename}}"), "web"),
            ((with_values, "{{values.id}}"), "x-web"),
            ((one_file, "{{path}}-{{env.id}}"), "env-7"),
            ((one_file, "{{path.filename}}"), "dev.json"),
            ((list_file, "{{path}}{{id}}"), ".a .b"),
        ] {
            let generator = format!("git: {{repoURL: here, {settings}}}");
            assert_eq!(expand_generator(&generator, name), expected, "{name}");
        }
    }

    #[test]
    fn go_templates_have_their_own_names_for_a_path() {
        let generators = "[{git: {repoURL: here, directories: [{path: apps/web}]}}]";
        for (input, expected) in [
            ("{{.path.path}}", "apps/web"),
            ("{{index .path.segments 1}}", "web"),
            ("{{path}}", "its template does more than substitute values"),
        ] {
            let template = json!({"metadata": {"name": input}});
            let spec = format!("goTemplate: true, generators: {generators}, template: {template}");
            assert_eq!(expand_spec(&spec), expected, "{input}");
        }
    }

    #[test]
    fn a_matrix_combines_the_second_generator_with_each_result_of_the_first() {
        for (input, expected) in [
            ("[{b: 3}, {b: 4}]", "13 14 23 24"),
            ("[{b: '-{{a}}'}]", "1-1 2-2"),
            ("[{a: 9, b: 3}]", "13 23"),
            ("[]", ""),
        ] {
            let first = "{list: {elements: [{a: 1}, {a: 2}]}}";
            let second = format!("{{list: {{elements: {input}}}}}");
            let matrix = format!("matrix: {{generators: [{first}, {second}]}}");
            assert_eq!(expand_generator(&matrix, "{{a}}{{b}}"), expected, "{input}");
        }
    }

    #[test]
    fn a_merge_updates_the_results_with_the_same_keys() {
        for (input, expected) in [
            ("[{a: 2, b: 5}]", "10 25"),
            ("[{a: 3, b: 5}]", "10 20"),
            ("[{b: 5}]", "10 20"),
        ] {
            let base = "{list: {elements: [{a: 1, b: 0}, {a: 2, b: 0}]}}";
            let update = format!("{{list: {{elements: {input}}}}}");
            let merge = format!("merge: {{mergeKeys: [a], generators: [{base}, {update}]}}");
            assert_eq!(expand_generator(&merge, "{{a}}{{b}}"), expected, "{input}");
        }
    }

    #[test]
    fn a_generator_that_cannot_be_run_says_why() {
        for (input, expected) in [
            ("", "a generator is empty"),
            (
                "clusters: {}",
                "its `clusters` generator needs a cluster or a service",
            ),
            (
                "git: {repoURL: elsewhere, files: [{path: a}]}",
                "its git generator reads another repository",
            ),
            (
                "matrix: {generators: [{list: {}}]}",
                "a matrix generator needs exactly two generators",
            ),
            ("merge: {}", "a merge generator is empty"),
        ] {
            assert_eq!(expand_generator(input, "a"), expected, "{input}");
        }
    }

    #[test]
    fn a_template_must_give_a_known_name_source_and_destination() {
        for (input, expected) in [
            ("template: {metadata: {name: a, labels: {b: '{{c}}'}}}", "a"),
            (
                "template: {metadata: {name: a}, spec: {sources: [{path: '{{c}}'}]}}",
                "its template does more than substitute values",
            ),
            ("template: {spec: {}}", "its template has no metadata"),
            (
                "template: {metadata: {}}",
                "its template gives no valid Application",
            ),
            ("templatePatch: a", "it has a templatePatch"),
        ] {
            let spec = format!("generators: [{{list: {{elements: [{{}}]}}}}], {input}");
            assert_eq!(expand_spec(&spec), expected, "{input}");
        }
    }

    #[test]
    fn overlay_merges_maps_and_replaces_anything_else() {
        for (input, expected) in [
            (json!({"a": {"c": 2}}), json!({"a": {"b": [1], "c": 2}})),
            (json!({"a": {"b": [2]}}), json!({"a": {"b": [2]}})),
            (json!({"a": {"b": ""}}), json!({"a": {"b": [1]}})),
            (json!({"a": null}), json!({"a": {"b": [1]}})),
        ] {
            let mut base = json!({"a": {"b": [1]}});
            overlay(&mut base, input);
            assert_eq!(base, expected);
        }
    }
}
