//! Reads the sources of one Application.

use std::path::{Path, PathBuf};

use super::sites;
use crate::argo::application::{Application, ApplicationSource};
use crate::argo::{ChartValues, Fault, Refusal, RemoteUse, SourceFault, Storage, UnitKind};
use crate::discover::discovery::{Guess, UnplacedUnit};
use crate::discover::resolve::{Remarks, Resolution, Resolver, Unresolved};
use crate::files::FoundPath;
use crate::kube::{Name, Object, Origin};
use crate::memo::Lazy;
use crate::opaque;
use crate::render::{
    Claims, MadeUp, Reading, ResolvedSource, SkipReason, SourceReader, SourceResult,
    annotation_values,
};
use crate::yaml::ErrorKind;

/// What came of one Application.
pub struct ApplicationResult {
    pub unit: UnplacedUnit,
    pub sources: Vec<SourceResult>,
    pub claims: Claims,
    pub refusals: Vec<Refusal>,
    pub unread_files: Vec<PathBuf>,
}

/// What came of one of its sources.
struct SourceOutcome {
    result: SourceResult,
    claims: Claims,
    faults: Vec<Fault>,
    charts: Vec<ChartValues>,
}

pub fn read(
    resolver: Resolver,
    reader: &SourceReader,
    environment: Name,
    guess: Option<Guess>,
) -> ApplicationResult {
    let owner = resolver.application;
    let application = Application::of(owner);
    let mut whole = ApplicationResult {
        unit: UnplacedUnit {
            environment,
            cluster: application.cluster(),
            namespace: application.namespace().map(Name::new),
            made_up: guess.and_then(Guess::made_up),
            has_assumed_values: guess == Some(Guess::Values),
            ..UnplacedUnit::new(
                owner.written.name.to_string(),
                UnitKind::Application(owner.clone()),
            )
        },
        sources: Vec::new(),
        claims: Claims::default(),
        refusals: Vec::new(),
        unread_files: Vec::new(),
    };
    for source in application
        .sources()
        .into_iter()
        .filter(|source| !source.is_only_a_reference())
    {
        let resolution = resolver.resolve(source);
        let is_helm = matches!(resolution.source, Ok(ResolvedSource::Chart(_)));
        let site_files = resolution
            .source
            .as_ref()
            .ok()
            .filter(|_| guess.is_some())
            .and_then(ResolvedSource::place)
            .map(|(root, folder)| sites::files_of_sites(resolver.context.tree(root), folder));
        let Some(mut outcome) = read_source(resolution, resolver, reader, &mut whole.unit) else {
            continue;
        };
        for mut chart in std::mem::take(&mut outcome.charts) {
            if is_helm {
                annotation_values::prefer_inline(
                    &mut chart,
                    owner,
                    source,
                    resolver.context.setup.argo_version(),
                );
            }
            whole.unit.charts.push(chart);
        }
        if let SourceResult::Failed(error) = &mut outcome.result
            && !Path::new(&error.file)
                .iter()
                .any(|part| *part == *owner.written.name.as_str())
        {
            error.cause += &format!(" (for {})", owner.written);
        }
        // The values files of its sites are then the better guess.
        let has_placeholders = [source.repository(), source.path(), source.revision()]
            .iter()
            .any(|text| opaque::without_placeholders(text).is_some());
        let guess = guess.or(has_placeholders.then_some(Guess::MadeUp(MadeUp::Placeholders)));
        if guess.is_some_and(|guess| outcome.blame(guess))
            && site_files.is_some_and(|files| !files.is_empty())
        {
            outcome.claims = Claims::default();
        }
        if !matches!(outcome.result, SourceResult::Read(_)) {
            let destination = application.namespace().unwrap_or("");
            whole
                .unit
                .unread
                .settings
                .push(format!("{} {destination}", source.node.to_json()));
        }
        if !outcome.result.is_read() {
            whole.unread_files.extend(outcome.claims.owned().cloned());
        }
        let refusal = |fault| Refusal {
            owner: owner.clone(),
            offset: offset_of(&fault, source),
            fault,
        };
        whole
            .refusals
            .extend(outcome.faults.into_iter().map(refusal));
        whole.claims.add(outcome.claims);
        whole.sources.push(outcome.result);
    }
    use_rendered(&mut whole, resolver, reader);
    whole
}

/// Manifests that were rendered beforehand take the place of sources that cannot be read in full.
fn use_rendered(whole: &mut ApplicationResult, resolver: Resolver, reader: &SourceReader) {
    let Some(folder) = &resolver.context.options.rendered else {
        return;
    };
    let (root, name) = (
        resolver.repository.top(),
        resolver.application.written.name.as_str(),
    );
    let tree = resolver.context.tree(root);
    let Some(path) = [name.into(), format!("{name}.yaml")]
        .iter()
        .find_map(|name| tree.find(folder, name))
        .filter(|path| path.parent() == Some(folder))
    else {
        return;
    };
    whole
        .claims
        .own_all(tree.files_under(&path).unwrap_or_default());
    if whole
        .sources
        .iter()
        .all(|source| matches!(source, SourceResult::Read(_)))
        || !whole.refusals.is_empty()
    {
        return;
    }
    let reading = reader.read(
        &ResolvedSource::Rendered(FoundPath {
            path,
            ..FoundPath::at_root(root)
        }),
        resolver.context,
    );
    whole.sources = vec![reading.result];
    whole.unit.files.push(reading.traits.files);
    whole.unit.storage = Storage::Remote;
    whole
        .unit
        .outline
        .remotes
        .iter_mut()
        .for_each(|used| used.is_read = true);
}

/// None for a source that the config excludes.
fn read_source(
    resolution: Resolution,
    resolver: Resolver,
    reader: &SourceReader,
    unit: &mut UnplacedUnit,
) -> Option<SourceOutcome> {
    let Resolution {
        source,
        remote,
        remarks: Remarks {
            mut faults,
            made_up,
        },
    } = resolution;
    unit.made_up = unit.made_up.or(made_up);
    let mut claims = Claims::default();
    let mut charts = Vec::new();
    let mut result = match source {
        Ok(source) => {
            let reading = read_through_placeholders(&source, resolver, reader);
            unit.made_up = unit.made_up.or(reading.traits.made_up);
            unit.unread.add(&reading.result, &reading.traits);
            // The first source that a tool has rendered decides where a fix for rendered objects goes.
            if reading.result.is_read()
                && matches!(unit.storage, Storage::Manifests | Storage::Remote)
            {
                match reading.traits.storage {
                    _ if remote.is_some() => unit.storage = Storage::Remote,
                    Storage::Manifests => {}
                    storage => unit.storage = storage,
                }
            }
            claims = reading.traits.claims;
            charts = reading.traits.charts;
            faults.extend(reading.traits.faults.into_iter().map(Fault::Source));
            unit.outline.add(reading.traits.outline);
            unit.files.push(reading.traits.files);
            reading.result
        }
        Err(Unresolved::Excluded) => return None,
        Err(Unresolved::NotCheckedOut(submodule)) => {
            let name = resolver.context.files.namer.name(&submodule);
            unit.unread.paths.insert(submodule.clone());
            claims.own(submodule);
            SourceResult::Skipped(SkipReason::NotCheckedOut, name)
        }
        Err(Unresolved::Unread(unread)) => unread.into(),
    };
    if let Some(remote) = remote {
        if !result.is_read() {
            unit.unread.add_remote(&remote);
        }
        trace_to(&remote, result.objects_mut());
        unit.outline.remotes.push(RemoteUse {
            is_read: result.is_read(),
            ..remote
        });
    }
    Some(SourceOutcome {
        result,
        claims,
        faults,
        charts,
    })
}

/// Ansible or Terraform may fill in an Application's values before Argo CD sees them. A chart that fails on the
/// placeholders is built with opaque values in their place.
fn read_through_placeholders(
    source: &ResolvedSource,
    resolver: Resolver,
    reader: &SourceReader,
) -> Reading {
    let reading = reader.read(source, resolver.context);
    let (ResolvedSource::Chart(chart), SourceResult::Failed(_), None) =
        (source, &reading.result, &resolver.application.origin)
    else {
        return reading;
    };
    let mut filled = chart.clone();
    for text in filled
        .settings
        .parameters
        .iter_mut()
        .map(|parameter| &mut parameter.value)
        .chain([&mut filled.settings.inline_values])
    {
        *text = opaque::without_placeholders(text).unwrap_or(std::mem::take(text));
    }
    let mut second = reader.read(&ResolvedSource::Chart(filled), resolver.context);
    second.traits.made_up = Some(MadeUp::Placeholders);
    if second.result.is_read() {
        second
    } else {
        reading
    }
}

impl SourceOutcome {
    /// Turns a failure that the guess may have caused into a skip, and returns whether there was one.
    fn blame(&mut self, guess: Guess) -> bool {
        let may_be_caused = |fault: &Fault| {
            fault.may_come_from_values()
                || (guess != Guess::Values && matches!(fault, Fault::MissingPath { .. }))
        };
        let detail = match &self.result {
            SourceResult::Failed(error) if error.kind == ErrorKind::Render => error.to_string(),
            SourceResult::Skipped(_, detail) if self.faults.iter().any(may_be_caused) => {
                detail.clone()
            }
            _ => return false,
        };
        self.faults.retain(|fault| !may_be_caused(fault));
        self.result = SourceResult::Skipped(guess.skip_reason(), detail);
        true
    }
}

fn offset_of(fault: &Fault, source: ApplicationSource) -> usize {
    let helm = source.node.get("helm");
    let field = match fault {
        Fault::Source(SourceFault::SeveralTools(blocks)) => {
            source.node.entry(blocks[1]).map(|(key, _)| key)
        }
        Fault::Source(SourceFault::MissingHelmFile(name)) => {
            let of_parameters = helm
                .get("fileParameters")
                .items()
                .map(|parameter| parameter.get("path"));
            helm.get("valueFiles")
                .items()
                .chain(of_parameters)
                .find(|file| file.is(name))
        }
        _ => None,
    };
    field.map_or(source.path_offset(), |field| field.offset())
}

/// Makes the Application's own line the place that the objects of a downloaded source are reported at.
fn trace_to(remote: &RemoteUse, objects: &mut [Object]) {
    for object in objects {
        let name = match object.origin.as_deref() {
            Some(Origin::File(name) | Origin::Remote { name, .. }) => name.clone(),
            Some(Origin::Manifest(written)) => written.document.source.name.clone(),
            Some(Origin::Generator(_)) | None => object.document.source.name.clone(),
        };
        object.origin = Some(Lazy::from(Origin::Remote {
            anchor: remote.spot.clone(),
            name,
        }));
    }
}
