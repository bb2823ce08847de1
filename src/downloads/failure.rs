//! Why a download failed. What git, helm or a server said may hold a credential, so it is told in wavelint's own words.

use std::fmt;
use std::io;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FetchFailure {
    NotFound,
    Refused,
    Unreachable,
    Untrusted,
    CutOff,
    ServerError,
    TimedOut,
    TooLarge,
    /// With the host.
    HostNotAllowed(String),
    /// With the host.
    NewPrivateHost(String),
    InvalidAddress,
    InvalidContent,
    /// Such as the sign-in page of a network.
    WebPage,
    MissingTool(&'static str),
    /// The tool failed with words that are not known.
    Unknown(&'static str),
    Local(io::ErrorKind),
}

/// What git and helm say, in lower case. The first row that fits counts.
#[rustfmt::skip]
const KNOWN_WORDS: [(FetchFailure, &[&str]); 7] = [
    (FetchFailure::Untrusted, &["x509:", "ssl certificate", "certificate verif", "host key verification"]),
    (FetchFailure::ServerError, &[": 500", ": 502", ": 503", ": 504", ": 429", "code 50", "toomanyrequests"]),
    (FetchFailure::Refused, &[": 401", ": 403", "code 401", "code 403", "unauthorized", "authentication failed",
        "could not read username", "could not read password", "permission denied", "denied:", "basic credential"]),
    (FetchFailure::Unreachable, &["connection refused", "no such host", "could not resolve", "failed to connect",
        "unable to connect", "network is unreachable", "i/o timeout", "name resolution"]),
    (FetchFailure::TimedOut, &["too slow", "deadline exceeded", "timed out"]),
    (FetchFailure::NotFound, &[": 404", "not found", "couldn't find remote ref", "not our ref", "could not locate a version",
        "does not appear to be a git", "name unknown", "unable to locate any tags"]),
    (FetchFailure::CutOff, &["eof", "connection reset", "transfer closed", "unexpected disconnect", "hung up", "empty reply"]),
];

impl FetchFailure {
    pub(super) fn of_tool(tool: &'static str, standard_error: &str) -> Self {
        let printed = standard_error.to_lowercase();
        let mut rows = KNOWN_WORDS.into_iter();
        let known = rows.find(|(_, words)| words.iter().any(|word| printed.contains(word)));
        known.map_or(Self::Unknown(tool), |(failure, _)| failure)
    }

    /// Whether another try is worth the time. One that has used up its time is not tried again.
    pub(super) fn is_transient(&self) -> bool {
        matches!(self, Self::Unreachable | Self::CutOff | Self::ServerError)
    }
}

impl From<io::Error> for FetchFailure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::TimedOut => Self::TimedOut,
            io::ErrorKind::FileTooLarge => Self::TooLarge,
            kind => Self::Local(kind),
        }
    }
}

impl fmt::Display for FetchFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFound => f.write_str("the server does not have it"),
            Self::Refused => {
                f.write_str("the server requires credentials, or refused the ones that were sent")
            }
            Self::Unreachable => f.write_str("the server cannot be reached"),
            Self::Untrusted => f.write_str("the server's certificate or host key is not trusted"),
            Self::CutOff => f.write_str("the download was cut off"),
            Self::ServerError => f.write_str("the server has an error or is too busy"),
            Self::TimedOut => f.write_str("it took too long; raise --fetch-timeout"),
            Self::TooLarge => {
                f.write_str("it is too large; raise `fetch.max-size` in .wavelint.yaml")
            }
            Self::HostNotAllowed(host) => write!(f, "{host} is not among the allowed hosts"),
            Self::NewPrivateHost(host) => write!(
                f,
                "{host} is on a private network and the base does not use it; allow it with --allowed-hosts"
            ),
            Self::InvalidAddress => {
                f.write_str("wavelint cannot fetch this form of address or version")
            }
            Self::InvalidContent => {
                f.write_str("what the server sent is not a chart or a chart repository")
            }
            Self::WebPage => f.write_str(
                "the server sent a web page in place of the file; it may want you to sign in",
            ),
            Self::MissingTool(tool) => write!(f, "`{tool}` is not on PATH"),
            Self::Unknown(tool) => write!(
                f,
                "{tool} failed; its message is not shown, since it may hold a credential"
            ),
            Self::Local(kind) => {
                write!(f, "the cache or a temporary file cannot be written: {kind}")
            }
        }
    }
}
