//! The kinds of pattern that Argo CD matches paths and names with.

use globset::{GlobBuilder, GlobMatcher};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Go's `path.Match`, for the directories of a git generator. A star stays within one name, and so do two.
    GoPath,
    /// `git ls-files`, for the files of a git generator. A star crosses slashes, and a folder means all that is in it.
    GitPathspec,
    /// For `include` and `exclude`, and the destinations of a project. A star crosses slashes, and there are `{a,b}` alternatives.
    Directory,
    /// For values files. One star stays within a name, and two stand for any number of folders.
    DoubleStar,
    /// For the `sourceRepos` of a project. One star stays within a name, and two cross slashes wherever they stand.
    Repository,
}

pub struct Pattern {
    /// None for an invalid one, which matches nothing.
    matcher: Option<GlobMatcher>,
    /// What the path of anything below a matching folder starts with.
    folder: Option<String>,
}

impl Pattern {
    pub fn new(text: &str, dialect: Dialect) -> Self {
        let is_pathspec = dialect == Dialect::GitPathspec;
        let mut glob = if is_pathspec {
            text.trim_start_matches("./")
        } else {
            text
        }
        .to_string();
        let folder = is_pathspec.then(|| format!("{}/", glob.trim_end_matches('/')));
        if dialect == Dialect::Repository {
            // The crate takes two stars for more than one only where they are a whole name.
            glob = glob.replace("**", "{*,*/**/*}");
        }
        while !matches!(dialect, Dialect::DoubleStar | Dialect::Repository) && glob.contains("**") {
            glob = glob.replace("**", "*");
        }
        if matches!(dialect, Dialect::GoPath | Dialect::GitPathspec) {
            glob = glob.replace('{', "[{]").replace('}', "[}]");
        }
        let stays_in_name = matches!(
            dialect,
            Dialect::GoPath | Dialect::DoubleStar | Dialect::Repository
        );
        let built = GlobBuilder::new(&glob)
            .literal_separator(stays_in_name)
            .backslash_escape(true)
            .empty_alternates(true)
            .build();
        Self {
            matcher: built.ok().map(|glob| glob.compile_matcher()),
            folder,
        }
    }

    /// `path` has `/` between its names.
    pub fn matches(&self, path: &str) -> bool {
        self.matcher
            .as_ref()
            .is_some_and(|matcher| matcher.is_match(path))
            || self
                .folder
                .as_ref()
                .is_some_and(|folder| path.starts_with(folder))
    }
}

/// Whether one text matches. Most patterns are one star or none, and those need no compiling.
pub fn matches(pattern: &str, dialect: Dialect, text: &str) -> bool {
    let is_plain = !pattern.contains(['*', '?', '[', '{', '\\']);
    pattern == "*" || pattern == text || (!is_plain && Pattern::new(pattern, dialect).matches(text))
}

pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// The folder in which all matches of a pattern lie.
pub fn folder_before_wildcards(pattern: &str) -> &str {
    let fixed = pattern
        .split(['*', '?', '[', '{'])
        .next()
        .unwrap_or(pattern);
    fixed.rsplit_once('/').map_or(".", |(folder, _)| folder)
}

#[cfg(test)]
mod tests {
    use super::Dialect::*;
    use super::*;

    #[test]
    fn each_dialect_reads_stars_and_braces_its_own_way() {
        let table: [(&str, &str, &[Dialect]); 9] = [
            ("a/*", "a/b", &[GoPath, GitPathspec, Directory, DoubleStar]),
            ("a/*", "a/b/c", &[GitPathspec, Directory]),
            ("a/**", "a/b/c", &[GitPathspec, Directory, DoubleStar]),
            ("a/**/f", "a/f", &[DoubleStar]),
            ("**/f", "f", &[DoubleStar]),
            ("{a,b}/f", "b/f", &[Directory, DoubleStar]),
            ("./a/f", "a/f", &[GitPathspec]),
            ("a", "a/f", &[GitPathspec]),
            ("a/[", "a/[", &[]),
        ];
        for (pattern, path, matching) in table {
            for dialect in [GoPath, GitPathspec, Directory, DoubleStar] {
                assert_eq!(
                    Pattern::new(pattern, dialect).matches(path),
                    matching.contains(&dialect),
                    "{pattern} {path} {dialect:?}"
                );
            }
        }
    }
}
