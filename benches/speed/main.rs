//! `cargo bench [-- INSTALL.yaml]` prints the table in `docs/performance.md`. It needs kustomize and GNU time.

mod inputs;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use yaml_rust2::parser::{Event, Parser};

const WAVELINT: &str = env!("CARGO_BIN_EXE_wavelint");

struct Bench(PathBuf);

impl Bench {
    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.0.join(name).parent().unwrap()).unwrap();
        fs::write(self.0.join(name), text).unwrap();
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.0)
            .env("WAVELINT_CACHE_DIR", self.0.join("cache"))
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
        assert!(
            status.success() || (program == WAVELINT && status.code() == Some(1)),
            "{program} {arguments} failed"
        );
    }

    fn peak_megabytes(&self, arguments: &str) -> f64 {
        self.command("time")
            .args(["-q", "-f", "%M", "-o", "peak", WAVELINT])
            .args(arguments.split(' '))
            .status()
            .expect("GNU time runs");
        fs::read_to_string(self.0.join("peak"))
            .unwrap()
            .trim()
            .parse::<f64>()
            .unwrap()
            * 1024.0
            / 1e6
    }
}

/// The median milliseconds of each job. They take turns, so that a busy moment hits all alike.
fn side_by_side<const N: usize>(rounds: usize, jobs: [&dyn Fn(); N]) -> [f64; N] {
    let mut times = [(); N].map(|()| Vec::new());
    for (job, n) in jobs.iter().zip(0..N).cycle().take(rounds * N) {
        let start = Instant::now();
        job();
        times[n].push(start.elapsed().as_secs_f64() * 1e3);
    }
    times.map(|mut times| *times.select_nth_unstable_by(rounds / 2, f64::total_cmp).1)
}

fn row(work: &str, measured: String, target: &str, is_met: bool) {
    println!(
        "| {work} | {measured} | {target} | {} |",
        if is_met { "met" } else { "**missed**" }
    );
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let bench = Bench(folder.path().into());
    let lint = |arguments: &str| bench.run(WAVELINT, &format!("lint {arguments}"));
    println!("| Work | Measured | Target | |\n| --- | --- | --- | --- |");

    let install = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with('-'))
        .map_or_else(inputs::install, |path| fs::read_to_string(path).unwrap());
    bench.write("install/all.yaml", &install);
    bench.write("install/kustomization.yaml", "resources: [all.yaml]");
    let [kustomize, own] = side_by_side(
        11,
        [&|| bench.run("kustomize", "build install"), &|| {
            lint("install/all.yaml")
        }],
    );
    let measured = format!(
        "{own:.1} ms against {kustomize:.0} ms: {:.0} times faster",
        kustomize / own
    );
    row(
        "The install, against `kustomize build`",
        measured,
        "100 times",
        kustomize / own >= 100.0,
    );

    let workloads = inputs::workloads(10_000_000);
    bench.write("workloads.yaml", &workloads);
    let bare_pass = || {
        let mut parser = Parser::new_from_str(&workloads);
        while std::hint::black_box(parser.next_token().unwrap().0) != Event::StreamEnd {}
    };
    let [bare, own] = side_by_side(11, [&bare_pass, &|| lint("workloads.yaml")]);
    row(
        "10 MB of workloads, against one yaml-rust2 event pass",
        format!("{own:.0} ms against {bare:.0} ms"),
        "no slower",
        own <= bare,
    );

    let crowd = inputs::crowd(40_000);
    bench.write("small.yaml", &inputs::crowd(4_000));
    bench.write("large.yaml", &crowd);
    for flags in ["", " --emit-patch"] {
        let [small, large] = side_by_side(
            7,
            [&|| lint(&format!("small.yaml{flags}")), &|| {
                lint(&format!("large.yaml{flags}"))
            }],
        );
        let memory = bench.peak_megabytes(&format!("lint large.yaml{flags}"))
            / bench.peak_megabytes(&format!("lint small.yaml{flags}"));
        let measured = format!(
            "{large:.0} ms against {small:.0} ms: {:.1} times; memory {memory:.1} times",
            large / small
        );
        row(
            &format!("40,000 objects against 4,000, `lint{flags}`"),
            measured,
            "12 times",
            large / small <= 12.0 && memory <= 12.0,
        );
    }
    for (work, file, text) in [
        ("the install", "install/all.yaml", &install),
        ("10 MB of workloads", "workloads.yaml", &workloads),
        ("40,000 objects", "large.yaml", &crowd),
    ] {
        let (peak, limit) = (
            bench.peak_megabytes(&format!("lint {file}")),
            6.0 * text.len() as f64 / 1e6 + 20.0,
        );
        row(
            &format!("Peak memory, {work}"),
            format!("{peak:.0} MB"),
            &format!("{limit:.0} MB"),
            peak <= limit,
        );
    }

    for (name, is_kustomized) in [("plain", false), ("kustomized", true)] {
        inputs::repository(is_kustomized)
            .iter()
            .for_each(|(file, text)| bench.write(&format!("{name}/{file}"), text));
    }
    lint("kustomized --render");
    let after_one_change = || {
        let file = "kustomized/src/0/0.yaml";
        bench.write(
            file,
            &(fs::read_to_string(bench.0.join(file)).unwrap() + "# changed\n"),
        );
        lint("kustomized --render");
    };
    let [plain, rendered] = side_by_side(7, [&|| lint("plain"), &after_one_change]);
    row(
        "A repository of 3,100 files",
        format!("{plain:.0} ms"),
        "500 ms",
        plain < 500.0,
    );
    row(
        "The same as 100 kustomizations, `--render` after one change",
        format!("{rendered:.0} ms"),
        "2,000 ms",
        rendered < 2000.0,
    );
}
