//! A warm lint of a repository whose charts were fetched.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};

use super::{Bench, WAVELINT, inputs, median, milliseconds, row};

const CHARTS: usize = 30;

pub fn measure(bench: &Bench) {
    for (file, text) in inputs::repository(true) {
        bench.write(&format!("remote/{file}"), &text);
    }
    let url = serve(bench.folder.join("served"));
    for n in 0..CHARTS {
        publish_chart(bench, n);
        std::fs::remove_dir_all(bench.folder.join(format!("remote/src/{n}"))).unwrap();
        let application = inputs::application(
            n,
            &format!("{{repoURL: '{url}', chart: chart-{n}, targetRevision: 1.0.0}}"),
        );
        bench.write(&format!("remote/apps/{n}.yaml"), &application);
    }
    bench.run("helm", "repo index served");
    bench.run(WAVELINT, "fetch remote");
    measure_hook(bench);

    log_calls_of(bench, "helm");
    log_calls_of(bench, "kustomize");
    let lint = || bench.lint("remote --fail-on-skip");
    // The first render fills the cache.
    lint();
    assert!(bench.read("calls").contains("helm"));
    bench.write("calls", "");
    let time = median((0..7).map(|_| milliseconds(lint)).collect());
    let calls = bench.read("calls").lines().count();
    row(
        "A warm `lint` there",
        &format!("{time:.0} ms; {calls} calls of helm or kustomize"),
    );
}

/// A commit that changes one line of one kustomization, which is all that must be rendered again.
fn measure_hook(bench: &Bench) {
    for command in [
        "init -q",
        "add .",
        "-c user.name=bench -c user.email=bench@example.com commit -qm All",
        "gc -q",
    ] {
        bench.run("git", &format!("-C remote {command}"));
    }
    let file = "remote/src/99/0.yaml";
    let hook = || {
        let mut command = bench.command(WAVELINT);
        command.current_dir(bench.folder.join("remote")).arg("hook");
        assert_eq!(command.status().unwrap().code(), Some(0));
    };
    let round = |_| {
        bench.write(file, &(bench.read(file) + "# changed\n"));
        bench.run("git", "-C remote add .");
        let render = || bench.run("kustomize", "build remote/src/99");
        (milliseconds(hook), milliseconds(render))
    };
    // The first round fills the cache.
    round(0);
    let (hooks, renders) = (1..=11).map(round).unzip();
    let (with_hook, render) = (median(hooks), median(renders));
    row(
        "With 30 remote charts in place of kustomizations, the hook after a commit of one line",
        &format!("{with_hook:.0} ms, of which the render takes {render:.0} ms"),
    );
}

/// A chart of 200 kB of workloads and a 390 kB CRD, which is about the size of a common operator's.
fn publish_chart(bench: &Bench, n: usize) {
    let name = format!("chart-{n}");
    bench.write(
        "chart/Chart.yaml",
        &format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\n"),
    );
    bench.write(
        "chart/templates/all.yaml",
        &inputs::workloads(200_000).replace("app-", &format!("{name}-")),
    );
    bench.write("chart/crds/crd.yaml", &inputs::large_crd(&name));
    bench.run("helm", "package chart -d served");
}

/// Puts a script ahead of a tool on the path, which adds a line to the file `calls` and then runs the tool.
fn log_calls_of(bench: &Bench, tool: &str) {
    let calls = bench.folder.join("calls");
    let script = format!(
        "#!/bin/sh\n[ \"$*\" = version ] || echo {tool} >> {calls:?}\nPATH=\"${{PATH#*:}}\" exec {tool} \"$@\"\n"
    );
    bench.write("script", &script);
    bench.run("install", &format!("-D script bin/{tool}"));
}

/// Serves the files of a folder on 127.0.0.1 until the process ends, and returns the URL.
fn serve(folder: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            answer(stream.unwrap(), &folder);
        }
    });
    url
}

fn answer(mut stream: TcpStream, folder: &Path) {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let path = head[0].split(' ').nth(1).unwrap();
    let body = std::fs::read(folder.join(&path[1..])).unwrap();
    write!(
        stream,
        "HTTP/1.1 200 OK\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
        body.len()
    )
    .unwrap();
    stream.write_all(&body).unwrap();
}
