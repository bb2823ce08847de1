//! The cache never gives what a fresh render would not.

use std::fs;

use super::{CHART, deadlock};
use crate::support::Project;

fn rendering_a_deadlock() -> Project {
    let project = Project::with(&[
        ("k/kustomization.yaml", "helmCharts: [{name: shop}]"),
        ("k/charts/shop/Chart.yaml", CHART),
        ("../output.yaml", &deadlock()),
    ]);
    let output = project.path("../output.yaml");
    project.stand_in(
        "kustomize",
        &format!(
            "echo call >> \"$LOG\"; . \"$LOG.first\"; cat '{}'",
            output.display()
        ),
    );
    project.stand_in("helm", "");
    project.write("../log.first", "");
    project
}

#[test]
fn a_damaged_entry_is_rendered_again() {
    let damages: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes.clear(),
        |bytes| bytes.truncate(100),
        |bytes| bytes[20] ^= 1,
    ];
    let project = rendering_a_deadlock();
    assert_eq!(project.run("lint --format json").code, 1);
    for (count, damage) in damages.into_iter().enumerate() {
        for entry in project.path("../cache").read_dir().unwrap() {
            let path = entry.unwrap().path();
            let mut bytes = fs::read(&path).unwrap();
            damage(&mut bytes);
            fs::write(path, bytes).unwrap();
        }
        assert_eq!(project.run("lint --format json").code, 1);
        assert_eq!(project.log().lines().count(), count + 2);
    }
}

#[test]
fn only_a_failure_that_lies_in_the_input_is_kept() {
    let failures = [
        ("kill -KILL $$", 1),
        ("echo 'cycle detected' >&2; exit 137", 1),
        ("echo 'Error: no space left on device' >&2; exit 1", 1),
        ("echo 'Error: cycle detected' >&2; exit 1", 2),
    ];
    for (failure, code_afterwards) in failures {
        let project = rendering_a_deadlock();
        project.write("../log.first", failure);
        assert_eq!(project.run("lint --format json").code, 2, "{failure}");
        project.write("../log.first", "");
        assert_eq!(
            project.run("lint --format json").code,
            code_afterwards,
            "{failure}"
        );
    }
}

#[test]
fn another_helm_renders_a_kustomization_s_chart_again() {
    let project = rendering_a_deadlock();
    project.run("lint --format json");
    project.run("lint --format json");
    assert_eq!(project.log().lines().count(), 1);
    project.stand_in("helm", "# a newer one");
    project.run("lint --format json");
    assert_eq!(project.log().lines().count(), 2);
}
