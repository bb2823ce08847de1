//! What can be told of upstream's install of Argo CD without reading it.

use serde_json::Value;

use crate::argo::{
    ArgoInstall, ConfigData, Patch, Plugin, Remote, RemoteUse, Version, annotation, install,
};
use crate::discover::discovery::OutlinedUnit;
use crate::knowledge::Knowledge;
use crate::knowledge::schema::ArgoSource;
use crate::render::helm_values;

const PROGRESSIVE_SYNCS: &str = "applicationsetcontroller.enable.progressive.syncs";

pub fn of(
    unit: &OutlinedUnit,
    used: &RemoteUse,
    facts: &ArgoSource,
    has_crds: bool,
    knowledge: &Knowledge,
) -> ArgoInstall {
    let patches = &unit.outline.patches;
    let is_chart = matches!(used.remote, Remote::Chart { .. });
    let release: Option<Version> = used
        .remote
        .version()
        .filter(|_| used.remote.is_pinned())
        .and_then(|text| text.parse().ok());
    let version = if is_chart {
        chart_version(release, used, facts)
    } else {
        release
    };
    let is_large = match &facts.large_crd_charts {
        Some(charts) => release.is_some_and(|release| charts.0.contains(&release)),
        None => !is_chart && release.is_some_and(Version::outgrows_client_side_apply),
    };
    let asks_for_other_apply =
        |text: &str| text.contains("ServerSideApply=true") || text.contains("Replace=true");
    let values_text = used
        .values
        .as_ref()
        .map(Value::to_string)
        .unwrap_or_default();
    let is_crd_annotated = asks_for_other_apply(&values_text)
        || patches.iter().any(|patch| {
            patch.may_select("CustomResourceDefinition", "applicationsets.argoproj.io")
                && asks_for_other_apply(&patch.body.to_string())
        });
    let orders_redis = |patch: &Patch| {
        let selects_either = patch.may_select("Deployment", "argocd-redis")
            || patch.may_select("StatefulSet", "argocd-application-controller");
        let wave = annotation::WAVE
            .rsplit('/')
            .next()
            .unwrap_or(annotation::WAVE);
        selects_either && (patch.mentions(wave) || patch.mentions("$patch"))
    };

    // Another source that was not read may be a Component that patches the settings. A chart cannot patch.
    let is_alone = unit
        .outline
        .remotes
        .iter()
        .filter(|other| !matches!(other.remote, Remote::Chart { .. }))
        .all(|other| other.is_read || other.remote == used.remote);
    let data_of = |name: &str, value_paths: &[String]| {
        config_data(name, value_paths, used, patches).filter(|_| is_alone)
    };
    let mut parameters = data_of(install::PARAMETERS, &facts.parameters);
    for default in facts
        .default_parameters
        .iter()
        .filter(|default| release.is_some_and(|release| default.charts.0.contains(&release)))
    {
        if let Some(data) = &mut parameters {
            data.0
                .entry(default.key.clone())
                .or_insert(default.value.clone());
        }
    }
    // An argument or a variable can turn them on too.
    let is_mentioned = values_text.to_lowercase().contains("progressive")
        || patches.iter().any(|patch| {
            patch
                .body
                .to_string()
                .to_lowercase()
                .contains("progressive")
        });
    ArgoInstall {
        unit: unit.name.clone(),
        owner: unit.owner.clone(),
        cluster: unit.cluster,
        spot: used.spot.clone(),
        is_read: used.is_read,
        has_controller: !facts.crds_only,
        version,
        has_unordered_redis: !is_chart && !facts.crds_only && !patches.iter().any(orders_redis),
        has_stock_secret: !["createSecret", "server.secretkey"]
            .iter()
            .any(|key| values_text.contains(key))
            && !patches
                .iter()
                .any(|patch| patch.may_select("Secret", "argocd-secret")),
        has_large_crd: has_crds && is_large && !is_crd_annotated,
        settings: data_of("argocd-cm", &facts.settings)
            .map(|data| with_stock(data, version, knowledge)),
        has_progressive_syncs: parameters.as_ref().and_then(|data| {
            match data.0.get(PROGRESSIVE_SYNCS) {
                Some(value) if value == "true" => Some(true),
                _ => (!is_mentioned).then_some(false),
            }
        }),
        parameters,
        plugins: plugins(used, facts),
    }
}

/// Adds the keys of upstream's own ConfigMap that the user does not set.
fn with_stock(mut data: ConfigData, version: Option<Version>, knowledge: &Knowledge) -> ConfigData {
    let stock = knowledge
        .stock_settings()
        .filter(|stock| version >= Some(stock.since));
    for (key, value) in stock.into_iter().flat_map(|stock| &stock.data) {
        data.0.entry(key.clone()).or_insert(value.clone());
    }
    data.0.retain(|_, value| !value.is_empty());
    data
}

fn plugins(used: &RemoteUse, facts: &ArgoSource) -> Vec<Plugin> {
    let Some((values, path)) = used.values.as_ref().zip(facts.plugins.as_ref()) else {
        return Vec::new();
    };
    let specs = helm_values::at(values, path)
        .as_object()
        .into_iter()
        .flatten();
    specs.map(|(name, spec)| Plugin::new(name, spec)).collect()
}

/// The version of Argo CD that a release of the chart runs.
fn chart_version(chart: Option<Version>, used: &RemoteUse, facts: &ArgoSource) -> Option<Version> {
    let tag = facts
        .image_tag
        .as_ref()
        .zip(used.values.as_ref())
        .and_then(|(path, values)| helm_values::at(values, path).as_str());
    if let Some(tag) = tag.filter(|tag| !tag.is_empty()) {
        return tag.parse().ok();
    }
    let chart = chart.filter(|&chart| Some(chart) <= facts.newest_chart)?;
    let (_, version) = facts.chart_versions.range(..=chart).next_back()?;
    Some(*version)
}

/// What a chart's values and then the patches put into one of Argo CD's ConfigMaps. None if that is not known.
fn config_data(
    name: &str,
    value_paths: &[String],
    used: &RemoteUse,
    patches: &[Patch],
) -> Option<ConfigData> {
    let mut data = ConfigData::default();
    if matches!(used.remote, Remote::Chart { .. }) {
        let values = used.values.as_ref().filter(|_| !value_paths.is_empty())?;
        for path in value_paths {
            let entries = helm_values::at(values, path);
            if entries["create"] == false {
                return None;
            }
            set_all(&mut data, entries);
        }
    }
    for patch in patches
        .iter()
        .filter(|patch| patch.may_select("ConfigMap", name))
    {
        set_all(&mut data, &patch.body["data"]);
        for operation in patch.body.as_array().into_iter().flatten() {
            match operation["path"].as_str().unwrap_or("").split_once("/data") {
                Some(("", "")) => set_all(&mut data, &operation["value"]),
                Some(("", key)) => set(
                    &mut data,
                    &key[1..].replace("~1", "/").replace("~0", "~"),
                    &operation["value"],
                ),
                _ => {}
            }
        }
    }
    Some(data)
}

fn set_all(data: &mut ConfigData, entries: &Value) {
    for (key, value) in entries.as_object().into_iter().flatten() {
        set(data, key, value);
    }
}

/// A key that is null or empty stays as an empty one, so that it hides the stock value.
fn set(data: &mut ConfigData, key: &str, value: &Value) {
    let text = value
        .as_str()
        .map_or_else(|| value.to_string(), String::from);
    data.0.insert(
        key.into(),
        if value.is_null() { String::new() } else { text },
    );
}
