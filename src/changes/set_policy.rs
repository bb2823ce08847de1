//! Whether an ApplicationSet may delete its Applications. Its controller's policy can overrule its own.

use crate::argo::{StandIns, install};
use crate::facts::Catalog;
use crate::knowledge::schema::ArgoProgram;
use crate::kube::Object;
use crate::yaml::Node;

const POLICY: [&str; 3] = [
    "--policy",
    "ARGOCD_APPLICATIONSET_CONTROLLER_POLICY",
    "applicationsetcontroller.policy",
];
const OVERRIDE: [&str; 3] = [
    "--enable-policy-override",
    "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_POLICY_OVERRIDE",
    "applicationsetcontroller.enable.policy.override",
];

pub struct ControllerPolicy {
    /// Empty if none is set.
    policy: String,
    may_be_overridden: bool,
}

impl ControllerPolicy {
    pub fn of<Id: Copy>(catalog: &Catalog<Id>, stand_ins: &StandIns) -> Self {
        let policy = setting(POLICY, catalog, stand_ins).unwrap_or_default();
        let may_be_overridden = setting(OVERRIDE, catalog, stand_ins)
            .map_or(policy.is_empty(), |value| value == "true");
        Self {
            policy,
            may_be_overridden,
        }
    }

    pub fn lets_delete(&self, set: &Object) -> bool {
        let own = set
            .at("spec.syncPolicy.applicationsSync")
            .filled()
            .filter(|_| self.may_be_overridden);
        !matches!(own.unwrap_or(&self.policy), "create-only" | "create-update")
    }
}

/// The value of a flag, or else of a variable, or else of a key in `argocd-cmd-params-cm`.
fn setting<Id: Copy>(
    [flag, variable, key]: [&str; 3],
    catalog: &Catalog<Id>,
    stand_ins: &StandIns,
) -> Option<String> {
    let local = || {
        catalog
            .entries()
            .filter(|entry| entry.key().cluster.is_empty())
    };
    let mut controllers =
        local().filter(|entry| entry.facts.runs(ArgoProgram::ApplicationsetController));
    let of_container = controllers.find_map(|entry| {
        let container = entry.argo_container()?;
        let mut variables = container
            .get("env")
            .items()
            .filter(|item| item.get("name").is(variable));
        flag_value(container, flag)
            .or_else(|| variables.find_map(|item| item.get("value").filled()))
    });
    let of_config_map = || {
        local()
            .filter(|entry| entry.key().name == install::PARAMETERS)
            .find_map(|entry| entry.resource.at("data").get(key).filled())
    };
    let of_stand_in = || {
        stand_ins
            .unread_argo()
            .find_map(|install| install.parameters.as_ref()?.0.get(key).map(String::as_str))
    };
    of_container
        .or_else(of_config_map)
        .or_else(of_stand_in)
        .filter(|value| !value.is_empty())
        .map(String::from)
}

fn flag_value<'d>(container: Node<'d>, flag: &str) -> Option<&'d str> {
    let mut words = container
        .get("command")
        .texts()
        .chain(container.get("args").texts())
        .skip_while(|word| word.split('=').next() != Some(flag));
    match words.next()?.split_once('=') {
        Some((_, value)) => Some(value),
        None => words
            .next()
            .filter(|next| !next.starts_with('-'))
            .or(Some("true")),
    }
}
