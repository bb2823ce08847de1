//! What Kubernetes checks between distant fields of its own kinds, which no schema of one type can say.

use std::net::Ipv4Addr;

use foldhash::HashSet;

use super::fault::{Fault, Problem};
use super::formats;
use crate::knowledge::api::Format;
use crate::kube::{Labels, Object, Selector, quantity, secret_data};
use crate::yaml::Node;

pub fn faults(object: &Object) -> Vec<Fault<'_>> {
    let mut faults = Vec::new();
    let key = object.written;
    match (key.group.as_str(), key.kind.as_str()) {
        ("apps", _) => {
            faults.extend(unselected_template(object));
            check_pod(object, "spec.template.spec", &mut faults);
        }
        ("batch", "Job") => check_pod(object, "spec.template.spec", &mut faults),
        ("batch", "CronJob") => {
            check_pod(object, "spec.jobTemplate.spec.template.spec", &mut faults)
        }
        ("", "Pod") => check_pod(object, "spec", &mut faults),
        ("", "ConfigMap" | "Secret") => faults.extend(excess_of_data(object)),
        ("", "Service") => faults.extend(unnamed_port(object)),
        ("autoscaling", "HorizontalPodAutoscaler") => faults.extend(inverted_replicas(object)),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => {
            faults.extend(misnamed_definition(object))
        }
        ("networking.k8s.io", "Ingress") => faults.extend(address_as_host(object)),
        ("rbac.authorization.k8s.io", _) => faults.extend(misnamed_account(object)),
        _ => {}
    }
    faults
}

fn unselected_template(object: &Object) -> Option<Fault<'_>> {
    let (selector, labels) = (
        object.at("spec.selector"),
        object.at("spec.template.metadata.labels"),
    );
    let is_known = selector.is_map()
        && object.at("spec.template").is_map()
        && !crate::opaque::is_opaque(&format!("{}{}", selector.to_json(), labels.to_json()));
    let wanted = Selector::of(selector);
    let text = if wanted.is_empty() {
        "must not be empty"
    } else {
        "must match the labels in `spec.template.metadata`"
    };
    (is_known && (wanted.is_empty() || !wanted.matches(&Labels::of(labels))))
        .then(|| Fault::new("spec.selector", selector, Problem::Missing(text.into())))
}

fn check_pod<'d>(object: &'d Object, path: &str, faults: &mut Vec<Fault<'d>>) {
    let pod = object.at(path);
    let claims = object
        .at("spec.volumeClaimTemplates")
        .items()
        .map(|claim| claim.at("metadata.name"));
    let volumes: Vec<Node> = pod
        .get("volumes")
        .items()
        .map(|volume| volume.get("name"))
        .chain(claims)
        .collect();
    let mut earlier_names = HashSet::default();
    for list in ["containers", "initContainers"] {
        for (position, container) in pod.get(list).items().enumerate() {
            let mut add = |field: &str, node, problem| {
                faults.push(Fault::new(
                    format!("{path}.{list}[{position}].{field}"),
                    node,
                    problem,
                ))
            };
            let name = container.get("name");
            if name
                .filled()
                .is_some_and(|name| earlier_names.contains(name))
            {
                add(
                    "name",
                    name,
                    Problem::Value("is the name of a container too".into()),
                );
            }
            for (position, mount) in container.get("volumeMounts").items().enumerate() {
                let name = mount.get("name");
                if name.filled().is_some()
                    && !name.is_opaque()
                    && !volumes
                        .iter()
                        .any(|volume| volume.is(name.str()) || volume.is_opaque())
                {
                    add(
                        &format!("volumeMounts[{position}].name"),
                        name,
                        Problem::Missing("names no volume of the pod".into()),
                    );
                }
            }
            for (resource, request) in container.at("resources.requests").entries() {
                let limit = container.at("resources.limits").get(resource.str());
                if let Some(text) = misfit_of_request(resource.str(), request, limit) {
                    add(
                        &format!("resources.requests.{}", resource.str()),
                        request,
                        Problem::Value(text.into()),
                    );
                }
            }
            for (position, port) in container.get("ports").items().enumerate() {
                let host_port = port.get("hostPort");
                let numbers = host_port.int().zip(port.get("containerPort").int());
                if pod.get("hostNetwork").is_true()
                    && numbers.is_some_and(|(host, own)| host != 0 && host != own)
                {
                    add(
                        &format!("ports[{position}].hostPort"),
                        host_port,
                        Problem::Value("must equal `containerPort` with `hostNetwork`".into()),
                    );
                }
            }
        }
        earlier_names.extend(
            pod.get(list)
                .items()
                .filter_map(|container| container.get("name").filled()),
        );
    }
}

fn misfit_of_request(resource: &str, request: Node, limit: Node) -> Option<&'static str> {
    let (requested, limited) = (quantity(request.str())?, quantity(limit.str()));
    // Such as GPUs, which cannot be overcommitted.
    let is_extended = resource.contains('/') && !resource.contains("kubernetes.io/");
    if is_extended && limited != Some(requested) && !limit.is_opaque() {
        return Some("needs a limit that equals it");
    }
    (requested > limited?).then_some("must not be above its limit")
}

fn inverted_replicas(autoscaler: &Object) -> Option<Fault<'_>> {
    let (least, most) = (
        autoscaler.at("spec.minReplicas"),
        autoscaler.at("spec.maxReplicas"),
    );
    // Zero is refused as a missing value.
    (1..least.int()?).contains(&most.int()?).then(|| {
        Fault::new(
            "spec.maxReplicas",
            most,
            Problem::Value("must not be below `minReplicas`".into()),
        )
    })
}

fn address_as_host(ingress: &Object) -> Option<Fault<'_>> {
    let hosts = ingress
        .at("spec.rules")
        .items()
        .map(|rule| rule.get("host"));
    let (position, host) = hosts
        .enumerate()
        .find(|(_, host)| host.str().parse::<Ipv4Addr>().is_ok())?;
    Some(Fault::new(
        format!("spec.rules[{position}].host"),
        host,
        Problem::Value("must be a name, not an IP address".into()),
    ))
}

fn misnamed_definition(crd: &Object) -> Option<Fault<'_>> {
    let name = crd.at("metadata.name");
    let expected = format!(
        "{}.{}",
        crd.at("spec.names.plural").filled()?,
        crd.at("spec.group").filled()?
    );
    (!name.is(&expected) && !name.is_opaque() && !crate::opaque::is_opaque(&expected)).then(|| {
        Fault::new(
            "metadata.name",
            name,
            Problem::Value("must be `spec.names.plural`, a dot and `spec.group`".into()),
        )
    })
}

fn excess_of_data(object: &Object) -> Option<Fault<'_>> {
    const MOST_BYTES: usize = 1 << 20;
    let bytes_in = |field| {
        object
            .at(field)
            .entries()
            .map(|(_, value)| value.str().len())
            .sum::<usize>()
    };
    let bytes = if !object.written.is_secret() {
        // Base64 writes three bytes as four characters.
        bytes_in("data") + bytes_in("binaryData") / 4 * 3
    } else if bytes_in("data") + bytes_in("stringData") > MOST_BYTES {
        secret_data(object).values().map(Vec::len).sum()
    } else {
        return None;
    };
    let text = format!(
        "has {} KiB, and may have at most 1024",
        bytes.div_ceil(1024)
    );
    // The report must not show a value.
    (bytes > MOST_BYTES)
        .then(|| Fault::new("data", object.at("metadata.name"), Problem::Value(text)))
}

fn unnamed_port(service: &Object) -> Option<Fault<'_>> {
    let ports = service.at("spec.ports");
    ports.items().nth(1)?;
    let (position, port) = ports
        .items()
        .enumerate()
        .find(|(_, port)| port.get("name").is_empty())?;
    Some(Fault::new(
        format!("spec.ports[{position}].name"),
        port,
        Problem::Missing("is required where there are several ports".into()),
    ))
}

fn misnamed_account(binding: &Object) -> Option<Fault<'_>> {
    let mut accounts = binding
        .at("subjects")
        .items()
        .enumerate()
        .filter(|(_, subject)| subject.get("kind").is("ServiceAccount"));
    accounts.find_map(|(position, account)| {
        let name = account.get("name");
        Some(Fault::new(
            format!("subjects[{position}].name"),
            name,
            Problem::Value(formats::mismatch(Format::Subdomain, name)?),
        ))
    })
}
