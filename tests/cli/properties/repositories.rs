//! What must hold however the same manifests reach wavelint.

use fastrand::Rng;

use super::model::App;
use super::{generate, wording};
use crate::rebuild::{automated, repository};
use crate::support::{Project, items};

/// The items of one model are dealt out to three Applications, which nothing orders.
#[test]
fn lint_and_the_rebuild_agree_with_the_reference_simulator_on_several_applications() {
    const NAMES: [&str; 3] = ["a", "b", "c"];
    let mut rng = Rng::with_seed(7);
    let (mut stalled, mut stalled_between) = (0, 0);
    for model in generate(8, 250, 9, false) {
        let owners: Vec<usize> = model
            .items
            .iter()
            .map(|_| rng.usize(..NAMES.len()))
            .collect();
        let mut folders = NAMES.map(|name| (name, Vec::new()));
        for (document, &owner) in model.documents().into_iter().zip(&owners) {
            folders[owner].1.push(document);
        }
        let project = repository(&NAMES.map(|name| automated(name, "")), &folders);
        let errors: Vec<String> = project
            .alarms(".")
            .into_iter()
            .filter(|alarm| alarm.starts_with("error"))
            .collect();
        let plan = project.run("plan --bootstrap --format json").json();
        let converges = model.converges_among(&owners);
        let context = format!("{owners:?}\n{}", model.text());
        assert_eq!(errors.is_empty(), converges, "{errors:?} {context}");
        assert_eq!(
            plan["bootstrap"]["verdict"] != "stalls",
            converges,
            "{context}"
        );
        stalled += usize::from(!converges);
        stalled_between += usize::from(errors.iter().any(|error| error.contains("rebuild-stalls")));
    }
    assert!(
        (40..210).contains(&stalled) && stalled_between >= 5,
        "{stalled} and {stalled_between}"
    );
}

/// The cluster's Secret makes wavelint read its input a second time.
#[test]
fn a_pipe_gives_what_a_file_gives() {
    let generated = "apiVersion: v1
kind: Secret
metadata: {name: east, labels: {argocd.argoproj.io/secret-type: cluster}}
stringData: {name: east, server: 'https://east.example.com'}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: shops}
spec: {generators: [{clusters: {}}], template: {metadata: {name: '{{name}}'}}}
---
";
    let mut compared = 0;
    for (n, text) in generate(9, 60, 8, true).iter().map(App::text).enumerate() {
        let text = if n % 2 == 0 {
            text
        } else {
            format!("{generated}{text}")
        };
        let project = Project::with(&[("all.yaml", &text)]);
        let [of_file, of_pipe] = ["all.yaml", "-"]
            .map(|input| project.pipe(&text, &format!("lint {input} --format json")));
        assert_eq!(of_file.code, of_pipe.code, "{text}");
        // A fingerprint holds the name of its unit.
        let [of_file, of_pipe] = [of_file, of_pipe].map(|run| {
            let mut findings = items(&run.json()["findings"]).to_vec();
            for finding in &mut findings {
                finding["fingerprint"] = finding["location"]["line"].clone();
            }
            wording(&findings)
        });
        assert_eq!(of_file, of_pipe, "{text}");
        compared += of_file.len();
    }
    assert!(compared > 40, "{compared}");
}
