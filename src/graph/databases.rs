//! Migrations and the databases that they run on. Every framework has its own command, so wording is all there is to
//! go by, and each need found here is only likely.

use super::container::ContainerView;
use super::fact::{Aspect, Certainty, Milestone, Need, Product, Via};

const MIGRATION_WORDS: [&str; 4] = ["migrat", "flyway", "liquibase", "alembic"];
const SCHEMES: [&str; 7] = [
    "postgres://",
    "postgresql://",
    "mysql://",
    "mariadb://",
    "mongodb://",
    "sqlserver://",
    "clickhouse://",
];
const HOST_VARIABLES: [&str; 6] = [
    "PGHOST",
    "DB_HOST",
    "DATABASE_HOST",
    "POSTGRES_HOST",
    "POSTGRESQL_HOST",
    "MYSQL_HOST",
];

/// The stage of a container that runs migrations or waits for them.
pub fn migration_stage(
    environment: &ContainerView,
    words: &[String],
    offset: usize,
) -> Option<Milestone> {
    let ContainerView {
        pod,
        container,
        resource,
        ..
    } = *environment;
    let (owner, name) = (resource.key, container.get("name").str());
    let is_init = pod
        .init_containers()
        .any(|init| init.index() == container.index());
    let job_names = [owner.name.as_str(), container.get("image").str()]
        .into_iter()
        .filter(|_| owner.is_job() && !is_init);
    let lines = std::iter::once(name)
        .chain(job_names)
        .chain(words.iter().flat_map(|word| word.lines()));
    let mentions: Vec<&str> = lines
        .filter(|line| MIGRATION_WORDS.iter().any(|word| line.contains(word)))
        .collect();
    if mentions.is_empty() {
        return None;
    }
    let fact = Aspect::Migrated.of(owner.sibling("", "database", "migrations"));
    let checks = |text: &&str| {
        ["wait", "check", "until"]
            .iter()
            .any(|word| text.contains(word))
    };
    let waits = is_init
        && (name.contains("wait")
            || mentions.iter().all(checks)
            || words.iter().any(|word| word == "--check"));
    let mut stage = Milestone::default();
    match waits {
        true => stage
            .needs
            .push(Need::new(fact, Via::Command, offset).at_most(Certainty::Likely)),
        false => stage.makes.push(Product::new(fact, offset)),
    }
    Some(stage)
}

/// The database addresses in a container's arguments and variables.
pub fn addresses(environment: &ContainerView, words: &[String]) -> Vec<String> {
    let variables = environment
        .variable_names()
        .filter_map(|name| Some((name, crate::shell::Container::variable(environment, name)?)));
    let address = |(name, value): (&str, String)| {
        let url = SCHEMES
            .iter()
            .find_map(|scheme| value.find(scheme))
            .and_then(|at| value[at..].split([' ', ';', '"', '\'']).next());
        url.or(HOST_VARIABLES
            .iter()
            .any(|known| name.ends_with(known))
            .then_some(&value))
            .map(String::from)
    };
    words
        .iter()
        .map(|word| ("", word.clone()))
        .chain(variables)
        .filter_map(address)
        .collect()
}
