//! Facts about kinds, commands and Argo CD releases, loaded from `rules/` and from the user's own rule files.

pub mod schema;
pub mod template;

use std::sync::{LazyLock, OnceLock, PoisonError, RwLock};

use foldhash::HashMap;

use crate::kube::{Key, Name};
use crate::text::{nearest, wildcard};
use crate::yaml::{InputError, typed};
use schema::{KindEntry, KnowledgeFile, Tool};

static BUILT_IN: LazyLock<Vec<KnowledgeFile>> = LazyLock::new(|| {
    let embedded = include_str!(concat!(env!("OUT_DIR"), "/rules.json"));
    serde_json::from_str(embedded)
        .expect("the test `built_in_rule_files_are_valid` names the file and line")
});

/// Everything that the rule files say about one kind.
pub struct KindFacts {
    pub rules: Vec<(&'static KnowledgeFile, &'static KindEntry)>,
    pub is_cluster_scoped: bool,
    pub pod_path: Option<&'static str>,
}

pub struct Knowledge {
    user_files: &'static [KnowledgeFile],
    kinds: RwLock<HashMap<(Name, Name), &'static KindFacts>>,
    programs: OnceLock<HashMap<&'static str, Vec<&'static Tool>>>,
}

impl Knowledge {
    /// `user_files` are names and texts. They take precedence over the built-in ones.
    pub fn load(user_files: &[(String, String)]) -> Result<Self, InputError> {
        // The built-in files are parsed while the input is being read.
        rayon::spawn(|| _ = LazyLock::force(&BUILT_IN));
        let parsed: Result<Vec<_>, _> = user_files
            .iter()
            .map(|(name, text)| typed::read(name, text))
            .collect();
        Ok(Self {
            user_files: parsed?.leak(),
            kinds: RwLock::default(),
            programs: OnceLock::new(),
        })
    }

    pub fn files(&self) -> impl Iterator<Item = &'static KnowledgeFile> + use<> {
        self.user_files.iter().chain(LazyLock::force(&BUILT_IN))
    }

    pub fn tools(&self) -> impl Iterator<Item = &'static Tool> + use<> {
        self.files().flat_map(|file| &file.tools)
    }

    pub fn tools_named(&self, program: &str) -> impl Iterator<Item = &'static Tool> {
        let by_program = self.programs.get_or_init(|| {
            let mut by_program: HashMap<_, Vec<_>> = HashMap::default();
            for tool in self.tools() {
                tool.programs
                    .iter()
                    .for_each(|program| by_program.entry(program.as_str()).or_default().push(tool));
            }
            by_program
        });
        by_program
            .get(program)
            .cloned()
            .unwrap_or_default()
            .into_iter()
    }

    pub fn kind(&self, key: &Key) -> &'static KindFacts {
        let id = (key.group, key.kind);
        if let Some(facts) = self
            .kinds
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&id)
        {
            return facts;
        }
        let rules: Vec<_> = self
            .files()
            .flat_map(|file| file.kinds.iter().map(move |rule| (file, rule)))
            .filter(|(_, rule)| {
                wildcard(&rule.group, &key.group)
                    && rule.kinds.iter().any(|k| wildcard(k, &key.kind))
            })
            .collect();
        let facts = KindFacts {
            is_cluster_scoped: rules.iter().any(|(_, rule)| rule.cluster_scoped),
            pod_path: rules.iter().find_map(|(_, rule)| rule.pod.as_deref()),
            rules,
        };
        self.kinds
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(id)
            .or_insert(Box::leak(Box::new(facts)))
    }

    /// The group and kind that kubectl takes `word` for: a singular, a plural or a short name.
    pub fn kind_named(&self, word: &str) -> Option<(&'static str, &'static str)> {
        let word = word.to_lowercase();
        let (name, group) = word.split_once('.').unwrap_or((&word, ""));
        let rules = self
            .files()
            .flat_map(|file| &file.kinds)
            .filter(|rule| group.is_empty() || group.ends_with(&rule.group));
        let named = rules
            .flat_map(|rule| rule.kinds.iter().map(move |kind| (rule, kind)))
            .filter(|(rule, kind)| {
                kind.eq_ignore_ascii_case(name)
                    || plural(kind) == name
                    || rule.short_names.get(name) == Some(kind)
            });
        // Kubernetes' own kinds win, and their groups are the short ones.
        named
            .min_by_key(|(rule, _)| rule.group.len())
            .map(|(rule, kind)| (&*rule.group, &**kind))
    }

    /// The kind of one of Kubernetes' own groups that the key's kind is a misspelling of.
    pub fn meant_kind(&self, key: &Key) -> Option<&'static str> {
        (self.kind(key).rules.is_empty() && !key.group.contains('.')).then_some(())?;
        let rules = self
            .files()
            .flat_map(|file| &file.kinds)
            .filter(|rule| key.group == rule.group.as_str());
        nearest(
            &key.kind,
            rules.flat_map(|rule| &rule.kinds).map(String::as_str),
        )
    }

    /// Whether a cluster serves this API group without any CRD being installed.
    pub fn is_built_in_group(&self, group: &str) -> bool {
        !group.contains('.')
            || self
                .files()
                .flat_map(|file| &file.built_in.groups)
                .any(|known| wildcard(known, group))
    }

    pub fn is_built_in_object(&self, key: &Key) -> bool {
        let mut known = self
            .files()
            .flat_map(|file| &file.built_in.objects)
            .filter_map(|known| known.split_once('/'));
        known.any(|(kind, name)| key.kind == kind && wildcard(name, &key.name))
    }
}

/// A kind's resource name by the usual rule.
pub fn plural(kind: &str) -> String {
    let kind = kind.to_lowercase();
    match kind
        .strip_suffix('y')
        .filter(|stem| !stem.ends_with(['a', 'e', 'o']))
    {
        Some(stem) => format!("{stem}ies"),
        None if kind == "endpoints" => kind,
        None if kind.ends_with(['s', 'x']) || kind.ends_with("ch") => kind + "es",
        None => kind + "s",
    }
}
