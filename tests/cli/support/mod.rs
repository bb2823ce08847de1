//! A scratch folder to run wavelint in, and short ways to write manifests.

pub mod browser;
pub mod diff;
pub mod examples;
pub mod manifests;
pub mod server;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const SELF_MANAGED: &str = include_str!("../../../testdata/self-managed/argocd.yaml");

pub struct Project {
    folder: tempfile::TempDir,
}

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Project {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("work")).unwrap();
        Self { folder }
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let project = Self::new();
        for (name, text) in files {
            project.write(name, text);
        }
        project
    }

    /// A copy of a folder in `testdata/`.
    pub fn from_testdata(name: &str) -> Self {
        let project = Self::new();
        let source = repository_file("testdata").join(name);
        for entry in walkdir::WalkDir::new(&source) {
            let path = entry.unwrap().into_path();
            if path.is_file() {
                let relative = path.strip_prefix(&source).unwrap();
                project.write(relative.to_str().unwrap(), fs::read(&path).unwrap());
            }
        }
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join("work").join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn edit(&self, name: &str, from: &str, to: &str) {
        assert!(self.read(name).contains(from), "{name} has no {from:?}");
        self.write(name, self.read(name).replace(from, to));
    }

    /// The text of each file, and an empty one for each folder, by path.
    pub fn contents(&self) -> Vec<(PathBuf, String)> {
        let entries = walkdir::WalkDir::new(self.path(""))
            .min_depth(1)
            .sort_by_file_name();
        let paths = entries.into_iter().map(|entry| entry.unwrap().into_path());
        paths
            .map(|path| (path.clone(), fs::read_to_string(path).unwrap_or_default()))
            .collect()
    }

    #[cfg(unix)]
    pub fn link(&self, name: &str, target: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    /// Puts a shell script on the path in place of a tool. It can add to the file `$LOG`, and is not run to ask its version.
    #[cfg(unix)]
    pub fn stand_in(&self, tool: &str, body: &str) {
        self.write(
            "../script",
            format!(
                "#!/bin/sh\n[ \"$*\" = version ] && exit\nLOG='{}'\n{body}\n",
                self.path("../log").display()
            ),
        );
        fs::create_dir_all(self.path("../bin")).unwrap();
        // Another process copies it, since a file that this one has had open for writing may be too busy to run.
        self.tool(&format!("install ../script ../bin/{tool}"));
    }

    /// A stand-in that runs `first`, and then the real tool.
    #[cfg(unix)]
    pub fn wrap(&self, tool: &str, first: &str) {
        self.stand_in(
            tool,
            &format!("{first}\nPATH=\"${{PATH#*:}}\" exec {tool} \"$@\""),
        );
    }

    /// What the stand-ins have logged.
    pub fn log(&self) -> String {
        fs::read_to_string(self.path("../log")).unwrap_or_default()
    }

    pub fn command(&self, program: &str) -> Command {
        let executable = match program {
            "wavelint" => env!("CARGO_BIN_EXE_wavelint"),
            other => other,
        };
        let inherited = std::env::var_os("PATH").unwrap();
        let folders = std::iter::once(self.folder.path().join("bin"))
            .chain(std::env::split_paths(&inherited));
        let mut command = Command::new(executable);
        command
            .current_dir(self.path(""))
            .env("WAVELINT_CACHE_DIR", self.folder.path().join("cache"))
            .env("GIT_CONFIG_GLOBAL", self.folder.path().join("gitconfig"))
            .env("PATH", std::env::join_paths(folders).unwrap())
            .env("HELM_CONFIG_HOME", self.folder.path().join("helm"))
            .env("HELM_CACHE_HOME", self.folder.path().join("helm"))
            .env("NO_PROXY", "127.0.0.1")
            .env("no_proxy", "127.0.0.1")
            .env_remove("NO_COLOR")
            .env_remove("GIT_DIR")
            .env_remove("GIT_INDEX_FILE");
        command
    }

    /// Runs wavelint with the words of `line`.
    pub fn run(&self, line: &str) -> Run {
        self.pipe("", line)
    }

    pub fn pipe(&self, input: &str, line: &str) -> Run {
        finish(
            self.command("wavelint").args(line.split_whitespace()),
            input,
        )
    }

    /// Runs another program, which must be there and succeed.
    pub fn tool(&self, line: &str) -> String {
        let (program, arguments) = line.split_once(' ').unwrap();
        let run = finish(self.command(program).args(arguments.split_whitespace()), "");
        assert_eq!(run.code, 0, "{line}: {}", run.err);
        run.out
    }

    pub fn commit(&self) {
        self.tool("git init -q");
        self.tool("git add -A");
        self.tool("git -c user.name=test -c user.email=test@example.com commit -q -m test");
    }

    pub fn report(&self, arguments: &str) -> Value {
        self.run(&format!("lint --format json {arguments}")).json()
    }

    /// The errors and warnings of a lint.
    pub fn alarms(&self, arguments: &str) -> Vec<String> {
        alarms(&self.report(arguments))
    }
}

pub fn finish(command: &mut Command, input: &str) -> Run {
    let spawned = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    let mut child =
        spawned.unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program()));
    // The program may exit without reading its input.
    child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
    let done = child.wait_with_output().unwrap();
    Run {
        code: done.status.code().unwrap_or(-1),
        out: String::from_utf8(done.stdout).unwrap(),
        err: String::from_utf8(done.stderr).unwrap(),
    }
}

impl Run {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out)
            .unwrap_or_else(|_| panic!("no JSON: {}{}", self.out, self.err))
    }

    /// All that the user sees.
    pub fn screen(&self) -> String {
        format!("{}{}[exit {}]", self.out, self.err, self.code)
    }
}

pub fn utf16_le(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

pub fn utf16_be(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_be_bytes).collect()
}

pub fn repository_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

/// The items of a JSON array.
#[track_caller]
pub fn items(array: &Value) -> &[Value] {
    array.as_array().unwrap()
}

/// The text of a JSON string.
#[track_caller]
pub fn string(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// A finding as "severity rule Kind/name".
fn describe(finding: &Value) -> String {
    let severity = string(&finding["severity"]);
    let rule = string(&finding["rule"]);
    let kind = string(&finding["resource"]["kind"]);
    let name = string(&finding["resource"]["name"]);
    format!("{severity} {rule} {kind}/{name}")
}

/// Each finding as "severity rule Kind/name", sorted.
pub fn all_findings(report: &Value) -> Vec<String> {
    let mut all: Vec<_> = items(&report["findings"]).iter().map(describe).collect();
    all.sort();
    all
}

/// The same without those of validation, since most fixtures leave out the fields that do not bear on their test.
pub fn findings(report: &Value) -> Vec<String> {
    let mut all = all_findings(report);
    all.retain(|finding| !matches!(rule_of(finding), "invalid-resource" | "invalid-application"));
    all
}

/// The rule in one line of `findings`.
pub fn rule_of(finding: &str) -> &str {
    finding.split(' ').nth(1).unwrap()
}

/// The errors and warnings among `findings`.
pub fn alarms(report: &Value) -> Vec<String> {
    findings(report)
        .into_iter()
        .filter(|finding| !finding.starts_with("note"))
        .collect()
}

/// Lints the documents as one unit in the namespace `shop`.
pub fn lint(documents: &[&str], arguments: &str) -> Value {
    let input = documents.join("---\n");
    let line = format!("lint - -n shop --format json {arguments}");
    Project::new().pipe(&input, &line).json()
}

/// Lints the documents in the namespace `shop`, as an upgrade from `live`.
pub fn upgrade(live: &[&str], documents: &[&str]) -> Value {
    Project::with(&[
        ("live.yaml", &live.join("---\n")),
        ("new.yaml", &documents.join("---\n")),
    ])
    .report("new.yaml -n shop --from live.yaml")
}

/// Asserts the errors and warnings of a report.
#[track_caller]
pub fn expect(report: Value, wanted: &[&str]) {
    assert_eq!(alarms(&report), wanted, "{:#}", report["findings"]);
}
