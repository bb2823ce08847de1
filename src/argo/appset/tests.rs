use serde_json::{Value, json};

use super::*;
use crate::argo::Cluster;
use crate::kube::objects_of;
use crate::text::wildcard;
use crate::yaml::{self, Schemas};

const GO: &str = "goTemplate: true,";

/// The repository `here`, with two directories of apps and three files of settings.
struct SampleRepository;

impl GitFiles for SampleRepository {
    fn directories(&self, url: &str, _: &str, pattern: &str) -> Option<Vec<String>> {
        let paths = ["apps/web", "apps/My_DB"]
            .into_iter()
            .filter(|path| wildcard(pattern, path));
        (url == "here").then(|| paths.map(String::from).collect())
    }

    fn files(&self, url: &str, _: &str, pattern: &str) -> Option<Vec<(String, Option<Value>)>> {
        let files = [
            ("env/dev.json", json!({"env": {"id": 7}})),
            ("all.json", json!([{"id": "a"}, {"id": "b"}])),
            ("README", json!("Text")),
        ];
        let matching = files
            .into_iter()
            .filter(|(path, _)| wildcard(pattern, path));
        (url == "here").then(|| {
            matching
                .map(|(path, content)| (path.into(), Some(content)))
                .collect()
        })
    }
}

fn two_clusters() -> Clusters {
    let cluster = |name: &str, stage: &str| Cluster {
        name: name.into(),
        server: format!("https://{name}"),
        labels: [("stage".into(), stage.into())].into(),
        ..Cluster::default()
    };
    Clusters {
        known: vec![cluster("north", "dev"), cluster("south", "prod")],
        is_complete: false,
    }
}

/// The names that a set with one generator gives, then its faults, and then any other reason why some are missing.
fn outcome(options: &str, generator: &str, name: &str, clusters: &Clusters) -> String {
    let template = json!({"metadata": {"name": name}});
    let text = format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: set}}\nspec: {{{options} generators: [{{{generator}}}], template: {template}}}"
    );
    let documents = yaml::parse_text(text, Schemas::Keep).unwrap();
    let expansion = expand(
        &objects_of(&documents[0]).unwrap()[0],
        &SampleRepository,
        clusters,
    );
    let mut words: Vec<String> = expansion
        .applications
        .iter()
        .map(|generated| generated.application.written.name.to_string())
        .collect();
    for refusal in expansion.refusals {
        let Fault::Set(fault) = refusal.fault else {
            panic!("not a fault of the set")
        };
        words.push(format!("{fault:?}"));
    }
    match expansion.gap {
        Some(Obstacle::UnknownClusters) => words.push("UnknownClusters".into()),
        Some(Obstacle::Unknown(reason)) => words.push(reason),
        _ => {}
    }
    words.join(" ")
}

#[track_caller]
fn check(table: &[(&str, &str, &str, &str)]) {
    for (options, generator, name, wanted) in table {
        assert_eq!(
            outcome(options, generator, name, &two_clusters()),
            *wanted,
            "{generator} {name}"
        );
    }
}

#[test]
#[rustfmt::skip]
fn a_list_gives_one_application_for_each_selected_element() {
    check(&[
        ("", "list: {elements: [{id: a}, {id: '2'}]}", "{{id}}", "a 2"),
        ("", "list: {elements: []}", "{{id}}", ""),
        ("", "list: {elements: [{values: {id: a}}]}", "{{values.id}}", "a"),
        ("", "list: {elements: [{id: a}], elementsYaml: '- id: b'}", "{{id}}", "a b"),
        ("", "list: {elementsYaml: 'id: b'}", "{{id}}", r#"Malformed("the elements of a list generator are not a list of maps")"#),
        ("", "list: {elements: [{id: 2}]}", "{{id}}", r#"NotAString("id")"#),
        (GO, "list: {elements: [{id: 2}]}", "{{.id}}", "2"),
        (GO, "selector: {matchLabels: {id.x: b}}, list: {elements: [{id: {x: a}}, {id: {x: b}}]}", "{{.id.x}}", "b"),
        ("", "list: {elements: [{id: a}], template: {metadata: {name: 'own-{{id}}'}}}", "{{id}}", "own-a"),
    ]);
}

#[test]
#[rustfmt::skip]
fn git_describes_each_matching_path() {
    check(&[
        ("", "git: {repoURL: here, directories: [{path: 'apps/*'}]}", "{{path.basenameNormalized}}", "my-db web"),
        ("", "git: {repoURL: here, directories: [{path: apps/My_DB, exclude: true}, {path: 'apps/*'}]}", "{{path[0]}}-{{path.basename}}", "apps-web"),
        ("", "git: {repoURL: here, directories: [{path: apps/web}], pathParamPrefix: app}", "{{app.path.basename}}", "web"),
        (GO, "git: {repoURL: here, directories: [{path: apps/web}], pathParamPrefix: app}", "{{index .app.path.segments 1}}", "web"),
        ("", "git: {repoURL: here, directories: [{path: apps/web}], values: {id: 'x-{{path[1]}}'}}", "{{values.id}}", "x-web"),
        ("", "git: {repoURL: here, directories: [{path: apps/web/}]}", "a", r#"FutilePattern("apps/web/")"#),
        ("", "git: {repoURL: here, files: [{path: 'env/*'}]}", "{{path}}-{{env.id}}-{{path.filename}}", "env-7-dev.json"),
        (GO, "git: {repoURL: here, files: [{path: 'env/*'}]}", "{{.path.path}}-{{.env.id}}", "env-7"),
        ("", "git: {repoURL: here, files: [{path: all.json}]}", "{{id}}", "a b"),
        ("", "git: {repoURL: here, files: [{path: README}]}", "a", r#"InvalidFile("README")"#),
        ("", "git: {repoURL: elsewhere, files: [{path: a}]}", "a", "its git generator reads another repository"),
    ]);
}

#[test]
#[rustfmt::skip]
fn clusters_are_selected_by_label_and_the_local_one_comes_only_without_a_selector() {
    check(&[
        ("", "clusters: {}", "{{name}}", "north south in-cluster"),
        ("", "clusters: {selector: {matchLabels: {argocd.argoproj.io/secret-type: cluster}}}", "{{metadata.labels.stage}}", "dev prod"),
        (GO, "clusters: {selector: {matchLabels: {stage: prod}}, values: {id: 'x-{{.name}}'}}", "{{.values.id}}", "x-south"),
        (GO, "clusters: {flatList: true}", "{{range .clusters}}{{.name}}{{end}}", "northsouthin-cluster"),
        ("", "clusters: {selector: {matchLabels: {stage: test}}}", "{{name}}", "UnknownClusters"),
        ("", "clusters: {}", "{{metadata.labels.stage}}", "dev prod UnknownClusters"),
        ("goTemplate: true, goTemplateOptions: [missingkey=error],", "clusters: {}", "{{.metadata.labels.stage}}", "dev prod UnknownClusters"),
        (GO, "clusters: {}", "{{now}}", "its template uses the function `now`, which wavelint does not support"),
    ]);
    let listed = Clusters { is_complete: true, ..two_clusters() };
    assert_eq!(outcome("", "clusters: {selector: {matchLabels: {stage: test}}}", "a", &listed), "");
}

#[test]
#[rustfmt::skip]
fn a_matrix_combines_the_second_generator_with_each_result_of_the_first() {
    let matrix = |second: &str| format!("matrix: {{generators: [{{list: {{elements: [{{a: dev}}, {{a: prod}}]}}}}, {{{second}}}]}}");
    check(&[
        ("", &matrix("list: {elements: [{b: '1'}, {b: '2'}]}"), "{{a}}{{b}}", "dev1 dev2 prod1 prod2"),
        ("", &matrix("list: {elements: [{b: 'x{{a}}'}]}"), "{{b}}", "xdev xprod"),
        ("", &matrix("list: {elements: [{a: x}]}"), "{{a}}", r#"MatrixClash("a")"#),
        (GO, &matrix("list: {elements: [{a: x}]}"), "{{.a}}", "dev prod"),
        (GO, &matrix("list: {elementsYaml: '{{list (dict \"b\" .a) | toJson}}'}"), "{{.b}}", "dev prod"),
        (GO, &matrix("clusters: {selector: {matchLabels: {stage: '{{.a}}'}}, values: {x: '{{.a}}', y2: '{{.name}}'}}"), "{{.values.x}}-{{.values.y2}}", "dev-north prod-south"),
        ("", "matrix: {generators: [{list: {}}]}", "a", r#"Malformed("a matrix generator needs exactly two child generators")"#),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_merge_updates_the_results_with_the_same_keys() {
    let merge = |update: &str| format!("merge: {{mergeKeys: [server], generators: [{{clusters: {{values: {{a: '0', b: '0'}}}}}}, {{list: {{elements: {update}}}}}]}}");
    check(&[
        ("", &merge("[{server: 'https://south', values.a: '5'}]"), "{{name}}{{values.a}}", "north0 south5 in-cluster0"),
        (GO, &merge("[{server: 'https://south', values: {a: '5'}}]"), "{{.name}}{{.values.a}}{{.values.b}}", "north00 south50 in-cluster00"),
        ("", &merge("[{server: a}, {server: a}]"), "{{name}}", "DuplicateMergeKey"),
        ("", "merge: {}", "a", r#"Malformed("a merge generator needs `mergeKeys` and at least two child generators")"#),
    ]);
}

#[test]
#[rustfmt::skip]
fn the_two_styles_are_not_mixed_and_names_are_valid_and_unique() {
    let list = "list: {elements: [{id: a}, {id: B}]}";
    check(&[
        ("", list, "{{.id}}", r#"LiteralTag(".id")"#),
        ("", list, "{{ip}}", r#"LiteralTag("ip")"#),
        ("", list, "{{ .Values.id }}", "its template has `{{ }}` that Argo CD leaves as they are"),
        (GO, list, "{{id}}", r#"Template(NoSuchFunction("id"))"#),
        (GO, list, "{{.ip}}", r#"InvalidName("<no value>")"#),
        ("", list, "{{id}}", r#"a InvalidName("B")"#),
        ("", list, "same", r#"same DuplicateName("same")"#),
        ("", list, "<SITE>-{{id}}", "the name of its Applications has a placeholder"),
        ("goTemplate: true, templatePatch: 'metadata: {name: x{{lower .id}}}',", list, "a", "xa xb"),
        ("goTemplate: true, templatePatch: '{{if false}}a{{end}}',", list, "{{lower .id}}", "a b"),
        ("goTemplate: true, templatePatch: 'a: b: c',", list, "a", r#"Malformed("its templatePatch does not produce a valid YAML map")"#),
        ("", "pullRequest: {}", "a", "its `pullRequest` generator needs access to a cluster or an external service"),
    ]);
}
