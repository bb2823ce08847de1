//! The formats of names and other values that Kubernetes checks.

use std::net::IpAddr;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

use super::schedule;
use crate::knowledge::api::Format;
use crate::kube::quantity;
use crate::yaml::Node;

/// As Go decodes it.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

const POD_FIELDS: &str = "metadata.name metadata.namespace metadata.uid metadata.labels metadata.annotations spec.nodeName spec.host \
    spec.serviceAccountName status.hostIP status.hostIPs status.podIP status.podIPs";

/// What the value must be, if it is not that.
pub fn mismatch(format: Format, node: Node) -> Option<String> {
    let is_unset =
        || format != Format::Quantity && (node.str().is_empty() || node.int() == Some(0));
    (!fits(format, node.str(), whole_number(node)) && !is_unset() && !node.is_opaque())
        .then(|| format!("must be {}", in_words(format)))
}

/// On its way to JSON, `80.0` becomes `80`.
fn whole_number(node: Node) -> Option<i64> {
    let of_float = || {
        node.str()
            .strip_suffix(".0")
            .filter(|_| !node.is_string())?
            .parse()
            .ok()
    };
    node.int().or_else(of_float)
}

/// `number` is set if the text is an integer that is not in quotes.
fn fits(format: Format, text: &str, number: Option<i64>) -> bool {
    match format {
        Format::Label => text.len() <= 63 && is_word(text),
        Format::Subdomain => is_subdomain(text),
        Format::Host => is_subdomain(text.strip_prefix("*.").unwrap_or(text)),
        Format::PathSegment => !text.contains(['/', '%']) && !matches!(text, "." | ".."),
        Format::QualifiedName => is_qualified_name(text),
        Format::AnnotationKey => is_qualified_name(&text.to_lowercase()),
        Format::LabelValue => is_label_value(text),
        Format::DataKey => is_data_key(text),
        Format::Variable => text
            .bytes()
            .all(|byte| (b' '..=b'~').contains(&byte) && byte != b'='),
        Format::Resource => {
            matches!(text, "cpu" | "memory" | "ephemeral-storage")
                || text.starts_with("hugepages-")
                || (text.contains('/') && is_qualified_name(text))
        }
        Format::PodField => POD_FIELDS
            .split(' ')
            .any(|field| field == text.split("['").next().unwrap_or("")),
        Format::DomainPath => text
            .split_once('/')
            .is_some_and(|(domain, path)| is_subdomain(domain) && !path.is_empty()),
        Format::AbsolutePath => text.starts_with('/'),
        Format::RelativePath => !text.starts_with('/') && text.split('/').all(|part| part != ".."),
        Format::Port => match number {
            Some(number) => (1..=65535).contains(&number),
            None => {
                text.len() <= 15
                    && is_word(text)
                    && !text.contains("--")
                    && text.contains(char::is_alphabetic)
            }
        },
        Format::Share => number.map_or(
            text.strip_suffix('%')
                .is_some_and(|digits| digits.parse::<u32>().is_ok()),
            |number| number >= 0,
        ),
        Format::Int32 => number.is_none_or(|number| i32::try_from(number).is_ok()),
        Format::Quantity => number
            .map(i128::from)
            .or(quantity(text.trim()))
            .or(quantity(&format!("0{text}")).filter(|_| text.starts_with(char::is_alphabetic)))
            .is_some_and(|amount| amount >= 0),
        Format::Base64 => BASE64.decode(text.replace(['\r', '\n'], "")).is_ok(),
        Format::Schedule => schedule::is_valid(text),
        Format::Ip => text.parse::<IpAddr>().is_ok(),
        Format::ClusterIp => text == "None" || text.parse::<IpAddr>().is_ok(),
        Format::Cidr => text.split_once('/').is_some_and(|(address, bits)| {
            match (address.parse(), bits.parse::<u8>()) {
                (Ok(IpAddr::V4(_)), Ok(bits)) => bits <= 32,
                (Ok(IpAddr::V6(_)), Ok(bits)) => bits <= 128,
                _ => false,
            }
        }),
    }
}

fn in_words(format: Format) -> &'static str {
    match format {
        Format::Label => "at most 63 lower-case letters, digits and `-`, with no `-` at either end",
        Format::Subdomain => {
            "at most 253 lower-case letters, digits, `-` and `.`, with a letter or digit at each end"
        }
        Format::Host => "a host name in lower case",
        Format::PathSegment => "a name without `/` or `%`",
        Format::QualifiedName | Format::AnnotationKey => {
            "at most 63 letters, digits, `-`, `_` and `.`, after an optional `domain/`"
        }
        Format::LabelValue => {
            "at most 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end"
        }
        Format::DataKey => "made of letters, digits, `-`, `_` and `.`",
        Format::Variable => "printable ASCII without `=`",
        Format::Resource => {
            "`cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE` or `domain/name`"
        }
        Format::PodField => "a field that the downward API has, such as `metadata.name`",
        Format::DomainPath => "a domain with a path, such as `example.com/name`",
        Format::AbsolutePath => "a path that starts with `/`",
        Format::RelativePath => "a relative path without `..`",
        Format::Port => {
            "a number from 1 to 65535 without quotes, or a name of at most 15 lower-case letters, digits and `-`"
        }
        Format::Share => "a number from 0 up without quotes, or a percentage",
        Format::Int32 => "a number that fits into 32 bits",
        Format::Quantity => "a quantity such as `500m` or `2Gi`",
        Format::Base64 => "base64",
        Format::Schedule => "five cron fields, or a descriptor such as `@daily`",
        Format::Ip => "an IP address",
        Format::ClusterIp => "an IP address or `None`",
        Format::Cidr => "a network such as `10.0.0.0/8`",
    }
}

fn has_only(text: &str, marks: &str) -> bool {
    text.chars()
        .all(|character| character.is_ascii_alphanumeric() || marks.contains(character))
}

fn has_plain_ends(text: &str) -> bool {
    text.starts_with(char::is_alphanumeric) && text.ends_with(char::is_alphanumeric)
}

fn is_word(text: &str) -> bool {
    has_only(text, "-")
        && has_plain_ends(text)
        && !text.bytes().any(|byte| byte.is_ascii_uppercase())
}

fn is_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.split(['.']).all(is_word)
}

fn is_label_value(text: &str) -> bool {
    text.len() <= 63 && has_only(text, "-_.") && has_plain_ends(text)
}

pub fn is_data_key(text: &str) -> bool {
    text.len() <= 253 && has_only(text, "-_.") && text != "." && !text.starts_with("..")
}

fn is_qualified_name(text: &str) -> bool {
    match text.split_once('/') {
        Some((domain, name)) => is_subdomain(domain) && is_label_value(name),
        None => is_label_value(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_takes_what_the_server_takes() {
        #[rustfmt::skip]
        let table = [
            (Format::Label, "a-1 0", "A a- a.b a_b"),
            (Format::Subdomain, "a.b-c", "a..b .a a:b"),
            (Format::Host, "*.example.com", "Example.com a.*.com example.com:80"),
            (Format::PathSegment, "system:Auth", "a/b .."),
            (Format::QualifiedName, "A_b example.com/A", "Example.com/a a/b/c /a"),
            (Format::AnnotationKey, "Example.com/a", "a:b"),
            (Format::LabelValue, "v1.2_A", "1.2+3 a/b -a"),
            (Format::DataKey, ".env a_B.txt", "a/b ..a"),
            (Format::Variable, "1a.b", "a=b"),
            (Format::Resource, "cpu example.com/gpu hugepages-2Mi", "gpu storage"),
            (Format::PodField, "status.podIP metadata.labels['a']", "status.podIp"),
            (Format::RelativePath, "a/..b", "/a a/../b"),
            (Format::Port, "http h2", "8080 metrics-of-the-app a--b"),
            (Format::Share, "25%", "1 a%"),
            (Format::Quantity, "2e9 .5 +1Gi 100n 1E Mi", "1GB 1gi 1K -1"),
            (Format::Base64, "YQ== YR==", "YQ a_b="),
            (Format::Cidr, "10.0.0.0/8 ::/0", "10.0.0.1 10.0.0.0/33"),
        ];
        for (format, good, bad) in table {
            for text in good.split(' ').chain(bad.split(' ')) {
                assert_eq!(
                    fits(format, text, None),
                    good.split(' ').any(|other| other == text),
                    "{format:?} {text}"
                );
            }
        }
    }
}
