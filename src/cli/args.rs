//! The command line.

use std::path::PathBuf;

use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum};

use crate::argo::Version;
use crate::checks::Rule;
use crate::input::{Grouping, KubeVersion};
use crate::report::Format;

const EXIT_CODES: &str = "\
Exit codes:
  0  nothing at the failing level
  1  findings at that level, also when a fix was written for them
  2  could not do the job: usage, unreadable input, or nothing to check

Start with `wavelint lint`, and see `wavelint lint --help` for examples.";

const LINT_EXAMPLES: &str = "\
Examples:
  wavelint lint                            every Application in this repository
  wavelint lint --render --from-git main   the same, rendered, as an upgrade
  helm template shop chart | wavelint lint - -n shop
  wavelint lint install.yaml --emit-patch  write a kustomize overlay
  wavelint lint apps --fix                 edit the manifests in place";

const TRIAGE_EXAMPLES: &str = r"Save a dump from the cluster that Argo CD runs in. It reads no Secret:

  kinds=applications.argoproj.io,applicationsets.argoproj.io,configmaps,pods
  kubectl get -A -o yaml $kinds,deploy,sts,ds,jobs > dump.yaml
  wavelint triage dump.yaml";

/// Tells you whether Argo CD will finish syncing these manifests, and the smallest change that makes it.
#[derive(Debug, Parser)]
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

#[derive(Debug, Subcommand)]
pub enum CliCommand {
    /// Play the sync through and report ordering hazards
    #[command(after_help = LINT_EXAMPLES)]
    Lint(LintFlags),
    /// Download every remote chart, base and file into the cache, so that `lint --render` can read them offline
    Fetch(FetchFlags),
    /// Write a .wavelint.yaml that fits this repository
    Init {
        #[arg(value_name = "PATH", default_value = ".")]
        folder: PathBuf,
    },
    /// Print the sync step by step, as Argo CD will run it
    #[command(after_help = "Example:\n  kustomize build prod | wavelint plan -")]
    Plan {
        #[command(flatten)]
        input: InputFlags,
        #[arg(long, default_value = "text")]
        format: PlanFormat,
    },
    /// Draw what needs what
    #[command(
        after_help = "Examples:\n  wavelint graph install.yaml --format html > sync.html\n  wavelint graph --format mermaid --focus Deployment/shop"
    )]
    Graph {
        #[command(flatten)]
        input: InputFlags,
        #[arg(long, default_value = "dot")]
        format: GraphFormat,
        /// Only this object, what it needs and what needs it
        #[arg(long, value_name = "KIND/NAME")]
        focus: Option<String>,
    },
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
    Explain { rule: Rule },
    /// List the rules
    Rules {
        /// Print every rule's full text as one page
        #[arg(long)]
        markdown: bool,
    },
    /// Lint the repository if the given changed files can affect a sync; this is what the pre-commit hook runs
    Hook(LintFlags),
    /// Print the JSON Schema of .wavelint.yaml, or of a rule file
    Schema {
        #[arg(default_value = "config")]
        of: SchemaOf,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Debug, Args)]
pub struct LintFlags {
    #[command(flatten)]
    pub input: InputFlags,
    #[command(flatten)]
    pub output: ReportFlags,
    #[command(flatten)]
    pub fixing: FixFlags,
}

#[derive(Debug, Args, Default)]
#[command(next_help_heading = "Input")]
pub struct InputFlags {
    /// Files, folders, or `-` for standard input [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// What the cluster already holds: the previous render, or a `kubectl get -o yaml` dump
    #[arg(long, value_name = "PATH")]
    pub from: Option<PathBuf>,
    /// The same paths at a git revision are what the cluster holds
    #[arg(long, value_name = "REF", conflicts_with = "from")]
    pub from_git: Option<String>,
    /// Destination namespace for objects that name none
    #[arg(short, long, value_name = "NS")]
    pub namespace: Option<String>,
    /// [default: the controller image in the input, else the newest known]
    #[arg(long, value_name = "V")]
    pub argocd_version: Option<Version>,
    /// The Kubernetes version that helm is told of [default: 1.33.0]
    #[arg(long, value_name = "V")]
    pub kube_version: Option<KubeVersion>,
    /// How manifests that no Application claims form units [default: folder]
    #[arg(long, value_name = "BY")]
    pub group: Option<Grouping>,
    /// Call your own kustomize and helm for unrendered folders
    #[arg(long, overrides_with = "no_render")]
    pub render: bool,
    /// Do not render, whatever the config says
    #[arg(long)]
    pub no_render: bool,
    /// Fetch the remote sources that the cache lacks, and render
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
    #[command(flatten)]
    pub config: ConfigChoice,
}

#[derive(Debug, Args)]
pub struct FetchFlags {
    /// Folders [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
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

#[derive(Debug, Args, Default)]
pub struct NetworkFlags {
    /// Download only from these hosts, whatever the config says; `*` is a wildcard
    #[arg(long, value_name = "HOST,...", value_delimiter = ',')]
    pub allowed_hosts: Option<Vec<String>>,
    /// Time limit for each download [default: 120]
    #[arg(long, value_name = "SECONDS")]
    pub fetch_timeout: Option<u64>,
}

#[derive(Debug, Args, Default)]
pub struct ConfigChoice {
    /// [default: the nearest .wavelint.yaml at or above the input]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Read no config file
    #[arg(long, conflicts_with = "config")]
    pub no_config: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Report")]
pub struct ReportFlags {
    #[arg(long, default_value = "human")]
    pub format: Format,
    /// The level that makes the exit code 1 [default: error]
    #[arg(long, value_name = "LEVEL")]
    pub fail_on: Option<FailOn>,
    /// Exit with 2 if anything was skipped that the config does not allow
    #[arg(long)]
    pub fail_on_skip: bool,
    /// Show notes too; JSON always has them
    #[arg(long)]
    pub notes: bool,
    /// One line for each finding, and nothing else
    #[arg(short, long)]
    pub quiet: bool,
    /// Hide the findings that this file lists
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Accept today's errors and warnings by writing them to this file
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    pub write_baseline: Option<PathBuf>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Fixing")]
pub struct FixFlags {
    /// Write a kustomize overlay that mends what waves can
    #[arg(long, conflicts_with_all = ["fix", "diff"])]
    pub emit_patch: bool,
    /// Where the overlay goes
    #[arg(
        long,
        value_name = "DIR",
        default_value = "wavelint-overlay",
        requires = "emit_patch"
    )]
    pub patch_dir: PathBuf,
    /// Edit manifests in place, and add a Component to rendered kustomizations
    #[arg(long)]
    pub fix: bool,
    /// Print what --fix would change as a diff, in place of the report, and write nothing
    #[arg(long)]
    pub diff: bool,
    /// Also move hooks into the Sync phase, and have objects created anew in each sync, where only that helps
    #[arg(long)]
    pub unsafe_fixes: bool,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, ValueEnum, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum FailOn {
    Error,
    Warning,
    Never,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum PlanFormat {
    #[value(alias = "human")]
    Text,
    Json,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum GraphFormat {
    Dot,
    Mermaid,
    Json,
    /// One self-contained page
    Html,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum SchemaOf {
    /// .wavelint.yaml
    Config,
    /// A file under `rule-files`
    RuleFile,
}
