//! `cargo bench [-- INSTALL.yaml]` prints the table in `docs/performance.md`. It needs git, kustomize, helm and GNU time.

mod inputs;
mod remote;
mod shapes;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use yaml_rust2::parser::{Event, Parser};

const WAVELINT: &str = env!("CARGO_BIN_EXE_wavelint");

struct Bench {
    folder: PathBuf,
}

impl Bench {
    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.folder.join(name).parent().unwrap()).unwrap();
        fs::write(self.folder.join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.join(name)).unwrap()
    }

    fn command(&self, program: &str) -> Command {
        let inherited = std::env::var_os("PATH").unwrap();
        let folders =
            std::iter::once(self.folder.join("bin")).chain(std::env::split_paths(&inherited));
        let mut command = Command::new(program);
        command
            .env("PATH", std::env::join_paths(folders).unwrap())
            .env("NO_PROXY", "127.0.0.1")
            .current_dir(&self.folder)
            .env("WAVELINT_CACHE_DIR", self.folder.join("cache"))
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    }

    fn run(&self, program: &str, arguments: &str) {
        let status = self
            .command(program)
            .args(arguments.split(' '))
            .status()
            .unwrap_or_else(|error| panic!("{program}: {error}"));
        let has_findings = program == WAVELINT && status.code() == Some(1);
        assert!(
            status.success() || has_findings,
            "{program} {arguments} failed"
        );
    }

    fn lint(&self, arguments: &str) {
        self.run(WAVELINT, &format!("lint {arguments}"));
    }

    fn peak_megabytes(&self, arguments: &str) -> f64 {
        self.command("time")
            .args(["-q", "-f", "%M", "-o", "peak", WAVELINT])
            .args(arguments.split(' '))
            .status()
            .expect("GNU time runs");
        let kibibytes: f64 = self.read("peak").trim().parse().unwrap();
        kibibytes * 1024.0 / 1e6
    }
}

/// The median milliseconds of two jobs. They take turns, so that a busy moment hits both alike.
fn side_by_side(rounds: usize, first: impl Fn(), second: impl Fn()) -> (f64, f64) {
    let mut first_times = Vec::new();
    let mut second_times = Vec::new();
    for _ in 0..rounds {
        first_times.push(milliseconds(&first));
        second_times.push(milliseconds(&second));
    }
    (median(first_times), median(second_times))
}

fn milliseconds(job: impl Fn()) -> f64 {
    let start = Instant::now();
    job();
    start.elapsed().as_secs_f64() * 1e3
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn row(work: &str, measured: &str) {
    println!("| {work} | {measured} |");
}

/// The file that the command line names, or else a generated install.
fn install() -> String {
    let mut arguments = std::env::args().skip(1);
    match arguments.find(|argument| !argument.starts_with('-')) {
        Some(path) => fs::read_to_string(path).unwrap(),
        None => inputs::install(),
    }
}

fn compare_with_kustomize(bench: &Bench) {
    let (kustomize, own) = side_by_side(
        11,
        || bench.run("kustomize", "build install"),
        || bench.lint("install/all.yaml"),
    );
    let speedup = kustomize / own;
    row(
        "The install, against `kustomize build`",
        &format!("{own:.1} ms against {kustomize:.0} ms: {speedup:.0} times faster"),
    );
}

fn compare_with_bare_parser(bench: &Bench) {
    let workloads = bench.read("workloads.yaml");
    let (bare, own) = side_by_side(
        11,
        || read_events(&workloads),
        || bench.lint("workloads.yaml"),
    );
    row(
        "10 MB of workloads, against one yaml-rust2 event pass",
        &format!("{own:.0} ms against {bare:.0} ms"),
    );
}

fn read_events(text: &str) {
    let mut parser = Parser::new_from_str(text);
    loop {
        let (event, _) = parser.next_token().unwrap();
        if std::hint::black_box(event) == Event::StreamEnd {
            break;
        }
    }
}

/// Measures how time and memory grow from a small input to one of ten times the size.
fn measure_growth(bench: &Bench, work: &str, on_small: &str, on_large: &str) {
    let (small, large) = side_by_side(
        7,
        || bench.run(WAVELINT, on_small),
        || bench.run(WAVELINT, on_large),
    );
    let time = large / small;
    let memory = bench.peak_megabytes(on_large) / bench.peak_megabytes(on_small);
    let measured =
        format!("{large:.0} ms against {small:.0} ms: {time:.1} times; memory {memory:.1} times");
    row(work, &measured);
}

fn measure_shapes(bench: &Bench) {
    for (position, shape) in shapes::ALL.iter().enumerate() {
        let [on_small, on_large] = [400, 4000].map(|count| {
            let folder = format!("shape-{position}-{count}");
            for (file, text) in (shape.files)(count) {
                bench.write(&format!("{folder}/{file}"), &text);
            }
            format!("lint {folder}")
        });
        measure_growth(
            bench,
            &format!("{}, 4,000 against 400", shape.name),
            &on_small,
            &on_large,
        );
    }
}

fn measure_memory(bench: &Bench, work: &str, file: &str) {
    let peak = bench.peak_megabytes(&format!("lint {file}"));
    row(&format!("Peak memory, {work}"), &format!("{peak:.0} MB"));
}

fn measure_repositories(bench: &Bench) {
    for (folder, is_kustomized) in [("plain", false), ("kustomized", true)] {
        for (file, text) in inputs::repository(is_kustomized) {
            bench.write(&format!("{folder}/{file}"), &text);
        }
    }
    // The first render fills the cache.
    bench.lint("kustomized");
    let after_one_change = || {
        let file = "kustomized/src/0/0.yaml";
        bench.write(file, &(bench.read(file) + "# changed\n"));
        bench.lint("kustomized");
    };
    let (plain, rendered) = side_by_side(7, || bench.lint("plain"), after_one_change);
    row("A repository of 3,100 files", &format!("{plain:.0} ms"));
    row(
        "The same as 100 kustomizations, after one change",
        &format!("{rendered:.0} ms"),
    );
}

/// The repository of 3,100 files again, in a monorepo whose other files are no manifests.
fn measure_monorepo(bench: &Bench) {
    for (file, text) in inputs::repository(true) {
        bench.write(&format!("mono/{file}"), &text);
    }
    for n in 0..50_000 {
        bench.write(
            &format!("mono/code/{}/{n}.go", n / 100),
            &format!("package p{n}\n"),
        );
    }
    for command in [
        "init -q",
        "add .",
        "-c user.name=bench -c user.email=bench@example.com -c gc.auto=0 commit -qm All",
        "gc -q",
    ] {
        bench.run("git", &format!("-C mono {command}"));
    }
    bench.lint("mono");
    let (plain, with_base) = side_by_side(
        7,
        || bench.lint("mono"),
        || bench.lint("mono --from-git HEAD"),
    );
    row(
        "The kustomizations beside 50,000 other files, `--from-git` against a plain warm lint",
        &format!(
            "{with_base:.0} ms against {plain:.0} ms: {:.1} times",
            with_base / plain
        ),
    );
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let bench = Bench {
        folder: folder.path().into(),
    };
    bench.write("install/all.yaml", &install());
    bench.write("install/kustomization.yaml", "resources: [all.yaml]");
    bench.write("workloads.yaml", &inputs::workloads(10_000_000));
    bench.write("small.yaml", &inputs::crowd(4_000));
    bench.write("large.yaml", &inputs::crowd(40_000));

    println!("| Work | Measured |");
    println!("| --- | --- |");
    compare_with_kustomize(&bench);
    compare_with_bare_parser(&bench);
    for command in ["lint", "lint --emit-patch", "plan --bootstrap"] {
        let work = format!("40,000 objects against 4,000, `{command}`");
        measure_growth(
            &bench,
            &work,
            &format!("{command} small.yaml"),
            &format!("{command} large.yaml"),
        );
    }
    measure_shapes(&bench);
    measure_memory(&bench, "the install", "install/all.yaml");
    measure_memory(&bench, "10 MB of workloads", "workloads.yaml");
    measure_memory(&bench, "40,000 objects", "large.yaml");
    measure_repositories(&bench);
    remote::measure(&bench);
    measure_monorepo(&bench);
}
