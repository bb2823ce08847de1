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

/// Collects the violations of one pod.
struct Inspection<'d> {
    pod: Pod<'d>,
    violations: Vec<Violation<'d>>,
}

/// What the pod sets comes before what it leaves out.
pub fn violations(pod: Pod<'_>, level: Level) -> Vec<Violation<'_>> {
    let mut inspection = Inspection {
        pod,
        violations: Vec::new(),
    };
    inspection.check_baseline();
    if level == Level::Restricted && !pod.spec.at("os.name").is("windows") {
        inspection.check_restricted();
    }
    inspection
        .violations
        .sort_by_key(|violation| violation.is_omission);
    inspection.violations
}

impl<'d> Inspection<'d> {
    /// `is_forbidden` is asked only about a field that is set.
    fn forbid(
        &mut self,
        field: Node<'d>,
        what: &'static str,
        is_forbidden: impl Fn(Node<'d>) -> bool,
    ) {
        if field.exists() && is_forbidden(field) {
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

    fn check_baseline(&mut self) {
        let pod = self.pod;
        self.forbid(
            pod.spec.get("hostNetwork"),
            "uses the host's network",
            Node::is_true,
        );
        self.forbid(
            pod.spec.get("hostPID"),
            "shares the host's processes",
            Node::is_true,
        );
        self.forbid(
            pod.spec.get("hostIPC"),
            "shares the host's IPC",
            Node::is_true,
        );
        for volume in pod.volumes() {
            self.forbid(
                volume.get("hostPath"),
                "has a hostPath volume",
                Node::exists,
            );
        }
        for sysctl in pod.spec.at("securityContext.sysctls").items() {
            self.forbid(sysctl.get("name"), "sets an unsafe sysctl", |name| {
                !SAFE_SYSCTLS.contains(&name.str())
            });
        }
        self.check_profiles(pod.spec.get("securityContext"));
        for container in pod.all_containers() {
            let context = container.get("securityContext");
            self.forbid(
                context.get("privileged"),
                "has a privileged container",
                Node::is_true,
            );
            for capability in context.at("capabilities.add").items() {
                self.forbid(capability, "adds a capability", |name| {
                    !BASELINE_CAPABILITIES.contains(&name.str())
                });
            }
            for port in container.get("ports").items() {
                self.forbid(port.get("hostPort"), "has a hostPort", |number| {
                    !number.is("0")
                });
            }
            self.check_profiles(context);
        }
    }

    fn check_profiles(&mut self, context: Node<'d>) {
        self.forbid(
            context.at("seccompProfile.type"),
            "turns seccomp off",
            |name| name.is("Unconfined"),
        );
        self.forbid(
            context.at("appArmorProfile.type"),
            "turns AppArmor off",
            |name| name.is("Unconfined"),
        );
        self.forbid(
            context.at("seLinuxOptions.type"),
            "sets an SELinux type",
            |name| {
                name.filled()
                    .is_some_and(|name| !SELINUX_TYPES.contains(&name))
            },
        );
        self.forbid(
            context.at("windowsOptions.hostProcess"),
            "runs as a host process",
            Node::is_true,
        );
    }

    fn check_restricted(&mut self) {
        let pod = self.pod;
        let shared = pod.spec.get("securityContext");
        // In a user namespace of its own, root is no one on the host.
        let may_be_root = pod.spec.get("hostUsers").bool() == Some(false);
        for (key, _) in pod.volumes().flat_map(Node::entries) {
            self.forbid(key, "has a volume of a type that is not allowed", |key| {
                !key.is("hostPath") && !RESTRICTED_VOLUME_FIELDS.contains(&key.str())
            });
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
            self.require(
                dropped,
                "does not drop the capability `ALL`",
                dropped.texts().any(|name| name == "ALL"),
            );
            for capability in context.at("capabilities.add").items() {
                self.forbid(capability, "adds a capability", |name| {
                    !name.is("NET_BIND_SERVICE")
                });
            }
            let profile = own_or_shared("seccompProfile.type");
            self.require(profile, "has no `seccompProfile`", profile.exists());
            if !may_be_root {
                let non_root = own_or_shared("runAsNonRoot");
                self.require(
                    non_root,
                    "does not set `runAsNonRoot: true`",
                    non_root.is_true(),
                );
                self.forbid(own_or_shared("runAsUser"), "runs as root", |user| {
                    user.is("0")
                });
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
            assert_eq!(
                found.first().map(|violation| violation.what),
                expected,
                "{text}"
            );
        }
    }
}
