//! Two items of a list with the same key, which server-side apply refuses.

use foldhash::HashMap;

use crate::checks::{Finding, Mention, Rule};
use crate::graph::Member;
use crate::knowledge::schema::KeyedList;
use crate::knowledge::template::{Condition, ObjectScope, applies};
use crate::sync::ScheduledUnit;
use crate::text::clipped;
use crate::yaml::Node;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for member in unit.members.own() {
        if !unit.members.options(member.id).is_server_side() {
            continue;
        }
        let scope = ObjectScope::of(member.resource.root());
        let entries = member.facts.kind.entries().filter(|entry| {
            !entry.keyed_lists.is_empty() && applies(&entry.when, &entry.unless, &scope)
        });
        let mut lists = entries.flat_map(|entry| &entry.keyed_lists);
        findings.extend(lists.find_map(|list| check_list(member, list)));
    }
    findings
}

fn check_list(member: &Member, list: &KeyedList) -> Option<Finding> {
    let start = if list.path.text.starts_with('.') {
        member.entry().pod()?.template
    } else {
        member.resource.root()
    };
    for items in list.path.select(start) {
        let mut seen = HashMap::default();
        for item in items.items() {
            let key: Vec<&str> = list
                .keys
                .iter()
                .map(|field| value_of(item, field))
                .collect();
            if let Some(earlier) = seen.insert(key.clone(), item) {
                let items = [earlier, item].map(|item| item.get(&list.keys[0].path.text));
                return Some(describe(
                    member,
                    &list.path.text,
                    items,
                    &key.join("/"),
                    Apply::ServerSide,
                ));
            }
        }
    }
    None
}

fn value_of<'d>(item: Node<'d>, field: &'d Condition) -> &'d str {
    let default = field.values.first().map_or("", String::as_str);
    item.get(&field.path.text).text().unwrap_or(default)
}

/// Which way of applying a list fails on a repeated key.
pub enum Apply {
    ServerSide,
    ClientSide,
}

pub fn describe(
    member: &Member,
    path: &str,
    [first, second]: [Node; 2],
    key: &str,
    apply: Apply,
) -> Finding {
    let (failure, effect) = match apply {
        Apply::ServerSide => (
            "server-side apply refuses",
            "Every sync fails with `duplicate entries for key`.",
        ),
        Apply::ClientSide => (
            "client-side apply cannot patch",
            "The comparison and the sync fail with `doesn't match $setElementOrder list`.",
        ),
    };
    let name = path.rsplit('.').next().unwrap_or("");
    let subject = Mention::at(member.resource, second, "repeated");
    let message = format!(
        "{} has `{}` twice in `{name}`, which {failure}",
        member.key(),
        clipped(key, 60)
    );
    Finding::new(Rule::RepeatedListKey, subject, message)
        .effect(effect)
        .help(
            "Remove one of the two. If a chart adds one itself, remove the other from your values.",
        )
        .related([Mention::at(member.resource, first, "first used here")])
}
