//! Values that wavelint cannot know. A word stands in for each, so that all around it can still be read.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

/// How the stand-in for an encrypted value, or for one that is filled in later, starts.
const OPAQUE: &str = "wavelint-opaque";

/// What wavelint makes up for a cluster or a value that is not in the repository.
pub const MADE_UP: &str = "wavelint-guess";

/// How SOPS and argocd-vault-plugin start a value, which is unmistakable even where no plugin is known.
const KNOWN_STARTS: [&str; 2] = ["ENC[AES256_GCM,", "<path:"];

/// A valid name, which is the same only for the same text.
pub fn stand_in_for(text: &str) -> String {
    format!("{OPAQUE}-{}", &blake3::hash(text.as_bytes()).to_hex()[..6])
}

pub fn has_stand_in(text: &str) -> bool {
    text.contains(OPAQUE)
}

/// Whether the real value may be any other.
pub fn is_opaque(text: &str) -> bool {
    has_stand_in(text)
        || text.contains(MADE_UP)
        || KNOWN_STARTS.iter().any(|start| text.contains(start))
}

/// An expression or a statement of Jinja or Terraform. Go's templates start with a dot, a variable or a keyword.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{\{-?\s*[a-z_][\w.]*(?:\s*[|(\[][^{}\n]*)?\s*-?\}\}|\$\{[a-z_][\w.]*\}|(?m)^[ \t]*(\{%[^\n]*%\}|%\{[^\n]*\})[ \t]*$").expect("the pattern is valid")
});

/// The text of a template of Jinja or Terraform with a stand-in for each value, and with every branch taken.
/// None if it is no such template.
pub fn without_placeholders(text: &str) -> Option<String> {
    let replace = |found: &Captures| {
        if found.get(1).is_some() {
            String::new()
        } else {
            stand_in_for(&found[0])
        }
    };
    PLACEHOLDER
        .is_match(text)
        .then(|| PLACEHOLDER.replace_all(text, replace).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_jinja_and_terraform_have_placeholders() {
        for (text, expected) in [
            ("{{ git_url }}", true),
            ("{{ site.name | default('a') }}", true),
            ("${var.domain}", true),
            ("  {% if x %}", true),
            ("%{ endif }", true),
            ("{{ .Values.name }}", false),
            ("{{ include \"a\" . }}", false),
            ("{{ $labels.job }}", false),
            ("${ARGOCD_APP_NAME}", false),
        ] {
            assert_eq!(without_placeholders(text).is_some(), expected, "{text}");
        }
    }
}
