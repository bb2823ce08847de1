//! Downloads a plain URL.

use std::fs;
use std::io::{self, Read};

use ureq::tls::{RootCerts, TlsConfig};

use super::attempt::Attempt;
use super::failure::FetchFailure;
use super::store::ONLY_FILE;
use crate::argo::url::{self, Url};

const MAX_REDIRECTS: usize = 10;

pub fn fetch(attempt: &Attempt, address: &str) -> Result<(), FetchFailure> {
    let may_be_page = [".html", ".htm"]
        .iter()
        .any(|end| Url::parse(address).path.ends_with(end));
    let mut address = address.to_string();
    // Redirects are followed here, so that each host is checked.
    for _ in 0..=MAX_REDIRECTS {
        if !Url::parse(&address).is_http() {
            return Err(FetchFailure::InvalidAddress);
        }
        attempt.check_address(&address)?;
        let response = agent(attempt).get(&address).call().map_err(failure_of)?;
        match response.status().as_u16() {
            200 => return save(response.into_body().into_reader(), may_be_page, attempt),
            300..=399 => {
                let location = response
                    .headers()
                    .get("location")
                    .and_then(|value| value.to_str().ok());
                address = url::join(&address, location.ok_or(FetchFailure::NotFound)?);
            }
            401 | 403 | 407 => return Err(FetchFailure::Refused),
            408 | 429 | 500.. => return Err(FetchFailure::ServerError),
            _ => return Err(FetchFailure::NotFound),
        }
    }
    Err(FetchFailure::NotFound)
}

/// It uses the proxy that the environment names, and the system's certificates.
fn agent(attempt: &Attempt) -> ureq::Agent {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("wavelint/", env!("CARGO_PKG_VERSION")))
        .timeout_global(Some(attempt.time_left()))
        .http_status_as_error(false)
        .max_redirects(0);
    config.build().into()
}

fn save(body: impl Read, may_be_page: bool, attempt: &Attempt) -> Result<(), FetchFailure> {
    let limit = attempt.limits.max_bytes;
    let mut bytes = Vec::new();
    body.take(limit + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| failure_of(error.into()))?;
    if bytes.len() as u64 > limit {
        return Err(FetchFailure::TooLarge);
    }
    // A pinned download is never asked for again, so a page in its place would stay for ever.
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]).to_lowercase();
    if !may_be_page
        && start
            .trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n'])
            .starts_with('<')
        && start.contains("html")
    {
        return Err(FetchFailure::WebPage);
    }
    Ok(fs::write(attempt.target.join(ONLY_FILE), bytes)?)
}

fn failure_of(error: ureq::Error) -> FetchFailure {
    use ureq::Error;
    match error {
        Error::Timeout(_) => FetchFailure::TimedOut,
        Error::Http(_) | Error::BadUri(_) => FetchFailure::InvalidAddress,
        Error::Tls(_) | Error::Rustls(_) => FetchFailure::Untrusted,
        Error::Protocol(_) => FetchFailure::CutOff,
        Error::Io(error) => match error.kind() {
            io::ErrorKind::UnexpectedEof | io::ErrorKind::ConnectionReset => FetchFailure::CutOff,
            io::ErrorKind::TimedOut => FetchFailure::TimedOut,
            // The handshake reports a bad certificate in this way.
            io::ErrorKind::InvalidData => FetchFailure::Untrusted,
            _ => FetchFailure::Unreachable,
        },
        _ => FetchFailure::Unreachable,
    }
}
