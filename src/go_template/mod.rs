//! Go templates as an ApplicationSet runs them. The `gotmpl` crate is the engine; this module adds Argo CD's functions
//! and the limits that untrusted text needs.

mod budget;
mod fault;
mod functions;
mod outline;
mod values;

pub use budget::MAX_BYTES;
pub use fault::Fault;

use std::sync::Arc;

use gotmpl::{FuncMap, MissingKey, Template, TemplateError, Value};
use serde_json::Value as Json;

use budget::{Budget, LimitedText};
use outline::Outline;

pub use functions::normalized_name;
pub use values::printed_number;

/// How many nodes the loops of a template may visit. The engine does not tell how many it took, so each allowance is
/// paid for and tried in turn.
const ALLOWANCES: [usize; 4] = [2_000, 20_000, 300_000, 5_000_000];

/// How the engine's error for [`Fault::MapOfStrings`] starts.
const MAP_OF_STRINGS: &str = "map of strings: ";

/// Runs the templates of one ApplicationSet, which share its limits.
#[derive(Clone)]
pub struct Engine {
    functions: FuncMap,
    missing_key: MissingKey,
    budget: Arc<Budget>,
}

impl Engine {
    /// `options` are those of `goTemplateOptions`.
    pub fn new<'o>(options: impl Iterator<Item = &'o str>) -> Self {
        let settings = options.filter_map(|option| option.strip_prefix("missingkey="));
        let missing_key = settings.last().and_then(|setting| setting.parse().ok());
        let budget = Arc::new(Budget::default());
        Self {
            functions: functions::all(&budget),
            missing_key: missing_key.unwrap_or_default(),
            budget,
        }
    }

    /// The same with `missingkey=error`.
    pub fn strict(&self) -> Self {
        Self {
            missing_key: MissingKey::Error,
            ..self.clone()
        }
    }

    pub fn render(&self, text: &str, parameters: &Json) -> Result<String, Fault> {
        if !text.contains("{{") {
            return Ok(text.into());
        }
        let text = outline::with_assignments(text);
        let outline = Outline::of(&text)?;
        let reads_numbers = values::NUMBER_FUNCTIONS
            .split(' ')
            .any(|name| outline.functions.contains(name));
        let parameters = &if reads_numbers {
            parameters.clone()
        } else {
            values::with_printed_numbers(parameters)
        };
        let mut data = values::from_json(parameters);
        if self.missing_key == MissingKey::ZeroValue {
            data = values::from_json(&values::with_zero_values(parameters, &outline.fields));
        }
        if !outline.has_loop {
            return self.run(&text, &outline, &data, 0);
        }
        for steps in ALLOWANCES {
            self.budget.spend(steps).map_err(fault_of)?;
            match self.run(&text, &outline, &data, steps) {
                Err(Fault::TooLarge) => {}
                result => return result,
            }
        }
        Err(Fault::TooLarge)
    }

    fn run(
        &self,
        text: &str,
        outline: &Outline,
        data: &Value,
        steps: usize,
    ) -> Result<String, Fault> {
        let mut template = Template::new("")
            .missing_key(self.missing_key)
            .max_range_iters((steps / outline.most_steps()).max(1) as u64)
            .func("index", values::index_in(data));
        for name in &outline.functions {
            if let Some(function) = self.functions.get(name).cloned() {
                let (own_name, data) = (name.clone(), data.clone());
                template = template.func(name, move |arguments| {
                    if values::misuses_metadata(&own_name, arguments, &data) {
                        return Err(TemplateError::Exec(format!("{MAP_OF_STRINGS}{own_name}")));
                    }
                    function(arguments)
                });
            } else if functions::is_left_out(name) {
                return Err(Fault::Unsupported(format!("the function `{name}`")));
            } else if !functions::is_left_to_engine(name) {
                return Err(Fault::NoSuchFunction(name.clone()));
            }
        }
        if let Some(feature) = outline.unsupported {
            return Err(Fault::Unsupported(feature.into()));
        }
        let mut output = LimitedText {
            text: String::new(),
            budget: &self.budget,
        };
        let template = template.parse(text).map_err(fault_of)?;
        template.execute_fmt(&mut output, data).map_err(fault_of)?;
        Ok(output.text)
    }
}

fn fault_of(error: TemplateError) -> Fault {
    match error {
        TemplateError::Parse { .. }
        | TemplateError::Lex { .. }
        | TemplateError::UndefinedVariable(_) => Fault::Syntax,
        TemplateError::MissingKey { key } => Fault::MissingKey(key),
        TemplateError::ArgCount { name, .. } => Fault::WrongArgumentCount(name),
        TemplateError::Exec(message) if message == functions::FAILED => Fault::Failed,
        TemplateError::Exec(message) if message.starts_with(MAP_OF_STRINGS) => {
            Fault::MapOfStrings(message[MAP_OF_STRINGS.len()..].into())
        }
        TemplateError::Write | TemplateError::RangeIterLimit | TemplateError::RecursionLimit => {
            Fault::TooLarge
        }
        _ => Fault::Doubtful,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn render(option: &str, text: &str) -> Result<String, Fault> {
        let parameters =
            json!({"name": "_My App.", "metadata": {"labels": {"a": "b"}}, "other": {"a": "b"}});
        Engine::new([option].into_iter()).render(text, &parameters)
    }

    /// Helm lacks these, so `tests/cli/sources/templates.rs` cannot compare them with it.
    #[test]
    fn argo_cd_s_own_functions_and_types() {
        let table = [
            ("", "{{ normalize .name }}", "my-app"),
            ("", r#"{{ slugify "Feat/A & B_c" }}"#, "feat-a-and-b_c"),
            ("", r#"{{ slugify 9 "one two three" }}"#, "one-two"),
            ("", r#"{{ slugify 9 false "one two three" }}"#, "one-two-t"),
            ("", "{{ .absent }}", "<no value>"),
            ("", r#"{{ default "a" .absent "b" }}"#, "a"),
            (
                "",
                r#"{{ $m := dict }}{{ $more := set $m "k" "v" }}{{ $more.k }}"#,
                "v",
            ),
            ("", r#"{{ index .other "x" }}"#, "<no value>"),
            ("", r#"{{ index .metadata.labels "x" }}"#, ""),
            ("", r#"{{ index .metadata "labels" "x" }}"#, ""),
            ("", "{{ .metadata.labels.x }}", "<no value>"),
            ("missingkey=zero", "{{ .metadata.labels.x }}", ""),
        ];
        for (option, text, wanted) in table {
            assert_eq!(render(option, text).as_deref(), Ok(wanted), "{text}");
        }
    }

    #[test]
    fn the_loops_of_all_templates_of_a_set_share_one_limit() {
        let engine = Engine::new([].into_iter());
        let render = || engine.render("{{ range 70000 }}{{ end }}", &json!({}));
        assert_eq!(render().as_deref(), Ok(""));
        engine
            .budget
            .spend(budget::MAX_TOTAL_BYTES - 400_000)
            .unwrap();
        assert_eq!(render(), Err(Fault::TooLarge));
    }

    #[test]
    fn each_fault_is_told_apart() {
        let unsupported = |what: &str| Fault::Unsupported(what.into());
        let table = [
            ("{{ if .name }}", Fault::Syntax),
            ("a{{ end }}b", Fault::Syntax),
            ("{{ name }}", Fault::NoSuchFunction("name".into())),
            (
                "{{ if false }}{{ path.basename }}{{ end }}",
                Fault::NoSuchFunction("path".into()),
            ),
            (r#"{{ env "HOME" }}"#, Fault::NoSuchFunction("env".into())),
            (
                "{{ values.size }}",
                Fault::WrongArgumentCount("values".into()),
            ),
            ("{{ .absent }}", Fault::MissingKey("absent".into())),
            ("{{ fail .name }}", Fault::Failed),
            ("{{ now }}", unsupported("the function `now`")),
            (
                r#"{{ $_ := set .other "a" 1 }}"#,
                unsupported("a change to a map that is in no variable"),
            ),
            (
                r#"{{ define "a" }}{{ template "a" }}{{ end }}"#,
                unsupported("a named template that calls another"),
            ),
            (
                r#"{{ $m := dict }}{{ $x := set $m "k" "v" }}{{ $m.k }}"#,
                unsupported("a map that is read after it was changed in passing"),
            ),
            ("{{ upper 1 }}", Fault::Doubtful),
        ];
        for (text, fault) in table {
            assert_eq!(render("missingkey=error", text), Err(fault), "{text}");
        }
    }

    #[test]
    fn no_mix_of_words_makes_the_engine_panic() {
        let words = r#"{{ {{ {{- }} }} -}} if else end range with define template block break "a" . .name $x := , | ( ) 1 printf /*"#;
        let words: Vec<&str> = words.split(' ').collect();
        let mut rng = fastrand::Rng::with_seed(1);
        let engine = Engine::new(std::iter::empty());
        let mut accepted = 0;
        for _ in 0..50_000 {
            let chosen: Vec<&str> = (0..rng.usize(..9))
                .map(|_| words[rng.usize(..words.len())])
                .collect();
            let text = format!("{{{{ {}", chosen.join(" "));
            accepted += usize::from(engine.render(&text, &json!({})).is_ok());
        }
        assert!(accepted > 0);
    }

    #[test]
    fn nothing_grows_or_loops_without_end() {
        let doubling = |step: &str| {
            format!(r#"{{{{ $x := "a" }}}}{{{{ range 999 }}}}{{{{ $x = {step} }}}}{{{{ end }}}}"#)
        };
        let table = [
            "{{ range 1000000000 }}{{ end }}".into(),
            "{{ range 9999 }}{{ range 9999 }}{{ end }}{{ end }}".into(),
            r#"{{ range 9999 }}{{ repeat 9999 "a" }}{{ end }}"#.into(),
            r#"{{ repeat 999999999999 "a" }}"#.into(),
            r#"{{ indent 999999999999 "a" }}"#.into(),
            "{{ until 999999999999 }}".into(),
            r#"{{ printf (repeat 99999 "%[1]9999s") "a" }}"#.into(),
            r#"{{ $x := repeat 999999 "a" }}{{ replace "" $x $x }}"#.into(),
            r#"{{ $x := repeat 999999 "a" }}{{ regexReplaceAll "a" $x $x }}"#.into(),
            r#"{{ $x := repeat 99999 "a" }}{{ join $x (until 99999) }}"#.into(),
            format!(
                "{{{{ if 0 }}}}{}{{{{ end }}}}",
                "{{ else if 0 }}".repeat(30_000)
            ),
            doubling("print $x $x"),
            doubling("list $x $x"),
            doubling("list $x"),
            doubling("toJson $x"),
        ];
        for text in table {
            assert_eq!(render("", &text), Err(Fault::TooLarge), "{text}");
        }
    }
}
