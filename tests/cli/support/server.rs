//! Servers on 127.0.0.1 for remote sources. Each stops when it is dropped.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

pub const PASSWORD: &str = "Tr0ub4dor";
/// `robot` and the password, in base64.
const CREDENTIAL: &str = "Basic cm9ib3Q6VHIwdWI0ZG9y";

/// Serves the files and the git repositories in a folder. The first part of a path can ask for a fault:
///
/// | Part | The rest of the path is |
/// | --- | --- |
/// | `private` | served only to `robot` with the password |
/// | `cut` | cut off halfway |
/// | `hang` | never answered |
/// | `flaky` | answered with 503 the first time |
/// | `moved` | redirected to the host `localhost` |
pub struct Server {
    pub url: String,
    state: Arc<State>,
    listening: Option<JoinHandle<()>>,
}

struct State {
    folder: PathBuf,
    port: u16,
    requests: Mutex<Vec<String>>,
    is_stopped: AtomicBool,
}

struct Request {
    method: String,
    path: String,
    query: String,
    /// With names in lower case.
    headers: HashMap<String, String>,
    body: Vec<u8>,
}

impl Server {
    pub fn of(folder: &Path) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let state = Arc::new(State {
            folder: folder.into(),
            port,
            requests: Mutex::default(),
            is_stopped: false.into(),
        });
        let shared = state.clone();
        let listening = std::thread::spawn(move || {
            for stream in listener
                .incoming()
                .flatten()
                .take_while(|_| !shared.is_stopped.load(Ordering::SeqCst))
            {
                let state = shared.clone();
                std::thread::spawn(move || state.answer(stream));
            }
        });
        Self {
            url: format!("http://127.0.0.1:{port}"),
            state,
            listening: Some(listening),
        }
    }

    /// The paths that were asked for since the last call.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.state.requests.lock().unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.state.is_stopped.store(true, Ordering::SeqCst);
        TcpStream::connect(("127.0.0.1", self.state.port)).unwrap();
        self.listening.take().unwrap().join().unwrap();
    }
}

impl Request {
    fn read(stream: &TcpStream) -> Option<Self> {
        let mut reader = BufReader::new(stream);
        let lines: Vec<String> = reader
            .by_ref()
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let mut words = lines.first()?.split(' ');
        let method = words.next()?.into();
        let target = words.next()?;
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let fields = lines[1..].iter().filter_map(|line| line.split_once(": "));
        let headers: HashMap<_, _> = fields
            .map(|(name, value)| (name.to_lowercase(), value.to_string()))
            .collect();
        let mut body = vec![
            0;
            headers
                .get("content-length")
                .map_or(0, |length| length.parse().unwrap())
        ];
        reader.read_exact(&mut body).ok()?;
        Some(Self {
            method,
            path: path.into(),
            query: query.into(),
            headers,
            body,
        })
    }

    fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }
}

impl State {
    fn answer(&self, mut stream: TcpStream) -> Option<()> {
        let request = Request::read(&stream)?;
        let mut requests = self.requests.lock().unwrap();
        let is_first = !requests.contains(&request.path);
        requests.push(request.path.clone());
        drop(requests);

        let (first, rest) = request.path[1..].split_once('/').unwrap_or_default();
        let is_fault = ["private", "cut", "hang", "flaky", "moved"].contains(&first);
        let path = if is_fault { rest } else { &request.path[1..] };
        let (head, body) = match first {
            "private" if request.header("authorization") != CREDENTIAL => (
                "401 No\r\nWWW-Authenticate: Basic realm=\"x\"".into(),
                Vec::new(),
            ),
            "flaky" if is_first => ("503 Busy".into(), Vec::new()),
            "moved" => (
                format!(
                    "302 Moved\r\nLocation: http://localhost:{}/{path}",
                    self.port
                ),
                Vec::new(),
            ),
            "hang" => return stream.read(&mut [0]).ok().map(drop),
            _ if path.contains(".git/") => self.ask_git(&request, path),
            _ => std::fs::read(self.folder.join(path))
                .map_or(("404 Absent".into(), Vec::new()), |body| {
                    ("200 OK".into(), body)
                }),
        };
        let sent = if first == "cut" {
            body.len() / 2
        } else {
            body.len()
        };
        write!(
            stream,
            "HTTP/1.1 {head}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
            body.len()
        )
        .ok()?;
        stream.write_all(&body[..sent]).ok()
    }

    fn ask_git(&self, request: &Request, path: &str) -> (String, Vec<u8>) {
        let mut command = Command::new("git");
        command
            .arg("http-backend")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        command.env("GIT_PROJECT_ROOT", &self.folder).envs([
            ("GIT_HTTP_EXPORT_ALL", "1"),
            ("PATH_INFO", &format!("/{path}")),
            ("REQUEST_METHOD", &request.method),
            ("QUERY_STRING", &request.query),
            ("CONTENT_TYPE", request.header("content-type")),
            ("HTTP_CONTENT_ENCODING", request.header("content-encoding")),
            ("GIT_PROTOCOL", request.header("git-protocol")),
        ]);
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(&request.body).ok();
        let output = child.wait_with_output().unwrap().stdout;
        let end = output
            .windows(4)
            .position(|bytes| bytes == b"\r\n\r\n")
            .unwrap();
        let fields = String::from_utf8_lossy(&output[..end]);
        let head = fields
            .strip_prefix("Status: ")
            .map_or(format!("200 OK\r\n{fields}"), String::from);
        (head, output[end + 4..].to_vec())
    }
}

/// A real OCI registry.
pub struct Registry {
    /// Its host and port.
    pub address: String,
    process: Child,
}

impl Registry {
    pub fn in_folder(folder: &Path) -> Self {
        let address = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .to_string();
        let config = folder.join("registry.yaml");
        let storage = folder.join("registry");
        std::fs::write(&config, format!("version: 0.1\nstorage: {{filesystem: {{rootdirectory: {storage:?}}}}}\nhttp: {{addr: '{address}'}}\n")).unwrap();
        let mut command = Command::new("docker-registry");
        command
            .arg("serve")
            .arg(config)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let registry = Self {
            process: command.spawn().expect("docker-registry is on PATH"),
            address,
        };
        let is_up = |_| {
            std::thread::sleep(Duration::from_millis(50));
            TcpStream::connect(&registry.address).is_ok()
        };
        assert!((0..400).any(is_up), "the registry does not start");
        registry
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}
