//! The types of the fields that needs are read from. A field of another type would hide a need, so it is an error.

use super::{Key, Object};
use crate::yaml::{InputError, Node};

enum Shape {
    Text,
    Flag,
    Number,
    Fields(&'static [(&'static str, Shape)]),
    ListOf(&'static Shape),
    /// A map of scalars. An unquoted annotation has a rule of its own.
    Scalars,
}

use Shape::{Fields, Flag, ListOf, Number, Scalars, Text};

const TEXTS: Shape = ListOf(&Text);
const KEY_LIST: Shape = ListOf(&Fields(&[("key", Text)]));
const REFERENCE: Shape = Fields(&[
    ("name", Text),
    ("secretName", Text),
    ("key", Text),
    ("optional", Flag),
    ("items", KEY_LIST),
]);
const METADATA: Shape = Fields(&[("annotations", Scalars), ("labels", Scalars)]);
const VALUE_FROM: Shape = Fields(&[("secretKeyRef", REFERENCE), ("configMapKeyRef", REFERENCE)]);
const CONTAINERS: Shape = ListOf(&Fields(&[
    ("image", Text),
    ("command", ListOf(&Text)),
    ("args", ListOf(&Text)),
    (
        "env",
        ListOf(&Fields(&[("name", Text), ("valueFrom", VALUE_FROM)])),
    ),
    (
        "envFrom",
        ListOf(&Fields(&[
            ("secretRef", REFERENCE),
            ("configMapRef", REFERENCE),
        ])),
    ),
    (
        "volumeMounts",
        ListOf(&Fields(&[("name", Text), ("mountPath", Text)])),
    ),
]));
const VOLUME: Shape = Fields(&[
    ("name", Text),
    ("secret", REFERENCE),
    ("configMap", REFERENCE),
    ("persistentVolumeClaim", Fields(&[("claimName", Text)])),
    (
        "projected",
        Fields(&[(
            "sources",
            ListOf(&Fields(&[("secret", REFERENCE), ("configMap", REFERENCE)])),
        )]),
    ),
]);
const POD_SPEC: Shape = Fields(&[
    ("containers", CONTAINERS),
    ("initContainers", CONTAINERS),
    ("volumes", ListOf(&VOLUME)),
    ("imagePullSecrets", ListOf(&REFERENCE)),
    ("serviceAccountName", Text),
    ("priorityClassName", Text),
    ("runtimeClassName", Text),
]);
const POD: Shape = Fields(&[("metadata", METADATA), ("spec", POD_SPEC)]);
const WORKLOAD: Shape = Fields(&[(
    "spec",
    Fields(&[("replicas", Number), ("paused", Flag), ("suspend", Flag)]),
)]);
const DATA: Shape = Fields(&[
    ("data", Scalars),
    ("stringData", Scalars),
    ("immutable", Flag),
]);
const SERVICE: Shape = Fields(&[("spec", Fields(&[("selector", Scalars)]))]);
const RULES: Shape = ListOf(&Fields(&[
    ("apiGroups", TEXTS),
    ("resources", TEXTS),
    ("verbs", TEXTS),
    ("operations", TEXTS),
]));
const RBAC: Shape = Fields(&[
    ("rules", RULES),
    ("subjects", ListOf(&REFERENCE)),
    ("roleRef", REFERENCE),
]);
const WEBHOOKS: Shape = Fields(&[(
    "webhooks",
    ListOf(&Fields(&[
        ("rules", RULES),
        ("clientConfig", Fields(&[("service", REFERENCE)])),
    ])),
)]);
const SOURCE: Shape = Fields(&[
    ("path", Text),
    ("repoURL", Text),
    ("directory", Fields(&[("recurse", Flag)])),
]);
const APPLICATION: Shape = Fields(&[(
    "spec",
    Fields(&[
        ("source", SOURCE),
        ("sources", ListOf(&SOURCE)),
        ("destination", Fields(&[("namespace", Text)])),
        ("syncPolicy", Fields(&[("syncOptions", TEXTS)])),
    ]),
)]);

/// `pod_path` leads to the object's pod template, if it has one.
pub fn check_shape(object: &Object, pod_path: Option<&str>) -> Result<(), InputError> {
    let root = object.root();
    let Key { group, kind, .. } = object.written;
    let of_kind = match (&*group, &*kind) {
        ("", "Secret" | "ConfigMap") => &DATA,
        ("", "Service") => &SERVICE,
        ("apps" | "batch", _) => &WORKLOAD,
        ("rbac.authorization.k8s.io", _) => &RBAC,
        ("admissionregistration.k8s.io", _) => &WEBHOOKS,
        ("argoproj.io", "Application") => &APPLICATION,
        _ => &Fields(&[]),
    };
    let check_pod = |path: &str| {
        let mut keys = path.split('.').filter(|key| !key.is_empty());
        let step = |node: Node<'_>, key| check(key, node.get(key), &Fields(&[]));
        let mut node = root;
        keys.try_for_each(|key| step(node, key).map(|()| node = node.get(key)))?;
        check("template", node, &POD)
    };
    check("metadata", root.get("metadata"), &METADATA)
        .and_then(|()| check("", root, of_kind))
        .and_then(|()| pod_path.map_or(Ok(()), check_pod))
        .map_err(|(offset, cause)| {
            object
                .document
                .source
                .error_at(offset, format!("{}: {cause}", object.written))
        })
}

fn check(field: &str, node: Node, shape: &Shape) -> Result<(), (usize, String)> {
    let expected = match shape {
        _ if node.is_null() => return Ok(()),
        Text if node.text().is_some() => return Ok(()),
        Flag if node.bool().is_some() => return Ok(()),
        Number if node.int().is_some() => return Ok(()),
        ListOf(item) if node.is_list() => {
            return node.items().try_for_each(|node| check(field, node, item));
        }
        Scalars if node.is_map() => {
            return node
                .entries()
                .try_for_each(|(key, value)| check(key.str(), value, &Text));
        }
        Fields(fields) if node.is_map() => {
            return node.pairs().try_for_each(|(key, value)| {
                match fields.iter().find(|(name, _)| key.is(name)) {
                    // A repeated key that loses is never decoded.
                    Some((name, shape)) => {
                        check(name, value, shape).or_else(|_| check(name, node.get(name), shape))
                    }
                    None if key.is("<<") => fields
                        .iter()
                        .try_for_each(|(name, shape)| check(name, node.get(name), shape)),
                    None if key.str().contains('\u{a0}') => Err((
                        key.offset(),
                        "a no-break space stands where a space should".into(),
                    )),
                    None => Ok(()),
                }
            });
        }
        Text => "a string",
        Flag => "true or false",
        Number => "a whole number",
        ListOf(_) => "a list",
        Fields(_) | Scalars => "a map",
    };
    let hint = if node.str().contains("{{") {
        " (an unrendered `{{ }}` template?)"
    } else {
        ""
    };
    Err((
        node.offset(),
        format!(
            "expected {expected} in `{field}`, found {}{hint}",
            node.type_name()
        ),
    ))
}
