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
    let bytes = get(attempt, address, "*/*", None)?;
    // A pinned download is never asked for again, so a page in its place would stay for ever.
    let may_be_page = [".html", ".htm"]
        .iter()
        .any(|end| Url::parse(address).path.ends_with(end));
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

/// Redirects are followed here, so that each host is checked. The `authorization` goes only with the first request.
pub fn get(
    attempt: &Attempt,
    address: &str,
    accept: &str,
    mut authorization: Option<&str>,
) -> Result<Vec<u8>, FetchFailure> {
    let mut address = address.to_string();
    for _ in 0..=MAX_REDIRECTS {
        let response = request(attempt, &address, accept, authorization.take())?;
        match response.status().as_u16() {
            200 => return content(response.into_body().into_reader(), attempt.limits.max_bytes),
            300..=399 => {
                address = url::join(
                    &address,
                    header(&response, "location").ok_or(FetchFailure::NotFound)?,
                )
            }
            401 | 403 | 407 => return Err(FetchFailure::Refused),
            408 | 429 | 500.. => return Err(FetchFailure::ServerError),
            _ => return Err(FetchFailure::NotFound),
        }
    }
    Err(FetchFailure::NotFound)
}

/// How the server wants a client to log in, if at all.
pub fn challenge(attempt: &Attempt, address: &str) -> Result<Option<String>, FetchFailure> {
    Ok(header(&request(attempt, address, "*/*", None)?, "www-authenticate").map(String::from))
}

type Response = ureq::http::Response<ureq::Body>;

fn request(
    attempt: &Attempt,
    address: &str,
    accept: &str,
    authorization: Option<&str>,
) -> Result<Response, FetchFailure> {
    if !Url::parse(address).is_http() {
        return Err(FetchFailure::InvalidAddress);
    }
    attempt.check_address(address)?;
    let mut request = agent(attempt).get(address).header("accept", accept);
    if let Some(authorization) = authorization {
        request = request.header("authorization", authorization);
    }
    request.call().map_err(failure_of)
}

fn header<'r>(response: &'r Response, name: &str) -> Option<&'r str> {
    response.headers().get(name)?.to_str().ok()
}

/// It uses the proxy that the environment names, and the system's certificates.
#[expect(
    deprecated,
    reason = "the default provider takes minutes to compile, for post-quantum algorithms that no download needs"
)]
fn agent(attempt: &Attempt) -> ureq::Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("wavelint/", env!("CARGO_PKG_VERSION")))
        .timeout_global(Some(attempt.time_left()))
        .http_status_as_error(false)
        .max_redirects(0);
    config.build().into()
}

fn content(body: impl Read, limit: u64) -> Result<Vec<u8>, FetchFailure> {
    let mut bytes = Vec::new();
    body.take(limit + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| failure_of(error.into()))?;
    if bytes.len() as u64 > limit {
        Err(FetchFailure::TooLarge)
    } else {
        Ok(bytes)
    }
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
