//! The Pod Security Standards, which the API server enforces by a label on the Namespace.

use super::pod::Pod;
use crate::yaml::Node;

pub const ENFORCE_LABEL: &str = "pod-security.kubernetes.io/enforce";

#[rustfmt::skip]
const BASELINE_CAPABILITIES: [&str; 13] = [
    "AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE", "SETFCAP", "SETGID",
    "SETPCAP", "SETUID", "SYS_CHROOT",
];

#[rustfmt::skip]
const SAFE_SYSCTLS: [&str; 12] = [
    "kernel.shm_rmid_forced", "net.ipv4.ip_local_port_range", "net.ipv4.ip_unprivileged_port_start",
    "net.ipv4.tcp_syncookies", "net.ipv4.ping_group_range", "net.ipv4.ip_local_reserved_ports",
    "net.ipv4.tcp_keepalive_time", "net.ipv4.tcp_fin_timeout", "net.ipv4.tcp_keepalive_intvl",
    "net.ipv4.tcp_keepalive_probes", "net.ipv4.tcp_rmem", "net.ipv4.tcp_wmem",
];

const SELINUX_TYPES: [&str; 4] = [
    "container_t",
    "container_init_t",
    "container_kvm_t",
    "container_engine_t",
];

#[rustfmt::skip]
const RESTRICTED_VOLUME_FIELDS: [&str; 10] = [
    "name", "configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image", "persistentVolumeClaim", "projected", "secret",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Baseline,
    Restricted,
}

impl Level {
    /// None for `privileged`, which allows everything.
    pub fn named(label: &str) -> Option<Self> {
        match label {
            "baseline" => Some(Self::Baseline),
            "restricted" => Some(Self::Restricted),
            _ => None,
        }
    }
}

/// Something in a pod that a level forbids.
#[derive(Clone, Copy)]
pub struct Violation<'d> {
    pub field: Node<'d>,
    /// The rest of a sentence about the pod.
    pub what: &'static str,
    /// The pod only leaves a setting out, which a mutating webhook may fill in.
    pub is_omission: bool,
}

#[derive(Default)]
struct Inspection<'d> {
    violations: Vec<Violation<'d>>,
}

/// What the pod sets comes before what it leaves out.
pub fn violations(pod: Pod<'_>, level: Level) -> Vec<Violation<'_>> {
    let mut inspection = Inspection::default();
    inspection.check_baseline(pod);
    if level == Level::Restricted && !pod.spec.at("os.name").is("windows") {
        inspection.check_restricted(pod);
    }
    let mut violations = inspection.violations;
    violations.sort_by_key(|violation| violation.is_omission);
    violations
}

impl<'d> Inspection<'d> {
    /// Only a field that is set can be forbidden.
    fn forbid(&mut self, field: Node<'d>, what: &'static str, is_forbidden: bool) {
        if field.exists() && is_forbidden {
            self.violations.push(Violation {
                field,
                what,
                is_omission: false,
            });
        }
    }

    fn require(&mut self, field: Node<'d>, what: &'static str, is_met: bool) {
        if !is_met {
            self.violations.push(Violation {
                field,
                what,
                is_omission: field.is_empty() && field.text().is_none(),
            });
        }
    }

    fn check_baseline(&mut self, pod: Pod<'d>) {
        for (name, what) in [
            ("hostNetwork", "uses the host's network"),
            ("hostPID", "shares the host's processes"),
            ("hostIPC", "shares the host's IPC"),
        ] {
            self.forbid(pod.spec.get(name), what, pod.spec.get(name).is_true());
        }
        for volume in pod.volumes() {
            self.forbid(volume.get("hostPath"), "has a hostPath volume", true);
        }
        for sysctl in pod.spec.at("securityContext.sysctls").items() {
            let name = sysctl.get("name");
            let is_safe = SAFE_SYSCTLS.contains(&name.str());
            self.forbid(name, "sets an unsafe sysctl", !is_safe);
        }
        self.check_profiles(pod.spec.get("securityContext"));
        for container in pod.all_containers() {
            let context = container.get("securityContext");
            let switch = context.get("privileged");
            self.forbid(switch, "has a privileged container", switch.is_true());
            self.check_capabilities(context, &BASELINE_CAPABILITIES);
            for port in container.get("ports").items() {
                let number = port.get("hostPort");
                self.forbid(number, "has a hostPort", !number.is("0"));
            }
            self.check_profiles(context);
        }
    }

    fn check_capabilities(&mut self, context: Node<'d>, allowed: &[&str]) {
        for name in context.at("capabilities.add").items() {
            self.forbid(name, "adds a capability", !allowed.contains(&name.str()));
        }
    }

    fn check_profiles(&mut self, context: Node<'d>) {
        let seccomp = context.at("seccompProfile.type");
        self.forbid(seccomp, "turns seccomp off", seccomp.is("Unconfined"));
        let app_armor = context.at("appArmorProfile.type");
        self.forbid(app_armor, "turns AppArmor off", app_armor.is("Unconfined"));
        let selinux = context.at("seLinuxOptions.type");
        let is_other = selinux.filled().is_some() && !SELINUX_TYPES.contains(&selinux.str());
        self.forbid(selinux, "sets an SELinux type", is_other);
        let switch = context.at("windowsOptions.hostProcess");
        self.forbid(switch, "runs as a host process", switch.is_true());
    }

    fn check_restricted(&mut self, pod: Pod<'d>) {
        let shared = pod.spec.get("securityContext");
        // In a user namespace of its own, root is no one on the host.
        let may_be_root = pod.spec.get("hostUsers").bool() == Some(false);
        for (key, _) in pod.volumes().flat_map(Node::entries) {
            let is_other = !key.is("hostPath") && !RESTRICTED_VOLUME_FIELDS.contains(&key.str());
            self.forbid(key, "has a volume of a type that is not allowed", is_other);
        }
        for container in pod.all_containers() {
            let context = container.get("securityContext");
            let own_or_shared = |path| {
                if context.at(path).exists() {
                    context.at(path)
                } else {
                    shared.at(path)
                }
            };
            let escalation = context.get("allowPrivilegeEscalation");
            self.require(
                escalation,
                "does not set `allowPrivilegeEscalation: false`",
                escalation.bool() == Some(false),
            );
            let dropped = context.at("capabilities.drop");
            let drops_all = dropped.texts().any(|name| name == "ALL");
            self.require(dropped, "does not drop the capability `ALL`", drops_all);
            self.check_capabilities(context, &["NET_BIND_SERVICE"]);
            let profile = own_or_shared("seccompProfile.type");
            self.require(profile, "has no `seccompProfile`", profile.exists());
            if !may_be_root {
                let non_root = own_or_shared("runAsNonRoot");
                self.require(
                    non_root,
                    "does not set `runAsNonRoot: true`",
                    non_root.is_true(),
                );
                let user = own_or_shared("runAsUser");
                self.forbid(user, "runs as root", user.is("0"));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::{self, Schemas};

    const HARDENED: &str = "allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}";
    const SHARED: &str =
        "securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}";

    #[test]
    fn each_level_forbids_its_own_fields() {
        use Level::{Baseline, Restricted};
        for (level, spec, context, expected) in [
            (Baseline, "", "", None),
            (Baseline, "hostNetwork: false", "runAsUser: 0", None),
            (
                Baseline,
                "hostPID: true",
                "",
                Some("shares the host's processes"),
            ),
            (Baseline, "", "capabilities: {add: [CHOWN]}", None),
            (
                Baseline,
                "",
                "capabilities: {add: [NET_ADMIN]}",
                Some("adds a capability"),
            ),
            (Baseline, "volumes: [{name: a, nfs: {}}]", "", None),
            (
                Baseline,
                "securityContext: {sysctls: [{name: net.core.somaxconn}]}",
                "",
                Some("sets an unsafe sysctl"),
            ),
            (Restricted, SHARED, HARDENED, None),
            (Restricted, "", HARDENED, Some("has no `seccompProfile`")),
            (Restricted, SHARED, "runAsUser: 0", Some("runs as root")),
            (
                Restricted,
                "volumes: [{name: a, nfs: {}}]",
                "",
                Some("has a volume of a type that is not allowed"),
            ),
        ] {
            let text =
                format!("spec: {{containers: [{{securityContext: {{{context}}}}}], {spec}}}");
            let documents = yaml::parse_text(&text, Schemas::Keep).unwrap();
            let found = violations(Pod::at(documents[0].root(), "").unwrap(), level);
            let first = found.first().map(|violation| violation.what);
            assert_eq!(first, expected, "{text}");
        }
    }
}
