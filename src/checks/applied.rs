//! The objects that one sync applies, whether they were read or a stand-in is known to have them.

use super::finding::{Finding, Mention};
use super::rule::Rule;
use super::size;
use crate::argo::application::Application;
use crate::argo::{ArgoInstall, SyncOptions, Version};
use crate::confidence::Confidence;
use crate::graph::{Member, Members};
use crate::knowledge::schema::ArgoProgram;
use crate::kube::{Key, Object};
use crate::world::World;

/// The stock Secret of Argo CD, to which its API server adds keys.
pub const ARGO_SECRET: &str = "argocd-secret";

const LARGE_CRD: &str = "applicationsets.argoproj.io";

pub struct AppliedObjects<'a> {
    pub world: &'a World<'a>,
    pub owner: Option<&'a Object>,
    pub objects: Vec<AppliedObject<'a>>,
    pub origin: ObjectsOrigin<'a>,
}

#[derive(Clone, Copy)]
pub enum ObjectsOrigin<'a> {
    Read(&'a Members<'a>),
    /// Upstream's install of Argo CD, as far as its address tells.
    StandIn(&'a ArgoInstall),
}

#[derive(Clone, Copy)]
pub struct AppliedObject<'a> {
    pub key: Key,
    pub options: SyncOptions,
    /// None if it was not read.
    pub member: Option<&'a Member<'a>>,
}

impl<'a> AppliedObjects<'a> {
    pub fn of_unit(members: &'a Members<'a>) -> Self {
        let object = |member: &'a Member| AppliedObject {
            key: member.key(),
            options: members.options(member.id),
            member: Some(member),
        };
        Self {
            world: members.world,
            owner: members
                .unit
                .kind
                .owner()
                .filter(|_| members.unit.kind.is_synced()),
            objects: members.own().map(object).collect(),
            origin: ObjectsOrigin::Read(members),
        }
    }

    pub fn of_stand_ins(world: &'a World<'a>) -> Vec<Self> {
        let installs = world
            .stand_ins
            .argo_installs
            .iter()
            .filter(|install| !install.is_read);
        installs
            .filter_map(|install| Self::of_install(world, install))
            .collect()
    }

    /// None without an Application, since the sync options are then not known.
    pub fn of_install(world: &'a World<'a>, install: &'a ArgoInstall) -> Option<Self> {
        let owner = install.owner.as_ref()?;
        let mut keys = Vec::new();
        if install.has_large_crd {
            let crd = install.key(
                "apiextensions.k8s.io",
                "CustomResourceDefinition",
                LARGE_CRD,
            );
            keys.push(crd.in_namespace(Some("")));
        }
        let secret = install.key("", "Secret", ARGO_SECRET);
        if install.has_controller
            && install.has_stock_secret
            && install.cluster.is_empty()
            && !world.all.has(&secret)
        {
            keys.push(secret);
        }
        let options = Application::of(owner).options();
        let objects = keys
            .into_iter()
            .map(|key| AppliedObject {
                key,
                options,
                member: None,
            })
            .collect();
        Some(Self {
            world,
            owner: Some(owner),
            objects,
            origin: ObjectsOrigin::StandIn(install),
        })
    }

    /// The release that syncs them, if that is known.
    pub fn version(&self) -> Option<Version> {
        match self.origin {
            ObjectsOrigin::Read(members) => self
                .world
                .argo
                .known_version(ArgoProgram::ApplicationController, members.unit_id),
            ObjectsOrigin::StandIn(install) => install
                .version
                .filter(|_| install.has_controller && install.cluster.is_empty()),
        }
    }

    /// The start of a finding about one of them. One that was not read is shown at the line that brings it in.
    pub fn finding(&self, rule: Rule, object: &AppliedObject, label: &str, fault: &str) -> Finding {
        let key = object.key;
        let subject = match (object.member, self.origin, self.owner) {
            (Some(member), ..) => Mention::whole(member.resource, label),
            (None, ObjectsOrigin::StandIn(install), Some(owner)) => {
                let owner = owner.written;
                let subject = Mention::at_version(install, owner, format!("its {key} {label}"));
                let message = format!("{owner} installs {key}, which {fault}");
                return Finding::new(rule, subject, message).at_most(Confidence::Likely);
            }
            (None, ..) => Mention::absent(key),
        };
        Finding::new(rule, subject, format!("{key} {fault}"))
    }
}

impl AppliedObject<'_> {
    /// If it is too large for client-side apply, what to say of its size.
    pub fn excess(&self) -> Option<String> {
        match self.member {
            Some(member) => Some(format!(
                "{} KiB as JSON; the limit is 256 KiB",
                size::over_limit(member.resource)? / 1024
            )),
            None => self.key.is_crd().then(|| "has more than 256 KiB".into()),
        }
    }
}
