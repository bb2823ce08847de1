//! What a container's commands need and make, by the tools in the rule files.

use super::container::{Arguments, ContainerView};
use super::databases;
use super::fact::{Aspect, Certainty, Disruption, Milestone, Need, Product, Target, Via};
use super::profile::{Context, ResourceFacts};
use crate::knowledge::plural;
use crate::knowledge::schema::{Command, State, Tool};
use crate::knowledge::template::{Template, applies};
use crate::kube::pod::{Pod, split_image};
use crate::kube::rbac::Access;
use crate::kube::{Key, Name, objects_of};
use crate::shell::{self, Call, FailureImpact, UNKNOWN, program_name};
use crate::yaml::{self, Node, Schemas};

/// Whether an image's repository ends in one of `names`, so that mirrors count.
pub fn is_one_of(image: &str, names: &[String]) -> bool {
    names.iter().any(|name| {
        image
            .strip_suffix(name.as_str())
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    })
}

/// Adds a stage for each known command after the stage `last`, and returns the last that the container must pass.
pub fn add_stages(
    profile: &mut ResourceFacts,
    context: Context,
    pod: Pod,
    container: Node,
    mut last: u32,
    holds: bool,
) -> u32 {
    let Context {
        knowledge,
        resource,
        neighbours,
    } = context;
    let environment = ContainerView {
        knowledge,
        resource,
        neighbours,
        pod,
        container,
    };
    let words = environment.command_line();
    let has_command = !container.get("command").is_empty();
    let line = container.get(if has_command { "command" } else { "args" });
    let reader = Reader {
        context,
        environment,
        offset: line
            .items()
            .last()
            .unwrap_or(container.get("image"))
            .offset(),
    };

    let mut calls = shell::calls(words.clone(), &environment);
    calls.iter_mut().for_each(follow_pipe);
    let mut runs: Vec<(&'static Tool, &Call, &[String])> = Vec::new();
    for call in &calls {
        runs.extend(
            knowledge
                .tools_named(program_name(&call.words[0]))
                .map(|tool| (tool, call, &call.words[1..])),
        );
    }
    let whole = Call {
        words,
        stdin: None,
        piped_to: Vec::new(),
        stake: FailureImpact::Required,
        reach: FailureImpact::Required,
    };
    if runs.is_empty() {
        let image = split_image(container.get("image").str()).0;
        let arguments = &whole.words[usize::from(has_command).min(whole.words.len())..];
        runs.extend(
            knowledge
                .tools()
                .filter(|tool| is_one_of(image, &tool.images))
                .map(|tool| (tool, &whole, arguments)),
        );
    }

    let mut add = |stage: Milestone, blocks: bool| {
        profile.stages.push(Milestone {
            after: Some(last),
            holds_health: holds && blocks,
            ..stage
        });
        last = if blocks {
            profile.stages.len() as u32 - 1
        } else {
            last
        };
    };
    for (tool, call, words) in runs {
        if let Some(component) = tool.component.filter(|_| {
            pod.containers()
                .any(|main| main.index() == container.index())
        }) {
            profile
                .component
                .get_or_insert((component, container.index()));
        }
        let arguments = Arguments::parse(words, &tool.flags, &reader.environment);
        for (command, arguments) in tool
            .commands
            .iter()
            .filter_map(|command| Some((command, matching(command, &arguments)?)))
        {
            let stake = if command.insists && call.stake != FailureImpact::Tolerated {
                call.reach
            } else {
                call.stake
            };
            let stage = reader.stage(command, &arguments, call, stake);
            if let Some(verb) = &command.disrupts {
                let targets = reader.targets(&arguments).into_iter();
                profile.disruptions.extend(targets.map(|target| Disruption {
                    verb,
                    target,
                    offset: reader.offset,
                }));
            }
            if !stage.needs.is_empty() || !stage.makes.is_empty() {
                let blocks = (stake >= FailureImpact::Wanted || !stage.makes.is_empty())
                    && !command.background;
                add(stage, blocks);
            }
        }
    }
    if let Some(mut stage) = databases::migration_stage(&environment, &whole.words, reader.offset) {
        let addresses = if stage.makes.is_empty() {
            Vec::new()
        } else {
            databases::addresses(&environment, &whole.words)
        };
        let services = addresses
            .iter()
            .flat_map(|address| reader.services(address));
        stage.needs.extend(
            services.map(|key| reader.need(Aspect::Serving, key).at_most(Certainty::Likely)),
        );
        add(stage, true);
    }
    last
}

/// `kubectl create … --dry-run | kubectl apply -f -` does create, and `get … | replace -f -` replaces what it gets.
fn follow_pipe(call: &mut Call) {
    let next_verb = call
        .piped_to
        .iter()
        .find(|word| ["replace", "delete"].contains(&word.as_str()));
    if let Some((get, verb)) = call
        .words
        .iter_mut()
        .find(|word| *word == "get")
        .zip(next_verb)
    {
        get.clone_from(verb);
    }
    if !call.piped_to.is_empty() {
        call.words.retain(|word| !word.starts_with("--dry-run"));
    }
}

/// The arguments after the command's leading words, if it is the one that runs.
fn matching<'a>(command: &Command, arguments: &Arguments<'a>) -> Option<Arguments<'a>> {
    let (leading, rest) = arguments.operands.split_at_checked(command.words.len())?;
    let fits = command
        .words
        .iter()
        .zip(leading)
        .all(|(choices, word)| choices.split('|').any(|choice| choice == *word));
    let mut arguments = fits.then(|| arguments.clone())?;
    arguments.operands = rest.to_vec();
    applies(&command.when, &command.unless, &arguments).then_some(arguments)
}

struct Reader<'r> {
    context: Context<'r>,
    environment: ContainerView<'r>,
    offset: usize,
}

impl Reader<'_> {
    fn owner(&self) -> Key {
        self.context.resource.key
    }

    fn need(&self, aspect: Aspect, key: Key) -> Need {
        Need::new(aspect.of(key), Via::Command, self.offset)
    }

    fn stage(
        &self,
        command: &Command,
        arguments: &Arguments,
        call: &Call,
        stake: FailureImpact,
    ) -> Milestone {
        let (mut stage, at) = (Milestone::default(), Some(self.offset));
        command.needs.iter().for_each(|link| {
            self.context
                .add_needs(&mut stage, link, arguments, Via::Command, at)
        });
        command
            .makes
            .iter()
            .for_each(|link| self.context.add_products(&mut stage, link, arguments, at));
        for (templates, aspect) in [
            (&command.connects, Aspect::Serving),
            (&command.resolves, Aspect::Exists),
        ] {
            let hosts = templates
                .iter()
                .flat_map(|template| template.expand(arguments));
            stage.needs.extend(
                hosts
                    .flat_map(|host| self.services(&host.text))
                    .map(|key| self.need(aspect, key)),
            );
        }
        if let Some(state) = command.awaits {
            stage.needs.extend(
                self.targets(arguments)
                    .into_iter()
                    .filter_map(|target| self.awaited(target, state)),
            );
        }
        if let Some(manifests) = call.stdin.as_deref().filter(|_| command.applies) {
            let keys = self.applied(manifests, arguments.flag(&["-n", "--namespace"]));
            stage.makes.extend(
                keys.into_iter()
                    .map(|key| Product::new(Aspect::Exists.of(key), self.offset)),
            );
        }
        if stake != FailureImpact::Required {
            stage
                .needs
                .iter_mut()
                .for_each(|need| *need = need.at_most(Certainty::Likely));
        }
        let account = self.environment.pod.account(&self.owner());
        let permit = |verb: &str, target: Key| {
            let access = Box::leak(Box::new(Access {
                verb: Name::new(verb),
                target,
            }));
            self.need(Aspect::Permits(Some(access)), account)
        };
        for request in &command.api {
            let value = |template: &Option<Template>| {
                template
                    .as_ref()
                    .and_then(|template| template.first(arguments))
            };
            let target = self.owner().sibling(
                &request.group,
                &request.resource,
                &value(&request.name).unwrap_or_default(),
            );
            stage.needs.push(permit(
                &request.verb,
                self.context
                    .place(target, value(&request.namespace).as_deref()),
            ));
        }
        if let Some(verb) = command
            .verb
            .as_ref()
            .filter(|_| self.environment.pod.account_field().exists())
        {
            let named = self
                .targets(arguments)
                .into_iter()
                .map(|target| target.key)
                .filter(|key| !key.name.is_empty());
            let certainty = if stake == FailureImpact::Required {
                Certainty::Certain
            } else {
                Certainty::Likely
            };
            let requests = named.take(1).map(|key| {
                permit(
                    verb,
                    Key {
                        kind: Name::new(&plural(&key.kind)),
                        ..key
                    },
                )
            });
            stage
                .needs
                .extend(requests.map(|need| need.at_most(certainty)));
        }
        if !command.api.is_empty() || (command.awaits.is_some() && !stage.needs.is_empty()) {
            // Whether a policy is enforced, and against which address, is up to the network plugin.
            stage.needs.push(
                self.need(Aspect::Egress, self.owner())
                    .at_most(Certainty::Likely),
            );
        }
        stage
    }

    /// The Services that a host name or URL may stand for.
    fn services(&self, address: &str) -> Vec<Key> {
        let authority = address
            .split_once("://")
            .map_or(address, |(_, rest)| rest)
            .split('/')
            .next()
            .unwrap_or("");
        let host = authority
            .rsplit('@')
            .next()
            .and_then(|host| host.split([':', ',']).next())
            .unwrap_or("");
        let labels: Vec<&str> = host.trim_end_matches('.').split('.').collect();
        let service = |name: &str, namespace| {
            self.context
                .place(self.owner().sibling("", "Service", name), namespace)
        };
        let mut keys = match labels[..] {
            [name] => vec![service(name, None)],
            [name, namespace, "svc", ..] | [_, name, namespace, "svc", ..] => {
                vec![service(name, Some(namespace))]
            }
            [first, second] => vec![service(first, Some(second)), service(second, None)],
            _ => Vec::new(),
        };
        keys.retain(|key| !key.name.is_empty() && !key.name.contains(UNKNOWN));
        keys
    }

    /// The objects named as `TYPE/NAME…`, `TYPE NAME…` or `TYPE -l SELECTOR`.
    fn targets(&self, arguments: &Arguments) -> Vec<Target> {
        let pairs: Vec<(&str, &str)> = match &arguments.operands[..] {
            [first, ..] if first.contains('/') => arguments
                .operands
                .iter()
                .filter_map(|word| word.split_once('/'))
                .collect(),
            [kinds] => kinds.split(',').map(|kind| (kind, "")).collect(),
            [kind, names @ ..] => names.iter().map(|name| (*kind, *name)).collect(),
            [] => Vec::new(),
        };
        let selector = arguments.flag(&["-l", "--selector"]).map(Name::new);
        let target = |(kind, name): (&str, &str)| {
            let (group, kind) = self
                .context
                .knowledge
                .kind_named(kind.trim_end_matches("-wr").trim_end_matches("-we"))?;
            let key = self.context.place(
                self.owner().sibling(group, kind, name),
                arguments.flag(&["-n", "--namespace"]),
            );
            (!name.contains(UNKNOWN)).then_some(Target { key, selector })
        };
        pairs.into_iter().filter_map(target).collect()
    }

    fn awaited(&self, Target { key, selector }: Target, state: State) -> Option<Need> {
        match selector {
            _ if !key.name.is_empty() => Some(self.need(state.into(), key)),
            Some(name) if state == State::Ready => {
                Some(self.need(Aspect::Selected, Key { name, ..key }))
            }
            _ => None,
        }
    }

    fn applied(&self, manifests: &str, namespace: Option<&str>) -> Vec<Key> {
        let documents = yaml::parse_text(manifests, Schemas::Skip).unwrap_or_default();
        let written = documents
            .iter()
            .flat_map(objects_of)
            .flatten()
            .map(|object| object.written);
        let place = |key: Key| {
            let namespace = Some(key.namespace.as_str())
                .filter(|name| !name.is_empty())
                .or(namespace);
            self.context.place(
                self.owner().sibling(&key.group, &key.kind, &key.name),
                namespace,
            )
        };
        written.map(place).collect()
    }
}
