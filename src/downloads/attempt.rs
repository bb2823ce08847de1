//! One try at one download, within the user's limits.

use std::collections::BTreeSet;
use std::net::{IpAddr, ToSocketAddrs};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use super::cache::Downloads;
use super::failure::FetchFailure;
use crate::argo::url::Url;
use crate::programs::process::{self, Exit, SizeLimit};
use crate::text::wildcard;

#[derive(Clone)]
pub struct FetchLimits {
    /// Patterns for a host, with or without its port. None allows every host.
    pub allowed_hosts: Option<Vec<String>>,
    /// The only hosts on a private network that may be asked, besides those of mirrors. None allows all.
    pub private_hosts: Option<BTreeSet<String>>,
    /// For each try.
    pub timeout: Duration,
    pub max_bytes: u64,
}

/// One try at one source.
pub(super) struct Attempt<'a> {
    pub downloads: &'a Downloads,
    pub limits: &'a FetchLimits,
    /// An empty folder for the tools to work in.
    pub scratch: &'a Path,
    /// An empty folder for the result.
    pub target: &'a Path,
    pub deadline: Instant,
}

impl Attempt<'_> {
    /// It is an error unless the address is one on the network, at a host that is allowed.
    pub fn check_address(&self, address: &str) -> Result<(), FetchFailure> {
        let url = Url::parse(address);
        let is_scp = url.scheme.is_empty()
            && address
                .split([':', '/'])
                .next()
                .is_some_and(|start| start.contains('@'));
        let is_known_form = url.is_http() || is_scp || matches!(url.scheme, "oci" | "ssh" | "git");
        // Programs disagree on where the host ends if it has one of these before it.
        let is_clear = !address.contains(['\\', '#'])
            && !address.contains(char::is_whitespace)
            && !address.starts_with('-');
        let host = url
            .host()
            .filter(|_| is_known_form && is_clear)
            .ok_or(FetchFailure::InvalidAddress)?;
        let fits = |pattern: &String| {
            wildcard(&pattern.to_lowercase(), &host) || pattern.eq_ignore_ascii_case(url.authority)
        };
        let is_new = |known: &BTreeSet<String>| {
            !known.contains(&host) && !self.downloads.has_mirror_at(&host)
        };
        match &self.limits.allowed_hosts {
            None if self.limits.private_hosts.as_ref().is_some_and(is_new) && is_private(&host) => {
                Err(FetchFailure::NewPrivateHost(host.clone()))
            }
            Some(patterns) if !patterns.iter().any(fits) => Err(FetchFailure::HostNotAllowed(
                url.shown().split('/').next().unwrap_or("").into(),
            )),
            _ => Ok(()),
        }
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// Runs git or helm in the scratch folder, and returns what it prints.
    pub fn run(&self, tool: &'static str, mut command: Command) -> Result<Vec<u8>, FetchFailure> {
        command.current_dir(self.scratch);
        let size = SizeLimit {
            folder: self.scratch,
            bytes: self.limits.max_bytes,
        };
        match process::download(command, self.time_left(), size) {
            Ok(Exit::Succeeded(output)) => Ok(output),
            Ok(Exit::Failed(printed)) => Err(FetchFailure::of_tool(tool, &printed)),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                Err(FetchFailure::MissingTool(tool))
            }
            Err(error) => Err(error.into()),
        }
    }
}

/// Whether the host is this machine, or on a network that only it can reach.
fn is_private(host: &str) -> bool {
    let mut addresses = (host.trim_matches(['[', ']']), 0)
        .to_socket_addrs()
        .into_iter()
        .flatten();
    addresses.any(|address| match address.ip().to_canonical() {
        IpAddr::V4(ip) => {
            ip.is_loopback()
                || ip.is_private()
                || ip.is_link_local()
                || ip.is_unspecified()
                || matches!(ip.octets(), [100, 64..128, ..])
        }
        IpAddr::V6(ip) => {
            ip.is_loopback()
                || ip.is_unique_local()
                || ip.is_unicast_link_local()
                || ip.is_unspecified()
        }
    })
}
