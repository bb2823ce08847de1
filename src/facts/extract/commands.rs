//! What a container's commands need and make, according to the tools in the rule files.

use super::arguments::Arguments;
use super::container::ContainerView;
use super::context::{first_value, is_known};
use super::migrations::{self, MigrationRole};
use crate::confidence::Confidence;
use crate::facts::fact::{Fact, Need, Selection, Server, Via};
use crate::facts::resource_facts::{
    ArgoContainer, CommandTarget, Disruption, Milestone, MilestoneId, Product, ResourceFacts,
};
use crate::knowledge::plural;
use crate::knowledge::schema::{ApiRequest, Command, State, Tool};
use crate::knowledge::template::{ObjectScope, Template, applies};
use crate::kube::rbac::Access;
use crate::kube::{Key, Name, objects_of};
use crate::shell::{self, Call, FailureImpact, StatementImpact, UNKNOWN, program_name};
use crate::yaml::{self, Node, Schemas};

struct ToolCall<'a> {
    tool: &'a Tool,
    call: &'a Call,
    /// The words after the program's name.
    words: &'a [String],
}

/// Adds a milestone for each known command, the first of them after `start`.
///
/// Returns the last one that the container must pass. With `is_awaited`, the pod is not healthy before that.
pub fn add_milestones(
    facts: &mut ResourceFacts,
    view: ContainerView,
    start: MilestoneId,
    is_awaited: bool,
) -> MilestoneId {
    let reader = CommandReader::new(view);
    let entry_point = Call::new(view.command_line(), StatementImpact::REQUIRED);
    let mut calls = shell::calls(entry_point.words.clone(), &view);
    for call in &mut calls {
        follow_pipe(call);
    }

    let mut last = start;
    let mut add = |milestone: Milestone, blocks: bool| {
        let id = facts.milestones.push_and_get_key(Milestone {
            after: Some(last),
            holds_health: is_awaited && blocks,
            ..milestone
        });
        if blocks {
            last = id;
        }
    };
    for ToolCall { tool, call, words } in tool_calls(&view, &calls, &entry_point) {
        if let Some(program) = tool.argo_program
            && view.is_main()
        {
            let node = view.container.index();
            facts
                .argo_container
                .get_or_insert(ArgoContainer { program, node });
        }
        let all_arguments = Arguments::parse(words, &tool.flags, &view);
        for service in reader.services_named(&tool.uses, &all_arguments) {
            let need = Need::new(Fact::Serving(service), Via::Connection, reader.offset);
            facts.connections.push(need);
        }
        for command in &tool.commands {
            let Some(arguments) = arguments_for(command, &all_arguments) else {
                continue;
            };
            if let Some(verb) = command.disrupts {
                for target in reader.targets(&arguments) {
                    let offset = reader.offset;
                    facts.disruptions.push(Disruption {
                        verb,
                        target,
                        offset,
                    });
                }
            }
            let impact = failure_impact(command, call);
            let needs = reader.needs(command, &arguments, impact);
            let milestone = Milestone::new(needs, reader.products(command, &arguments, call));
            if !milestone.is_empty() {
                let matters = impact >= FailureImpact::Wanted || !milestone.makes.is_empty();
                add(milestone, matters && !command.background);
            }
        }
    }
    if let Some(milestone) = reader.migration_milestone(&entry_point.words) {
        add(milestone, true);
    }
    last
}

/// What must hold before a readiness or startup probe of the container succeeds.
pub fn probe_needs(view: ContainerView, probe: Node) -> Vec<Need> {
    let knowledge = view.context.knowledge;
    let reader = CommandReader {
        view,
        offset: probe.offset(),
    };
    let need = |fact| Need::new(fact, Via::Probe, reader.offset);
    let mut needs = Vec::new();

    let words = probe.at("exec.command").texts().map(String::from).collect();
    let mut calls = shell::calls(words, &view);
    calls.retain(|call| call.impact.if_it_fails == FailureImpact::Required);
    for call in &calls {
        for tool in knowledge.tools_named(program_name(&call.words[0])) {
            let all_arguments = Arguments::parse(&call.words[1..], &tool.flags, &view);
            for command in &tool.commands {
                if let Some(arguments) = arguments_for(command, &all_arguments) {
                    let services = reader.services_named(&command.connects, &arguments);
                    needs.extend(services.into_iter().map(Fact::Serving).map(need));
                }
            }
        }
    }

    let tools = knowledge.tools_of_image(view.image_repository());
    for known in tools.iter().flat_map(|tool| &tool.probes) {
        if applies(&known.when, &known.unless, &ObjectScope::of(probe)) {
            if let Some(program) = &known.needs_setup {
                needs.push(need(reader.set_up(program)));
            }
            let no_arguments = Arguments::parse(&[], &[], &view);
            for service in reader.services_named(&known.connects, &no_arguments) {
                needs.push(need(Fact::Serving(service)).at_most(Confidence::Likely));
            }
        }
    }
    needs
}

/// The calls of known programs. Where there is none, the image may tell which program the container runs.
fn tool_calls<'a>(
    view: &ContainerView<'a>,
    calls: &'a [Call],
    entry_point: &'a Call,
) -> Vec<ToolCall<'a>> {
    let knowledge = view.context.knowledge;
    let mut found = Vec::new();
    for call in calls {
        for tool in knowledge.tools_named(program_name(&call.words[0])) {
            let words = &call.words[1..];
            found.push(ToolCall { tool, call, words });
        }
    }
    if found.is_empty() {
        let names_program = !view.container.get("command").is_empty();
        let skipped = usize::from(names_program);
        let words = entry_point.words.get(skipped..).unwrap_or(&[]);
        for tool in knowledge.tools_of_image(view.image_repository()) {
            let call = entry_point;
            found.push(ToolCall { tool, call, words });
        }
    }
    found
}

/// `kubectl create … --dry-run | kubectl apply -f -` does create, and `get … | replace -f -` replaces what it gets.
fn follow_pipe(call: &mut Call) {
    if call.piped_to.is_empty() {
        return;
    }
    let next_verb = call
        .piped_to
        .iter()
        .find(|word| *word == "replace" || *word == "delete");
    if let Some(verb) = next_verb
        && let Some(get) = call.words.iter_mut().find(|word| *word == "get")
    {
        get.clone_from(verb);
    }
    call.words.retain(|word| !word.starts_with("--dry-run"));
}

/// The arguments after the command's leading words, if it is the command that runs.
fn arguments_for<'a>(command: &Command, all: &Arguments<'a>) -> Option<Arguments<'a>> {
    let (leading, rest) = all.operands.split_at_checked(command.words.len())?;
    for (choices, word) in command.words.iter().zip(leading) {
        if !choices.split('|').any(|choice| choice == *word) {
            return None;
        }
    }
    let mut arguments = all.clone();
    arguments.operands = rest.to_vec();
    applies(&command.when, &command.unless, &arguments).then_some(arguments)
}

/// What it means if the command's needs are unmet. One that `insists` keeps trying, so it blocks and does not fail.
fn failure_impact(command: &Command, call: &Call) -> FailureImpact {
    if command.insists && call.impact.if_it_fails != FailureImpact::Tolerated {
        call.impact.if_it_blocks
    } else {
        call.impact.if_it_fails
    }
}

/// Turns the commands of one container into needs and products.
struct CommandReader<'r> {
    view: ContainerView<'r>,
    /// Where they are reported: at the last word of the command line, which is usually the script.
    offset: usize,
}

impl<'r> CommandReader<'r> {
    fn new(view: ContainerView<'r>) -> Self {
        let container = view.container;
        let field = if container.get("command").is_empty() {
            "args"
        } else {
            "command"
        };
        let last_word = container.get(field).items().last();
        let offset = last_word.unwrap_or(container.get("image")).offset();
        Self { view, offset }
    }

    fn owner(&self) -> Key {
        self.view.resource().key
    }

    fn need(&self, fact: Fact) -> Need {
        Need::new(fact, Via::Command, self.offset)
    }

    fn likely_need(&self, fact: Fact) -> Need {
        self.need(fact).at_most(Confidence::Likely)
    }

    fn set_up(&self, program: &str) -> Fact {
        Fact::SetUp(Server {
            namespace: self.owner().home(),
            program: program.into(),
        })
    }

    fn needs(&self, command: &Command, arguments: &Arguments, impact: FailureImpact) -> Vec<Need> {
        let confidence = Confidence::certain_if(impact == FailureImpact::Required);
        let mut needs = self.object_needs(command, arguments);
        for need in &mut needs {
            *need = need.at_most(confidence);
        }
        let account = self.view.pod.account(&self.owner());
        let permission = |access| self.need(Fact::Permitted(account, access));
        for request in &command.api {
            needs.push(permission(self.access(request, arguments)));
        }
        if let Some(access) = self.access_to_targets(command, arguments) {
            needs.push(permission(access).at_most(confidence));
        }
        let calls_api = !command.api.is_empty() || (command.awaits.is_some() && !needs.is_empty());
        if calls_api {
            // Whether a policy is enforced, and against which address, is up to the network plugin.
            needs.push(self.likely_need(Fact::ReachesApi(self.owner())));
        }
        needs
    }

    /// The objects that the command reads, connects to or waits for.
    fn object_needs(&self, command: &Command, arguments: &Arguments) -> Vec<Need> {
        let context = self.view.context;
        let mut needs = Vec::new();
        for template in &command.needs {
            needs.extend(context.needs(template, arguments, Via::Command, Some(self.offset)));
        }
        for service in self.services_named(&command.connects, arguments) {
            needs.push(self.need(Fact::Serving(service)));
        }
        for service in self.services_named(&command.resolves, arguments) {
            needs.push(self.need(Fact::Exists(service)));
        }
        if let Some(state) = command.awaits {
            for target in self.targets(arguments) {
                needs.extend(awaited_fact(target, state).map(|fact| self.need(fact)));
            }
        }
        needs
    }

    fn products(&self, command: &Command, arguments: &Arguments, call: &Call) -> Vec<Product> {
        let context = self.view.context;
        let mut products = Vec::new();
        for template in &command.makes {
            products.extend(context.products(template, arguments, Some(self.offset)));
        }
        if let Some(program) = &command.sets_up {
            products.push(Product::new(self.set_up(program), self.offset));
        }
        if command.applies
            && let Some(manifests) = &call.stdin
        {
            for key in self.applied_objects(manifests, arguments.namespace()) {
                products.push(Product::new(Fact::Exists(key), self.offset));
            }
        }
        products
    }

    fn migration_milestone(&self, words: &[String]) -> Option<Milestone> {
        let role = migrations::role(&self.view, words)?;
        let migrated = Fact::Migrated(self.owner().home());
        if role == MigrationRole::Waits {
            return Some(Milestone::new(vec![self.likely_need(migrated)], Vec::new()));
        }
        let mut needs = Vec::new();
        for address in migrations::database_addresses(&self.view, words) {
            for service in self.services_at(&address) {
                needs.push(self.likely_need(Fact::Serving(service)));
            }
        }
        let product = Product::new(migrated, self.offset);
        Some(Milestone::new(needs, vec![product]))
    }

    fn access(&self, request: &ApiRequest, arguments: &Arguments) -> Access {
        let namespace = first_value(&request.namespace, arguments);
        let name = first_value(&request.name, arguments).unwrap_or_default();
        // The resource stands in for its kind, to find out whether it has a namespace.
        let ApiRequest {
            group, resource, ..
        } = request;
        let context = self.view.context;
        let target = context.key(group, resource, &name, namespace.as_deref());
        Access::new(&request.verb, group, resource, target.namespace).named(&name)
    }

    /// The request for the first object that the command names, if the pod has an account of its own to check.
    fn access_to_targets(&self, command: &Command, arguments: &Arguments) -> Option<Access> {
        let verb = command.verb.as_ref()?;
        if self.view.pod.account_field().is_null() {
            return None;
        }
        let mut keys = self.targets(arguments).into_iter().map(|target| target.key);
        let key = keys.find(|key| !key.name.is_empty())?;
        Some(Access::new(verb, &key.group, &plural(&key.kind), key.namespace).named(&key.name))
    }

    fn services_named(&self, addresses: &[Template], arguments: &Arguments) -> Vec<Key> {
        let found = addresses
            .iter()
            .flat_map(|template| template.expand(arguments));
        found
            .flat_map(|address| self.services_at(&address.text))
            .collect()
    }

    /// The Services that a host name or URL may stand for.
    fn services_at(&self, address: &str) -> Vec<Key> {
        let service = |name: &str, namespace| self.view.context.key("", "Service", name, namespace);
        let labels: Vec<&str> = host_of(address).split('.').collect();
        if self.is_own_host(&labels) {
            return Vec::new();
        }
        let mut keys = match labels[..] {
            [name] => vec![service(name, None)],
            [name, namespace, "svc", ..] | [_, name, namespace, "svc", ..] => {
                vec![service(name, Some(namespace))]
            }
            // Either `service.namespace` or `pod.service`.
            [first, second] => vec![service(first, Some(second)), service(second, None)],
            _ => Vec::new(),
        };
        keys.retain(|key| is_known(&key.name));
        keys
    }

    /// Whether the name is the pod's own, which the kubelet writes into `/etc/hosts`.
    fn is_own_host(&self, labels: &[&str]) -> bool {
        let workload = self.view.context.resource;
        let name = workload.key.name;
        let is_only_replica = workload.key.kind == "StatefulSet" && workload.replicas() == 1;
        match labels {
            [host, ..] if is_only_replica && *host == format!("{name}-0") => true,
            [host] => {
                let written = self.view.pod.spec.get("hostname").filled();
                written.or(workload.key.is_pod().then_some(name.as_str())) == Some(host)
            }
            _ => false,
        }
    }

    /// The objects that are named as `TYPE/NAME…`, `TYPE NAME…` or `TYPE -l SELECTOR`.
    fn targets(&self, arguments: &Arguments) -> Vec<CommandTarget> {
        let operands = &arguments.operands[..];
        let types_and_names: Vec<(&str, &str)> = match operands {
            [first, ..] if first.contains('/') => operands
                .iter()
                .filter_map(|word| word.split_once('/'))
                .collect(),
            [types] => types.split(',').map(|word| (word, "")).collect(),
            [word, names @ ..] => names.iter().map(|name| (*word, *name)).collect(),
            [] => Vec::new(),
        };
        let context = self.view.context;
        let selector = arguments.flag(&["-l", "--selector"]).map(Name::new);
        let mut targets = Vec::new();
        for (word, name) in types_and_names {
            if let Some(named) = context.knowledge.kind_named(word)
                && !name.contains(UNKNOWN)
            {
                let key = context.key(&named.group, &named.kind, name, arguments.namespace());
                targets.push(CommandTarget { key, selector });
            }
        }
        targets
    }

    /// The objects in manifests that the command reads from its standard input.
    fn applied_objects(&self, manifests: &str, default_namespace: Option<&str>) -> Vec<Key> {
        let context = self.view.context;
        let documents = yaml::parse_text(manifests, Schemas::Skip).unwrap_or_default();
        let mut keys = Vec::new();
        for object in documents.iter().flat_map(objects_of).flatten() {
            let written = object.written;
            let own = Some(written.namespace.as_str()).filter(|own| !own.is_empty());
            let namespace = own.or(default_namespace);
            keys.push(context.key(&written.group, &written.kind, &written.name, namespace));
        }
        keys
    }
}

/// The host in a URL, in `host:port`, or in a comma-separated list of those.
fn host_of(address: &str) -> &str {
    let without_scheme = address.split_once("://").map_or(address, |(_, rest)| rest);
    let authority = without_scheme.split('/').next().unwrap_or("");
    let without_user = authority.rsplit('@').next().unwrap_or("");
    let host = without_user.split([':', ',']).next().unwrap_or("");
    host.trim_end_matches('.')
}

fn awaited_fact(CommandTarget { key, selector }: CommandTarget, state: State) -> Option<Fact> {
    if !key.name.is_empty() {
        return Some(Fact::stated(state, key));
    }
    let selection = Selection {
        kind: key.kind_key(),
        namespace: key.namespace,
        selector: selector?,
    };
    (state == State::Ready).then_some(Fact::SelectionReady(selection))
}
