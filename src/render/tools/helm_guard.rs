//! Stands between kustomize and helm.
//!
//! Kustomize puts a kustomization's fields on helm's command line as they are, so a field can be a flag such as
//! `--post-renderer`. Kustomize is therefore told that wavelint itself is helm. In that role wavelint accepts only the
//! command lines that it knows, and writes each anew for the real helm.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use serde::{Deserialize, Serialize};

use crate::files::real_location;
use crate::programs::helm::{self, has_remote_schema};

/// Holds a [`Guard`] as JSON. A process that has it set is kustomize's helm.
const VARIABLE: &str = "WAVELINT_HELM_GUARD";

const TEMPLATE_FLAGS: [&str; 5] = [
    "--namespace",
    "--name-template",
    "--values",
    "--api-versions",
    "--kube-version",
];
const TEMPLATE_SWITCHES: [&str; 5] = [
    "--generate-name",
    "--include-crds",
    "--skip-tests",
    "--no-hooks",
    "--devel",
];

#[derive(Serialize, Deserialize)]
pub struct Guard {
    /// The real one.
    pub helm: PathBuf,
    /// The temporary folder of the build, outside which helm may be given no path.
    pub scratch: PathBuf,
    /// What wavelint tells helm of the cluster. As under Argo CD, it wins over a chart's entry.
    pub flags: Vec<String>,
}

/// Why a command line is not passed on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    UnknownArgument,
    PathOutside,
    TemplateInName,
    Download,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let deed = match self {
            Self::UnknownArgument => "pass helm a flag of its own",
            Self::PathOutside => "give helm a path outside the repository",
            Self::TemplateInName => "have helm run a template as the release name",
            Self::Download => "have helm download a file",
        };
        write!(
            f,
            "a chart's entry would {deed}, which wavelint does not allow"
        )
    }
}

impl Refusal {
    /// The refusal that kustomize repeats in its own error.
    pub fn named_in(standard_error: &str) -> Option<Self> {
        let all = [
            Self::UnknownArgument,
            Self::PathOutside,
            Self::TemplateInName,
            Self::Download,
        ];
        all.into_iter()
            .find(|refusal| standard_error.contains(&refusal.to_string()))
    }
}

/// The arguments of `helm template`, taken apart.
#[derive(Default)]
struct Call<'a> {
    switches: Vec<&'a str>,
    flags: Vec<(&'a str, &'a str)>,
    operands: Vec<&'a str>,
}

impl<'a> Call<'a> {
    fn read(arguments: &[&'a str]) -> Result<Self, Refusal> {
        let mut call = Self::default();
        let mut rest = arguments.iter().copied();
        while let Some(argument) = rest.next() {
            let argument = if argument == "-f" {
                "--values"
            } else {
                argument
            };
            if TEMPLATE_FLAGS.contains(&argument) {
                let value = rest.next().filter(|value| !value.starts_with('-'));
                call.flags
                    .push((argument, value.ok_or(Refusal::UnknownArgument)?));
            } else if TEMPLATE_SWITCHES.contains(&argument) {
                call.switches.push(argument);
            } else if !argument.starts_with('-') {
                call.operands.push(argument);
            } else if argument != "--debug" {
                return Err(Refusal::UnknownArgument);
            }
        }
        Ok(call)
    }

    fn values_of(&self, name: &str) -> impl Iterator<Item = &'a str> {
        self.flags
            .iter()
            .filter(move |(flag, _)| *flag == name)
            .map(|&(_, value)| value)
    }

    /// Each value is joined to its flag and the operands follow `--`, so helm can take none of them for a flag.
    fn written(&self, further_flags: &[String]) -> Vec<String> {
        let mut words = vec!["template".to_string()];
        words.extend(self.switches.iter().map(ToString::to_string));
        words.extend(
            self.flags
                .iter()
                .map(|(flag, value)| format!("{flag}={value}")),
        );
        words.extend_from_slice(further_flags);
        words.push("--".into());
        words.extend(self.operands.iter().map(ToString::to_string));
        words
    }
}

impl Guard {
    /// Makes a kustomize command call helm through this guard.
    pub fn install(&self, kustomize: &mut Command) -> std::io::Result<()> {
        let mut flag = OsString::from("--helm-command=");
        flag.push(std::env::current_exe()?);
        kustomize
            .arg("--enable-helm")
            .arg(flag)
            .env(VARIABLE, serde_json::to_string(self)?);
        Ok(())
    }

    /// What the real helm is given for the arguments that kustomize gave.
    fn translate(&self, arguments: &[&str]) -> Result<Vec<String>, Refusal> {
        match arguments {
            // Helm 4 has no `-c`, which older versions of kustomize pass.
            ["version", "--short"] | ["version", "-c", "--short"] => {
                Ok(vec!["version".into(), "--short".into()])
            }
            ["template", rest @ ..] => self.template(Call::read(rest)?),
            ["pull", ..] => Err(Refusal::Download),
            _ => Err(Refusal::UnknownArgument),
        }
    }

    fn template(&self, mut call: Call) -> Result<Vec<String>, Refusal> {
        let ([chart] | [_, chart]) = call.operands[..] else {
            return Err(Refusal::UnknownArgument);
        };
        self.check_path(chart)?;
        for file in call.values_of("--values") {
            // Helm reads this flag as a line of CSV, in which each item may be a URL.
            if file.contains([',', '"']) {
                return Err(Refusal::PathOutside);
            }
            self.check_path(file)?;
        }
        // Its functions include `env`.
        if call
            .values_of("--name-template")
            .any(|name| name.contains("{{"))
        {
            return Err(Refusal::TemplateInName);
        }
        if has_remote_schema(Path::new(chart)) {
            call.switches.push("--skip-schema-validation");
        }
        Ok(call.written(&self.flags))
    }

    fn check_path(&self, written: &str) -> Result<(), Refusal> {
        let path = Path::new(written);
        if written.contains("://") {
            Err(Refusal::Download)
        } else if path.is_absolute()
            && !path.iter().any(|part| part == "..")
            && real_location(path).starts_with(&self.scratch)
        {
            Ok(())
        } else {
            Err(Refusal::PathOutside)
        }
    }

    fn pass_on(&self, arguments: &[&str]) -> Result<ExitCode, String> {
        let words = self
            .translate(arguments)
            .map_err(|refusal| refusal.to_string())?;
        let mut helm = helm::command(&self.helm, &self.scratch);
        // A kustomization can point these at its own folder.
        for home in ["HELM_CONFIG_HOME", "HELM_CACHE_HOME", "HELM_DATA_HOME"] {
            helm.env(home, self.scratch.join(home));
        }
        let status = helm
            .args(words)
            .env_remove(VARIABLE)
            .status()
            .map_err(|error| error.to_string())?;
        Ok(if status.success() {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }
}

/// Acts as helm if kustomize has started this process, and returns None if not. An error is for standard error.
pub fn act_as_helm() -> Option<Result<ExitCode, String>> {
    let guard: Guard = serde_json::from_str(&std::env::var(VARIABLE).ok()?).ok()?;
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let texts: Option<Vec<&str>> = arguments.iter().map(|argument| argument.to_str()).collect();
    Some(guard.pass_on(&texts.unwrap_or_default()))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_known_command_lines_are_passed_on() {
        let guard = Guard {
            helm: "helm".into(),
            scratch: "/scratch".into(),
            flags: Vec::new(),
        };
        let table = [
            ("version -c --short", Ok("version --short")),
            (
                "template shop /scratch/c --namespace a -f /scratch/v --include-crds --debug",
                Ok("template --include-crds --namespace=a --values=/scratch/v -- shop /scratch/c"),
            ),
            (
                "template --generate-name /scratch/c",
                Ok("template --generate-name -- /scratch/c"),
            ),
            (
                "template --post-renderer=x /scratch/c",
                Err(Refusal::UnknownArgument),
            ),
            (
                "template --output-dir /scratch/c",
                Err(Refusal::UnknownArgument),
            ),
            (
                "template --namespace /scratch/c",
                Err(Refusal::UnknownArgument),
            ),
            (
                "template shop /scratch/c --namespace --debug",
                Err(Refusal::UnknownArgument),
            ),
            ("template shop /etc", Err(Refusal::PathOutside)),
            (
                "template shop /scratch/none/../../etc",
                Err(Refusal::PathOutside),
            ),
            ("template shop chart", Err(Refusal::PathOutside)),
            (
                "template shop /scratch/c -f /scratch/v,/etc/passwd",
                Err(Refusal::PathOutside),
            ),
            (
                "template shop /scratch/c -f https://example.com/v",
                Err(Refusal::Download),
            ),
            (
                "template /scratch/c --name-template {{env}}",
                Err(Refusal::TemplateInName),
            ),
            (
                "pull shop --repo https://example.com",
                Err(Refusal::Download),
            ),
            ("plugin install x", Err(Refusal::UnknownArgument)),
        ];
        for (given, wanted) in table {
            let passed = guard.translate(&given.split(' ').collect::<Vec<_>>());
            assert_eq!(
                passed.map(|words| words.join(" ")),
                wanted.map(String::from),
                "{given}"
            );
        }
    }
}
