//! The process in which Jsonnet is evaluated.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use foldhash::HashMap;
use indexmap::IndexMap;
use rsjsonnet_lang::arena::Arena;
use rsjsonnet_lang::interner::InternedStr;
use rsjsonnet_lang::parser::ParseError;
use rsjsonnet_lang::program::{
    AnalyzeError, Callbacks, EvalError, EvalErrorKind, EvalStackTraceItem, ImportError, LoadError,
    NativeError, Program, Thunk, Value,
};
use rsjsonnet_lang::span::{SpanContextId, SpanId};
use serde::{Deserialize, Serialize};

use crate::argo::{JsonnetSettings, JsonnetValue};
use crate::yaml;

/// A process that has it set is the evaluator.
pub const VARIABLE: &str = "WAVELINT_JSONNET";
pub const TASK_FILE: &str = "task.json";
/// The comment above each object, which the position of its program follows.
pub const PROGRAM_MARK: &str = "# Program ";
/// As in Argo CD's evaluator.
const MAX_DEPTH: usize = 500;
#[cfg(target_os = "linux")]
const MAX_BYTES: u64 = 2 << 30;

/// Paths are places in the working folder.
#[derive(Serialize, Deserialize)]
pub struct Task {
    pub programs: Vec<PathBuf>,
    /// For each file, where each of its imports leads.
    pub imports: BTreeMap<PathBuf, BTreeMap<String, PathBuf>>,
    pub settings: JsonnetSettings,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Failure {
    pub place: Option<PathBuf>,
    pub line: Option<usize>,
    pub cause: String,
    /// What the program itself says. It may hold a value.
    pub message: String,
}

/// Evaluates the task in the working folder if wavelint has started this process for that, and returns None if not.
pub fn act_as_jsonnet() -> Option<ExitCode> {
    std::env::var_os(VARIABLE)?;
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Resource, Rlimit, setrlimit};
        setrlimit(
            Resource::Data,
            Rlimit {
                current: Some(MAX_BYTES),
                maximum: Some(MAX_BYTES),
            },
        )
        .ok();
        setrlimit(
            Resource::Core,
            Rlimit {
                current: Some(0),
                maximum: Some(0),
            },
        )
        .ok();
    }
    let task: Task = serde_json::from_slice(&fs::read(TASK_FILE).ok()?).ok()?;
    Some(match evaluate(&task) {
        Ok(text) if io::stdout().write_all(text.as_bytes()).is_ok() => ExitCode::SUCCESS,
        outcome => {
            serde_json::to_writer(io::stderr(), &outcome.err()).ok();
            ExitCode::FAILURE
        }
    })
}

fn evaluate(task: &Task) -> Result<String, Failure> {
    let arena = Arena::new();
    let mut program = Program::new(&arena);
    program.set_max_stack(MAX_DEPTH);
    let mut files = Importer {
        task,
        places: HashMap::default(),
        loaded: HashMap::default(),
        failure: None,
    };
    let mut given = |values: &[JsonnetValue]| -> Result<IndexMap<_, _>, Failure> {
        values
            .iter()
            .map(|value| {
                Ok((
                    program.intern_str(&value.name),
                    files.load_text(&mut program, Path::new(""), value.code.as_bytes())?,
                ))
            })
            .collect()
    };
    let (variables, arguments) = (
        given(&task.settings.variables)?,
        given(&task.settings.arguments)?,
    );
    variables
        .iter()
        .for_each(|(name, value)| program.add_ext_var(*name, value));
    let arguments: Vec<_> = arguments.into_iter().collect();

    let mut text = String::new();
    for (position, place) in task.programs.iter().enumerate() {
        let thunk = files.load(&mut program, place)?;
        let value = program.eval_value(&thunk, &mut files).and_then(|value| {
            if value.is_function() {
                program.eval_call(&thunk, &[], &arguments, &mut files)
            } else {
                Ok(value)
            }
        });
        let objects = value.map(|value| value.to_array().unwrap_or(vec![value]));
        let manifests = objects.and_then(|objects| {
            objects
                .iter()
                .filter(|object| !object.is_null())
                .map(|object| program.manifest_json(object, true))
                .collect::<Result<Vec<_>, _>>()
        });
        for manifest in manifests.map_err(|error| files.explain(&program, error, place))? {
            text += &format!("---\n{PROGRAM_MARK}{position}\n{}", as_yaml(&manifest));
        }
    }
    Ok(text)
}

/// As YAML, a report shows it like any other manifest.
fn as_yaml(json: &str) -> String {
    serde_json::from_str(json).map_or_else(|_| format!("{json}\n"), |value| yaml::write(&value))
}

struct Importer<'t, 'p> {
    task: &'t Task,
    places: HashMap<SpanContextId, PathBuf>,
    loaded: HashMap<PathBuf, Thunk<'p>>,
    /// Why the last import failed, if its file is not valid.
    failure: Option<Failure>,
}

impl<'p> Importer<'_, 'p> {
    fn load(&mut self, program: &mut Program<'p>, place: &Path) -> Result<Thunk<'p>, Failure> {
        if !self.loaded.contains_key(place) {
            let bytes = fs::read(place).unwrap_or_default();
            let thunk = self.load_text(program, place, yaml::decode(&bytes).0.as_bytes())?;
            self.loaded.insert(place.into(), thunk);
        }
        Ok(self.loaded[place].clone())
    }

    fn load_text(
        &mut self,
        program: &mut Program<'p>,
        place: &Path,
        text: &[u8],
    ) -> Result<Thunk<'p>, Failure> {
        let (context, _) = program.span_manager_mut().insert_source_context(text.len());
        self.places.insert(context, place.into());
        program
            .load_source(context, text, true, &place.to_string_lossy())
            .map_err(|error| {
                let (span, cause) = match error {
                    LoadError::Parse(ParseError::Expected { span, .. }) => {
                        (Some(span), "a syntax error".into())
                    }
                    LoadError::Analyze(AnalyzeError::UnknownVariable { span, name }) => {
                        (Some(span), format!("unknown variable `{name}`"))
                    }
                    LoadError::Analyze(other) => (None, in_words(&other)),
                    LoadError::Lex(other) => (None, in_words(&other)),
                };
                self.failure_at(program, span, place, cause)
            })
    }

    fn explain(&mut self, program: &Program, error: EvalError, place: &Path) -> Failure {
        if let Some(of_import) = self.failure.take() {
            return of_import;
        }
        let (span, cause) = match &error.kind {
            EvalErrorKind::ImportFailed { span, path } => (
                Some(*span),
                format!("it imports `{path}`, which is not in the repository"),
            ),
            EvalErrorKind::UnknownObjectField { span, field_name } => {
                (Some(*span), format!("there is no field `{field_name}`"))
            }
            EvalErrorKind::ExplicitError { span, .. }
            | EvalErrorKind::AssertFailed { span, .. } => {
                (Some(*span), "it stops with `error` or `assert`".into())
            }
            EvalErrorKind::UnknownExtVar { name } => (
                None,
                format!("the Application has no `extVars` entry `{name}`"),
            ),
            EvalErrorKind::Other { span, .. } => {
                (*span, "a function of `std` cannot take its argument".into())
            }
            EvalErrorKind::UnknownCallParam { span, param_name } => (
                *span,
                format!("the function has no parameter `{param_name}`"),
            ),
            EvalErrorKind::CallParamNotBound { span, param_name } => {
                (*span, format!("the argument `{param_name}` is missing"))
            }
            other => (None, in_words(other)),
        };
        let of_trace = error
            .stack_trace
            .iter()
            .rev()
            .filter_map(|item| match item {
                EvalStackTraceItem::Expr { span } | EvalStackTraceItem::Variable { span, .. } => {
                    Some(*span)
                }
                EvalStackTraceItem::Call { span, .. }
                | EvalStackTraceItem::ObjectField { span, .. } => *span,
                _ => None,
            });
        let span = span.into_iter().chain(of_trace).find(|&span| {
            self.places
                .contains_key(&program.span_manager().get_span(span).0)
        });
        Failure {
            message: format!("{:?}", error.kind),
            ..self.failure_at(program, span, place, cause)
        }
    }

    fn failure_at(
        &self,
        program: &Program,
        span: Option<SpanId>,
        place: &Path,
        cause: String,
    ) -> Failure {
        let at = span.map(|span| program.span_manager().get_span(span));
        let place = at
            .and_then(|(context, ..)| self.places.get(&context))
            .map_or(place, PathBuf::as_path);
        let line = at.zip(fs::read(place).ok()).map(|((_, start, _), text)| {
            1 + text
                .iter()
                .take(start)
                .filter(|&&byte| byte == b'\n')
                .count()
        });
        Failure {
            place: Some(place.into()),
            line,
            cause,
            ..Failure::default()
        }
    }

    fn target(&self, program: &Program, from: SpanId, path: &str) -> Result<PathBuf, ImportError> {
        let place = self.places.get(&program.span_manager().get_span(from).0);
        place
            .and_then(|place| self.task.imports.get(place)?.get(path))
            .cloned()
            .ok_or(ImportError)
    }
}

/// The name of an error's variant, such as "stack overflow". Its fields may hold a value.
fn in_words(error: &impl std::fmt::Debug) -> String {
    let text = format!("{error:?}");
    let letters = text.chars().take_while(char::is_ascii_alphabetic);
    letters
        .map(|letter| {
            if letter.is_uppercase() {
                format!(" {letter}")
            } else {
                letter.into()
            }
        })
        .collect::<String>()
        .trim()
        .to_lowercase()
}

impl<'p> Callbacks<'p> for Importer<'_, 'p> {
    fn import(
        &mut self,
        program: &mut Program<'p>,
        from: SpanId,
        path: &str,
    ) -> Result<Thunk<'p>, ImportError> {
        let target = self.target(program, from, path)?;
        self.load(program, &target).map_err(|failure| {
            self.failure = Some(failure);
            ImportError
        })
    }

    fn import_str(
        &mut self,
        program: &mut Program<'p>,
        from: SpanId,
        path: &str,
    ) -> Result<String, ImportError> {
        Ok(String::from_utf8_lossy(&self.import_bin(program, from, path)?).into())
    }

    fn import_bin(
        &mut self,
        program: &mut Program<'p>,
        from: SpanId,
        path: &str,
    ) -> Result<Vec<u8>, ImportError> {
        fs::read(self.target(program, from, path)?).map_err(|_| ImportError)
    }

    fn trace(&mut self, _: &mut Program<'p>, _: &str, _: &[EvalStackTraceItem]) {}

    fn native_call(
        &mut self,
        _: &mut Program<'p>,
        _: InternedStr<'p>,
        _: &[Value<'p>],
    ) -> Result<Value<'p>, NativeError> {
        Err(NativeError)
    }
}
