//! Inputs that are large enough to take the linear paths give the same answers as small ones.

use crate::support::manifests::*;
use crate::support::{Project, rule_of};

#[test]
fn a_long_chain_in_reversed_waves_is_fixed() {
    let mut manifests = Vec::new();
    for n in 0..300 {
        let wave = n.to_string();
        let script = format!("until nc -z web{} 443; do sleep 1; done", n + 1);
        manifests.push(workload(
            &format!("Deployment/web{n}"),
            &wave,
            &running(&script),
        ));
        manifests.push(service(&format!("web{n}"), &wave));
    }
    let project = Project::with(&[("all.yaml", &manifests.join("---\n"))]);
    assert_eq!(project.alarms("all.yaml").len(), 299);
    project.run("lint all.yaml --fix");
    assert_eq!(project.alarms("all.yaml"), [""; 0]);
}

/// A webhook on Deployments in the namespace `team`, whose backend is in the given wave.
fn webhook(n: usize, backend_wave: &str, team: &str) -> Vec<String> {
    let hooks = format!(
        "webhooks: [{{name: check{n}.example.com, clientConfig: {{service: {{name: backend{n}, namespace: hooks}}}}, \
         namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: {team}}}}}, \
         rules: [{{apiGroups: [apps], operations: [CREATE], resources: [deployments]}}]}}]"
    );
    let id = format!("ValidatingWebhookConfiguration/check{n}");
    let in_hooks =
        |manifest: String| manifest.replacen("metadata:\n", "metadata:\n  namespace: hooks\n", 1);
    vec![
        object("admissionregistration.k8s.io/v1", &id, "", &hooks),
        in_hooks(workload(
            &format!("Deployment/backend{n}"),
            backend_wave,
            IDLE,
        )),
        in_hooks(service(&format!("backend{n}"), backend_wave)),
    ]
}

#[test]
fn one_late_backend_is_found_among_many_webhooks() {
    for (team, expected) in [("shop", vec!["webhook-not-ready"]), ("other", vec![])] {
        let mut manifests = vec![workload("Deployment/web", "1", IDLE)];
        manifests.extend((0..40).flat_map(|n| webhook(n, "-1", "shop")));
        manifests.extend(webhook(40, "2", team));
        let project = Project::with(&[("all.yaml", &manifests.join("---\n"))]);
        let alarms = project.alarms("all.yaml -n shop");
        let rules: Vec<&str> = alarms.iter().map(|alarm| rule_of(alarm)).collect();
        assert_eq!(rules, expected, "{team}");
        project.run("lint all.yaml -n shop --fix");
        assert_eq!(project.alarms("all.yaml -n shop"), [""; 0]);
    }
}

#[test]
fn a_hundred_webhooks_whose_backends_come_late_are_all_fixed() {
    let mut manifests = vec![workload("Deployment/web", "1", IDLE)];
    manifests.extend((0..100).flat_map(|n| webhook(n, "2", "shop")));
    let project = Project::with(&[("all.yaml", &manifests.join("---\n"))]);
    assert_eq!(project.alarms("all.yaml -n shop").len(), 1);
    project.run("lint all.yaml -n shop --fix");
    assert_eq!(project.alarms("all.yaml -n shop"), [""; 0]);
}
