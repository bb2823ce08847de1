//! Downloads an artifact of an OCI registry that helm cannot: by a tag that is no version, by digest, or one that is no chart.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use super::attempt::Attempt;
use super::failure::FetchFailure;
use super::file;
use crate::argo::constraint;
use crate::argo::url::Url;

const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
const CHART_LAYER: &str = "application/vnd.cncf.helm.chart.content.v1.tar+gzip";

/// The packed files of an artifact.
pub struct Layer {
    pub bytes: Vec<u8>,
    pub is_chart: bool,
}

struct Registry<'a> {
    attempt: &'a Attempt<'a>,
    /// Up to the repository's name.
    base: String,
    authorization: Option<String>,
}

/// `address` starts with `oci://`.
pub fn fetch(attempt: &Attempt, address: &str, revision: &str) -> Result<Layer, FetchFailure> {
    let url = Url::parse(address);
    let host = if url.authority == "docker.io" {
        "registry-1.docker.io"
    } else {
        url.authority
    };
    let scheme = if url.is_on_this_machine() {
        "http"
    } else {
        "https"
    };
    let mut registry = Registry {
        attempt,
        base: format!("{scheme}://{host}/v2/{}", url.path),
        authorization: None,
    };
    registry.log_in(url.authority, url.path)?;
    let mut tag = revision.replace('+', "_");
    if constraint::is_range(revision) {
        let listing = registry.json("tags/list?n=10000")?;
        let tags = listing["tags"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        tag = constraint::newest_fitting(tags, revision)
            .ok_or(FetchFailure::NotFound)?
            .into();
    }
    let is_plain = |text: &str| {
        text.chars()
            .all(|character| character.is_ascii_alphanumeric() || "_.-:".contains(character))
    };
    if !is_plain(&tag) {
        return Err(FetchFailure::InvalidAddress);
    }
    let manifest = registry.json(&format!("manifests/{tag}"))?;
    let mut layers = manifest["layers"].as_array().into_iter().flatten();
    let layer = layers
        .find(|layer| {
            layer["mediaType"]
                .as_str()
                .is_some_and(|sort| sort.ends_with("tar+gzip"))
        })
        .ok_or(FetchFailure::InvalidContent)?;
    let digest = layer["digest"]
        .as_str()
        .filter(|digest| is_plain(digest))
        .ok_or(FetchFailure::InvalidContent)?;
    Ok(Layer {
        bytes: registry.get(&format!("blobs/{digest}"))?,
        is_chart: layer["mediaType"] == CHART_LAYER,
    })
}

impl Registry<'_> {
    fn get(&self, path: &str) -> Result<Vec<u8>, FetchFailure> {
        file::get(
            self.attempt,
            &format!("{}/{path}", self.base),
            MANIFEST,
            self.authorization.as_deref(),
        )
    }

    fn json(&self, path: &str) -> Result<Value, FetchFailure> {
        serde_json::from_slice(&self.get(path)?).map_err(|_| FetchFailure::InvalidContent)
    }

    /// Most registries give a token, also to someone without an account, at an address that they name.
    fn log_in(&mut self, authority: &str, repository: &str) -> Result<(), FetchFailure> {
        let Some(challenge) =
            file::challenge(self.attempt, &format!("{}/tags/list?n=1", self.base))?
        else {
            return Ok(());
        };
        self.authorization = stored_login(authority).map(|login| format!("Basic {login}"));
        let field = |name: &str| {
            challenge
                .split_once(&format!("{name}=\""))?
                .1
                .split('"')
                .next()
        };
        if let Some(realm) = field("realm").filter(|_| challenge.starts_with("Bearer")) {
            let address = format!(
                "{realm}?service={}&scope=repository:{repository}:pull",
                field("service").unwrap_or("")
            );
            let is_secure = realm.starts_with("https://") || Url::parse(realm).is_on_this_machine();
            let answer = file::get(
                self.attempt,
                &address,
                "application/json",
                self.authorization.as_deref().filter(|_| is_secure),
            )?;
            let answer: Value =
                serde_json::from_slice(&answer).map_err(|_| FetchFailure::Refused)?;
            self.authorization = answer["token"]
                .as_str()
                .or(answer["access_token"].as_str())
                .map(|token| format!("Bearer {token}"));
        }
        Ok(())
    }
}

/// What `helm registry login` or `docker login` has stored for a registry, unless it is in a keychain.
fn stored_login(authority: &str) -> Option<String> {
    let below = |variable: &str, path: &str| {
        std::env::var_os(variable).map(|folder| PathBuf::from(folder).join(path))
    };
    let files = [
        std::env::var_os("HELM_REGISTRY_CONFIG").map(PathBuf::from),
        below("HELM_CONFIG_HOME", "registry/config.json"),
        below("HOME", ".config/helm/registry/config.json"),
        below("HOME", ".docker/config.json"),
    ];
    files.into_iter().flatten().find_map(|file| {
        let config: Value = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
        config["auths"][authority]["auth"]
            .as_str()
            .map(String::from)
    })
}
