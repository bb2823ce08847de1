//! An Application whose source Argo CD would not build.

use crate::argo::{BuildOption, Fault, Refusal, SourceFault};
use crate::checks::{Finding, Mention, Rule};
use crate::confidence::Confidence;
use crate::text::listed;
use crate::world::World;

pub const NEVER_SYNCS: &str = "The Application gets a ComparisonError and never syncs. A parent Application that waits for \
     its health waits forever.";

const LEAVE_OUT: &str = "Leave it out with `directory.exclude`, or move it.";

pub fn check(world: &World) -> Vec<Finding> {
    let mut findings = Vec::new();
    for refusal in &world.environment.refusals {
        if let Fault::Source(fault) = &refusal.fault {
            let mut finding = describe(refusal, fault);
            // One `directory` block is behind all of them.
            if matches!(fault, SourceFault::KustomizationAsManifest(_)) {
                finding.cause = Some(refusal.owner.written);
            }
            findings.push(finding);
        }
    }
    findings
}

fn describe(refusal: &Refusal, fault: &SourceFault) -> Finding {
    let finding = |label: &str, problem: String| {
        let subject = Mention::object(&refusal.owner, refusal.offset, label);
        Finding::new(
            Rule::InvalidSource,
            subject,
            format!("{} {problem}", refusal.owner.written),
        )
        .effect(NEVER_SYNCS)
    };
    match fault {
        SourceFault::SeveralTools(blocks) => {
            let blocks = listed(
                blocks.iter().map(|block| format!("`{block}`")),
                blocks.len(),
            );
            finding(
                "a second tool",
                format!("has a source that configures more than one tool: {blocks}"),
            )
            .help("Keep only the block of the tool that builds it.")
        }
        SourceFault::KustomizationAsManifest(file) => finding(
            "read as plain manifests",
            format!("applies {file} as a Kubernetes resource, but no cluster knows its kind"),
        )
        .effect("Every sync fails before anything is applied.")
        .help(format!(
            "{LEAVE_OUT} To build it with kustomize, remove the `directory` block and set \
             `path` to its folder."
        )),
        SourceFault::JsonWithoutKind(file) => finding(
            "read as plain manifests",
            format!("reads {file}, which is not a Kubernetes resource"),
        )
        .help(LEAVE_OUT),
        SourceFault::ChartAfterOci(chart) => finding(
            "names the artifact itself",
            format!(
                "has a `repoURL` with `oci://`, to which Argo CD does not add the chart `{chart}`"
            ),
        )
        .confidence(Confidence::Likely)
        .help(format!(
            "End the `repoURL` in `/{chart}`, or leave out `oci://`."
        )),
        SourceFault::NothingToBuild(file) => finding(
            "nothing for this tool to build",
            format!("sets a build tool for a folder that has no {file}"),
        )
        .help(
            "Correct the path, or remove the `helm` or `kustomize` block. With that block, \
             Argo CD does not detect the tool from the folder's files.",
        ),
        SourceFault::MissingHelmFile(name) if name.contains("${") => finding(
            "no such file",
            format!("gives Helm the file `{name}`, which does not exist"),
        )
        .help(
            "Argo CD fills in only its own variables. If something else fills this in, give its \
             value under `placeholders` in .wavelint.yaml.",
        ),
        SourceFault::MissingHelmFile(name) => finding(
            "no such file",
            format!("gives Helm the file `{name}`, which does not exist"),
        )
        .help(
            "Correct the name, or commit the file. An optional values file needs \
             `ignoreMissingValueFiles: true`, and a glob needs Argo CD v3.4.",
        ),
        SourceFault::LacksBuildOption(option, confidence) => {
            let deed = match option {
                BuildOption::EnableHelm => "renders a Helm chart",
                BuildOption::LoadOutsideRoot => "loads a file outside its own folder",
            };
            let state = match confidence {
                Confidence::Certain => "lacks",
                Confidence::Likely => "seems to lack",
                _ => "was not read and may lack",
            };
            finding(
                "built with kustomize",
                format!(
                    "has a kustomization that {deed}, but argocd-cm {state} the option for that"
                ),
            )
            .confidence(*confidence)
            .help(format!(
                "Add `{}` to `kustomize.buildOptions` in argocd-cm.",
                option.flag()
            ))
        }
    }
}
