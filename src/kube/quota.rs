//! What ResourceQuotas and LimitRanges make of a pod.

use super::pod::Pod;
use super::{Resource, quantity};
use crate::yaml::Node;

/// The resources that a quota makes every container state.
const COMPUTE: [&str; 2] = ["cpu", "memory"];

/// Why the API server refuses a pod.
pub struct Breach<'d> {
    /// The place in the pod.
    pub field: Node<'d>,
    /// The ResourceQuota or LimitRange, and the place in it.
    pub policy: &'d Resource,
    pub rule: Node<'d>,
    /// The rest of a sentence about the pod.
    pub what: String,
    /// A value is missing that a LimitRange from elsewhere, or a webhook, may supply.
    pub is_omission: bool,
}

/// A container with the defaults of its namespace's LimitRanges.
#[derive(Clone, Copy)]
struct Defaulted<'a, 'd> {
    container: Node<'d>,
    ranges: &'a [&'d Resource],
}

impl<'d> Defaulted<'_, 'd> {
    fn written(self, side: &str, name: &str) -> Option<Node<'d>> {
        Some(self.container.get("resources").get(side).get(name)).filter(|value| value.exists())
    }

    /// A LimitRange fills in its own missing defaults from these other fields, in order.
    fn default(self, fields: &[&str], name: &str) -> Option<Node<'d>> {
        let items = self.ranges.iter().flat_map(|range| container_items(range));
        let mut values =
            items.flat_map(|item| fields.iter().map(move |field| item.get(field).get(name)));
        values.find(|value| value.exists())
    }

    /// `side` is `requests` or `limits`.
    fn value(self, side: &str, name: &str) -> Option<Node<'d>> {
        let own_limit = self.written("limits", name);
        if side == "limits" {
            return own_limit.or_else(|| self.default(&["default", "max"], name));
        }
        let own = self.written("requests", name).or(own_limit);
        own.or_else(|| self.default(&["defaultRequest", "default", "max", "min"], name))
    }

    fn amount(self, side: &str, name: &str) -> Option<i128> {
        quantity(self.value(side, name)?.str())
    }

    fn name(self) -> &'d str {
        self.container.get("name").str()
    }
}

fn container_items(range: &Resource) -> impl Iterator<Item = Node<'_>> {
    range
        .at("spec.limits")
        .items()
        .filter(|item| item.get("type").is("Container"))
}

/// The first way in which the pod breaks a LimitRange.
pub fn range_breach<'d>(pod: Pod<'d>, ranges: &[&'d Resource]) -> Option<Breach<'d>> {
    for container in pod.all_containers() {
        let container = Defaulted { container, ranges };
        for &range in ranges {
            let breach =
                container_items(range).find_map(|item| item_breach(container, range, item));
            if breach.is_some() {
                return breach;
            }
        }
    }
    None
}

fn item_breach<'d>(
    container: Defaulted<'_, 'd>,
    range: &'d Resource,
    item: Node<'d>,
) -> Option<Breach<'d>> {
    for name in COMPUTE {
        let [max, min, default] = ["max", "min", "default"].map(|field| item.get(field).get(name));
        let request = container.amount("requests", name);
        let limit = container.amount("limits", name);
        let exceeds =
            |first: Option<i128>, second: Option<i128>| second.is_some() && first > second;
        let default_limit = if default.exists() { default } else { max };
        let (side, rule, fault) = if exceeds(limit, quantity(max.str())) {
            ("limits", max, "limit above the maximum")
        } else if exceeds(quantity(min.str()), request) {
            ("requests", min, "request below the minimum")
        } else if exceeds(request, limit)
            && container.written("limits", name).is_none()
            && default_limit.exists()
        {
            ("requests", default_limit, "request above the default limit")
        } else {
            continue;
        };
        return Some(Breach {
            field: container.written(side, name).unwrap_or(container.container),
            policy: range,
            rule,
            what: format!(
                "has a {name} {fault} in its container `{}`",
                container.name()
            ),
            is_omission: false,
        });
    }
    None
}

/// The first way in which so many of these pods break a quota, even with the namespace to themselves.
pub fn quota_breach<'d>(
    pod: Pod<'d>,
    pods: i64,
    quota: &'d Resource,
    ranges: &[&'d Resource],
) -> Option<Breach<'d>> {
    let is_scoped =
        !quota.at("spec.scopes").is_empty() || !quota.at("spec.scopeSelector").is_empty();
    if is_scoped || pod.spec.get("resources").exists() {
        return None;
    }
    let defaulted = |container| Defaulted { container, ranges };
    for (key, hard) in quota.at("spec.hard").entries() {
        let breach = |field, what, is_omission| Breach {
            field,
            policy: quota,
            rule: key,
            what,
            is_omission,
        };
        let most_pods = hard.str().parse::<i64>().ok();
        if matches!(key.str(), "pods" | "count/pods") && most_pods.is_some_and(|most| pods > most) {
            let what = "needs more pods than the whole namespace may have".into();
            return Some(breach(pod.spec, what, false));
        }
        let written = key.str();
        let (side, name) = written.split_once('.').unwrap_or(("requests", written));
        if !COMPUTE.contains(&name) {
            continue;
        }
        let mut containers = pod.all_containers().map(defaulted);
        if let Some(bare) = containers.find(|container| container.value(side, name).is_none()) {
            let what = format!(
                "sets no `{side}.{name}` for its container `{}`",
                bare.name()
            );
            return Some(breach(bare.container, what, true));
        }
        let amount = |container| defaulted(container).amount(side, name).unwrap_or(0);
        let of_main = pod.containers().map(amount).fold(0, i128::saturating_add);
        let of_pod = pod.init_containers().map(amount).fold(of_main, i128::max);
        if quantity(hard.str()).is_some_and(|hard| of_pod.saturating_mul(pods.into()) > hard) {
            let what = format!("needs more `{side}.{name}` than the whole namespace may have");
            let resources = pod.containers().next()?.get("resources");
            return Some(breach(resources, what, false));
        }
    }
    None
}
