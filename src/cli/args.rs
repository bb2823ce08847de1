//! The command line.

use std::path::PathBuf;

use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};

use crate::argo::Version;
use crate::checks::Rule;
use crate::options::{Grouping, KubeVersion};
use crate::report::Format;

const EXIT_CODES: &str = "\
Exit codes:
  0  no finding is at or above the --fail-on level
  1  there are such findings, even if a fix was written for them
  2  wavelint could not do its job: wrong usage, unreadable input, nothing to check,
     a missing kustomize or helm, or a change to a source that was not read

Start with `wavelint init` in your repository. `wavelint lint --help` has examples.";

const LINT_EXAMPLES: &str = "\
Examples:
  wavelint lint                            check every Application in this repository
  wavelint lint --from-git main            judge the change from main
  helm template shop chart | wavelint lint - -n shop
  wavelint lint install.yaml --emit-patch  write a kustomize overlay
  wavelint lint apps --fix                 edit the manifests in place";

const PLAN_EXAMPLES: &str = "\
Examples:
  wavelint plan --bootstrap                will this cluster come back from nothing?
  kustomize build prod | wavelint plan -   the steps of one sync";

const GRAPH_EXAMPLES: &str = "\
Examples:
  wavelint graph --format html > sync.html   a map of all Applications, with the graph of each
  wavelint graph --format mermaid --map      the same map for a pull request comment
  wavelint graph --format mermaid --focus Application/shop";

const TRIAGE_EXAMPLES: &str = r"Save a dump from the cluster that Argo CD runs in. The command reads no Secret:

  kinds=applications.argoproj.io,applicationsets.argoproj.io,configmaps,pods
  kubectl get -A -o yaml $kinds,deploy,sts,ds,jobs > dump.yaml
  wavelint triage dump.yaml";

/// Tells you whether Argo CD will finish syncing these manifests, and what to change if it will not.
#[derive(Parser)]
#[command(name = "wavelint", version, after_help = EXIT_CODES, max_term_width = 160)]
pub struct Cli {
    #[command(subcommand)]
    pub command: CliCommand,
    /// When to use colour; `auto` honours NO_COLOR
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        alias = "colour"
    )]
    pub color: ColorChoice,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum CliCommand {
    /// Simulate the sync, and report what would make it hang or fail
    #[command(after_help = LINT_EXAMPLES)]
    Lint(LintFlags),
    /// Say what syncing a change will create, restart and delete; the base is HEAD by default
    Changes(ChangesFlags),
    /// Print each Application's manifests as Argo CD would get them
    Render(RenderFlags),
    /// Download every remote chart, base and file into the cache, so that `lint` can read them offline
    Fetch(FetchFlags),
    /// Write a .wavelint.yaml that fits this repository
    Init {
        /// The repository's folder
        #[arg(value_name = "PATH", default_value = ".")]
        folder: PathBuf,
    },
    /// Print the steps of each sync, or say whether a cluster can be rebuilt from nothing
    #[command(after_help = PLAN_EXAMPLES)]
    Plan(PlanFlags),
    /// Draw which resources and Applications need which others
    #[command(after_help = GRAPH_EXAMPLES)]
    Graph(GraphFlags),
    /// Explain a sync that is stuck now, from a saved cluster dump
    #[command(after_help = TRIAGE_EXAMPLES)]
    Triage {
        /// The saved dumps, or `-` for standard input
        #[arg(required = true, value_name = "DUMP")]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        config: ConfigChoice,
        #[command(flatten)]
        output: ReportFlags,
    },
    /// Say what a rule means, with an example
    Explain {
        /// The rule's id, as a finding or `wavelint rules` shows it
        rule: Rule,
    },
    /// List the rules
    Rules {
        /// Print every rule's full text as one page
        #[arg(long)]
        markdown: bool,
    },
    /// Judge what is staged against HEAD; this is what the pre-commit hook runs
    Hook(LintFlags),
    /// Print the JSON Schema of .wavelint.yaml, or of a rule file
    Schema {
        /// The kind of file that the schema describes
        #[arg(default_value = "config")]
        of: SchemaOf,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell that the script is for
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct LintFlags {
    #[command(flatten)]
    pub input: InputFlags,
    #[command(flatten)]
    pub output: ReportFlags,
    #[command(flatten)]
    pub fixing: FixFlags,
}

#[derive(Args)]
pub struct ChangesFlags {
    /// The output format
    #[arg(long, default_value = "text")]
    pub format: PlanFormat,
    /// Show each changed field with its old and its new value; a Secret shows only its keys
    #[arg(long)]
    pub fields: bool,
    #[command(flatten)]
    pub input: InputFlags,
}

#[derive(Args)]
pub struct RenderFlags {
    /// Only the Application with this name; `*` is a wildcard
    #[arg(long, value_name = "NAME")]
    pub application: Option<String>,
    /// Write one file for each Application into this folder, in place of printing them
    #[arg(long, value_name = "DIR")]
    pub output_dir: Option<PathBuf>,
    /// Show the values of Secrets, and the full error of a build that fails
    #[arg(long)]
    pub show_secrets: bool,
    #[command(flatten)]
    pub input: InputFlags,
}

#[derive(Args)]
pub struct PlanFlags {
    /// The output format
    #[arg(long, default_value = "text")]
    pub format: PlanFormat,
    /// Simulate a rebuild of each cluster from nothing: the order, what must be there first, and a verdict
    #[arg(long, conflicts_with_all = ["from", "from_git"])]
    pub bootstrap: bool,
    #[command(flatten)]
    pub input: InputFlags,
}

#[derive(Args)]
pub struct GraphFlags {
    /// The output format
    #[arg(long, default_value = "dot")]
    pub format: GraphFormat,
    /// Draw Applications instead of resources, small enough for a pull request comment
    #[arg(long)]
    pub map: bool,
    /// Draw only this resource or Application, what it needs and what needs it
    #[arg(long, value_name = "KIND/NAME")]
    pub focus: Option<String>,
    #[command(flatten)]
    pub input: InputFlags,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Input")]
pub struct InputFlags {
    /// Files, folders, or `-` for standard input [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// What the cluster already holds: the previous render, or a `kubectl get -o yaml` dump
    #[arg(long, value_name = "PATH")]
    pub from: Option<PathBuf>,
    /// Judge only the change from this git revision, which the cluster is taken to hold
    #[arg(long, value_name = "REF", conflicts_with = "from")]
    pub from_git: Option<String>,
    /// The destination namespace for resources that do not set one
    #[arg(short, long, value_name = "NS")]
    pub namespace: Option<String>,
    /// The Argo CD version to simulate [default: that of the controller image in the input, or else the newest known]
    #[arg(long, value_name = "V")]
    pub argocd_version: Option<Version>,
    /// The cluster's Kubernetes version, which is also passed to helm [default: 1.33.0]
    #[arg(long, value_name = "V")]
    pub kube_version: Option<KubeVersion>,
    /// Which manifests count as one sync when no Application names them [default: folder]
    #[arg(long, value_name = "BY")]
    pub group: Option<Grouping>,
    /// Run the kustomize and helm on your PATH, whatever the config says [default]
    #[arg(long, overrides_with = "no_render")]
    pub render: bool,
    /// Skip kustomizations, charts and remote sources
    #[arg(long)]
    pub no_render: bool,
    /// Download the remote sources that are not in the cache; implies --render
    #[arg(long)]
    pub allow_network: bool,
    #[command(flatten)]
    pub network: NetworkFlags,
    /// Time limit for each render [default: 60]
    #[arg(long, value_name = "SECONDS")]
    pub render_timeout: Option<u64>,
    /// Neither read nor write the render cache
    #[arg(long)]
    pub no_cache: bool,
    /// Only `render` has a flag for this.
    #[arg(skip)]
    pub shows_secrets: bool,
    #[command(flatten)]
    pub config: ConfigChoice,
}

#[derive(Args)]
pub struct FetchFlags {
    /// The folders whose remote sources to download [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Then remove from the cache what these paths do not need, if it is this many days old [default: 30]
    #[arg(long, value_name = "DAYS", num_args = 0..=1, require_equals = true, default_missing_value = "30")]
    pub prune: Option<u32>,
    /// Also fetch what these paths need at a git revision
    #[arg(long, value_name = "REF")]
    pub from_git: Option<String>,
    #[command(flatten)]
    pub network: NetworkFlags,
    #[command(flatten)]
    pub config: ConfigChoice,
}

/// Fetching renders, because a render can hold further Applications.
impl From<FetchFlags> for InputFlags {
    fn from(flags: FetchFlags) -> Self {
        Self {
            paths: flags.paths,
            from_git: flags.from_git,
            network: flags.network,
            config: flags.config,
            render: true,
            ..Self::default()
        }
    }
}

#[derive(Args, Default)]
pub struct NetworkFlags {
    /// Download only from these hosts, whatever the config says; `*` is a wildcard
    #[arg(long, value_name = "HOST,...", value_delimiter = ',')]
    pub allowed_hosts: Option<Vec<String>>,
    /// Time limit for each download [default: 120]
    #[arg(long, value_name = "SECONDS")]
    pub fetch_timeout: Option<u64>,
}

#[derive(Args, Default)]
pub struct ConfigChoice {
    /// The config file to read [default: the nearest .wavelint.yaml at or above the input]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Read no config file
    #[arg(long, conflicts_with = "config")]
    pub no_config: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Report")]
pub struct ReportFlags {
    /// The output format
    #[arg(long, default_value = "human")]
    pub format: Format,
    /// Exit with 1 if there is a finding of this severity or a higher one [default: error]
    #[arg(long, value_name = "LEVEL")]
    pub fail_on: Option<FailOn>,
    /// Exit with 2 if a source was not read, unless `allowed-skips` in the config lists it
    #[arg(long)]
    pub fail_on_skip: bool,
    /// Show notes too; JSON always has them
    #[arg(long)]
    pub notes: bool,
    /// Print one line for each finding, and nothing else
    #[arg(short, long)]
    pub quiet: bool,
    /// Hide the findings that this file lists
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Accept today's errors and warnings by writing them to this file
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    pub write_baseline: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Fixing")]
pub struct FixFlags {
    /// Write a kustomize overlay with the sync waves and options that fix the findings
    #[arg(long, conflicts_with_all = ["fix", "diff"])]
    pub emit_patch: bool,
    /// The folder to write the overlay to
    #[arg(
        long,
        value_name = "DIR",
        default_value = "wavelint-overlay",
        requires = "emit_patch"
    )]
    pub patch_dir: PathBuf,
    /// Fix the manifests in place; a kustomization that had to be rendered gets a Component with patches
    #[arg(long)]
    pub fix: bool,
    /// Print what --fix would change as a diff, in place of the report, and write nothing
    #[arg(long)]
    pub diff: bool,
    /// Where nothing else helps, allow fixes that move a hook into the Sync phase or recreate a resource in every sync
    #[arg(long)]
    pub unsafe_fixes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FailOn {
    Error,
    Warning,
    Never,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum PlanFormat {
    /// For people
    #[value(alias = "human")]
    Text,
    /// For programs
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum GraphFormat {
    /// For Graphviz
    Dot,
    /// A flowchart that GitHub and GitLab show in comments
    Mermaid,
    /// For programs
    Json,
    /// One interactive page that loads nothing
    Html,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SchemaOf {
    /// .wavelint.yaml
    Config,
    /// A file that `rule-files` in the config names
    RuleFile,
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::Cli;

    #[test]
    fn every_argument_has_help() {
        let mut cli = Cli::command();
        // The arguments of a subcommand are not there until it is built.
        cli.build();
        let lint = cli.find_subcommand("lint").unwrap();
        assert!(
            lint.get_arguments()
                .any(|argument| argument.get_id() == "fix")
        );
        for command in cli.get_subcommands() {
            for argument in command.get_arguments() {
                let help = argument
                    .get_help()
                    .map(ToString::to_string)
                    .unwrap_or_default();
                let starts_with_a_word = help.starts_with(char::is_uppercase);
                assert!(starts_with_a_word, "{command} {}", argument.get_id());
            }
        }
    }
}
